"""Keeps the garbage collector out of work that makes a record for each file."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_OLDEST = 2  # of the collector's generations
_stays_frozen = threading.Event()  # asking the collector itself takes a pass over all that is frozen


def freeze() -> None:
    """Until `thaw`, whatever exists now or outlives a full collection is left out of later ones.

    Otherwise each would walk every frame's record and every library that has loaded, and stall all threads meanwhile.
    """
    if not _stays_frozen.is_set():
        gc.callbacks.append(_freeze_survivors)
    _stays_frozen.set()
    gc.freeze()


def thaw() -> None:
    if _stays_frozen.is_set():
        gc.callbacks.remove(_freeze_survivors)
    _stays_frozen.clear()
    gc.unfreeze()


def _freeze_survivors(phase: str, details: dict[str, int]) -> None:
    if phase == "stop" and details["generation"] == _OLDEST:
        gc.freeze()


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
