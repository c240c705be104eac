"""Several people making one ground truth, with files and no server."""
