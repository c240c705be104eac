"""The computation and storage behind Iris GUI. docs/scripting.md describes this API, and __init__.pyi lists it."""

import lazy_loader

# Loaded on first use, so that `--help` and the window's first paint do not wait for them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
