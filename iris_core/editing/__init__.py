"""What a person can do to a frame. Gestures arrive here as image coordinates."""
