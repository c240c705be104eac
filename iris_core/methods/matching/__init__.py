"""Iris codes and the distances between them."""
