"""Proposals of circles and occlusion."""
