"""Lets long work take turns with a window, with which it shares the interpreter's lock.

Python's own switching is not enough. Drawing takes the lock hundreds of times, and queues for it each time. And a
thread that drops and retakes it quickly, as SQLite does for each row, is never asked to hand it over.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")

_TURN_SECONDS = 0.008
_LONGEST_WAIT_SECONDS = 0.15  # a window that is silent for longer may be waiting for this very work
_ITEMS_BETWEEN_LOOKS = 128


class _Turn(threading.local):
    ends = 0.0


class _Window:
    """A thread asks, and the window answers when it has dealt with the events that came before."""

    def __init__(self) -> None:
        self.ask: Callable[[], object] | None = None
        self.asked_at = 0.0
        self.answered = threading.Event()


_turn, _window = _Turn(), _Window()


def share_with(ask: Callable[[], object] | None) -> None:
    """`ask` is called from any thread, and has the main thread call `answer` soon. With None, nothing ever waits."""
    _window.ask = ask
    answer()


def answer() -> None:
    _window.answered.set()


def start_turn(seconds: float) -> None:
    _turn.ends = time.monotonic() + seconds


def give_way() -> None:
    """If this thread's turn is over, wait until the window has caught up. Hold no lock that the window takes."""
    ask = _window.ask
    if ask is None or time.monotonic() < _turn.ends or threading.current_thread() is threading.main_thread():
        return
    if _window.answered.is_set():
        _window.asked_at = time.monotonic()
        _window.answered.clear()
        ask()
    _window.answered.wait(_window.asked_at + _LONGEST_WAIT_SECONDS - time.monotonic())
    start_turn(_TURN_SECONDS)


def in_turns(items: Iterable[T]) -> Iterator[T]:
    """For a loop over every file or row. A short one never waits."""

    def batches(remaining: Iterator[T]) -> Iterator[list[T]]:
        while batch := list(islice(remaining, _ITEMS_BETWEEN_LOOKS)):
            yield batch
            if len(batch) == _ITEMS_BETWEEN_LOOKS:
                give_way()

    return chain.from_iterable(batches(iter(items)))
