"""What the other layers talk about: boundaries, the ring, classes and annotations."""
