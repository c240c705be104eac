"""Long work reports to a callback, which may raise `CancelledError`."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

Progress = Callable[[str, int, int], None]  # stage, done, total
T = TypeVar("T")


def silently(stage: str, done: int, total: int) -> None:
    """The callback for callers who want no reports."""


def reporting(items: Collection[T], stage: str, progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        progress(stage, done, len(items))
        yield item
    progress(stage, len(items), len(items))
