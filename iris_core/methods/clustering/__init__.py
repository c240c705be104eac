"""Occlusion by clustering texture features, after Talipov and Matveev."""
