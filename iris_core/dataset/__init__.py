"""Finding frames, reading their pictures, and grouping them into sequences."""
