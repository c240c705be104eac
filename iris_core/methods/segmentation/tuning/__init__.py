"""Trains the networks, for Learn and for `training/` alike. Only `unet` and `fitting` need PyTorch."""
