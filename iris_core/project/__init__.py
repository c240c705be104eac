"""What a collection keeps on disk: the store of human work, and the cache."""
