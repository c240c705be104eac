"""What people do with a collection."""
