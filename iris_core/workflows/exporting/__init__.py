"""Writes masks, chosen frames and tables."""
