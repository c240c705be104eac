"""Keeps the garbage collector out of work that makes a record for each file."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_stays_frozen = threading.Event()  # asking the collector itself takes a pass over all that is frozen


def freeze() -> None:
    """Leave all that exists out of every collection until `thaw`, or each full one would walk every frame's record."""
    _stays_frozen.set()
    gc.freeze()


def thaw() -> None:
    _stays_frozen.clear()
    gc.unfreeze()


@contextmanager
def without_collecting() -> Iterator[None]:
    """At 70,000 files, its passes over the new records took as long as making them, and stalled every thread."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        # Freezing and thawing moves them to the oldest generation without a pass.
        gc.freeze()
        if not _stays_frozen.is_set():
            gc.unfreeze()
        gc.enable()
