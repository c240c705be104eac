"""Keeps the garbage collector out of work that makes a record for each file."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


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
        stays_frozen = gc.get_freeze_count() > 0
        gc.freeze()
        if not stays_frozen:
            gc.unfreeze()
        gc.enable()
