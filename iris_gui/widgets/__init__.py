"""Parts that know nothing of a collection."""
