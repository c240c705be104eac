"""Work off the window's thread."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from iris_core import turns
from iris_core.errors import CancelledError, UserError
from iris_core.progress import Progress

T = TypeVar("T")


class TurnTaking(QObject):
    """Has long work wait while the window has events to deal with."""

    _asked = Signal()

    def __init__(self, application: QObject) -> None:
        super().__init__(application)
        self._asked.connect(turns.answer, Qt.ConnectionType.QueuedConnection)
        turns.share_with(self._ask)

    def _ask(self) -> None:
        with suppress(RuntimeError):  # the program is ending
            self._asked.emit()


class Worker(QObject):
    """One thread, on which a new request replaces the last. Results arrive on the window's thread."""

    failed = Signal(str)
    _finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._pending: tuple[Future[Any], Callable[[Any], object]] | None = None
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return self._pending is not None

    def request(self, work: Callable[[], T], done: Callable[[T], object] = id, *, patience: float = 0) -> None:
        """A result that comes within `patience` seconds is delivered before this returns, which spares a flicker."""
        self.forget()
        future = self._thread.submit(work)
        self._pending = future, done
        if patience and wait([future], patience).done:
            self._deliver()
        else:
            future.add_done_callback(self._announce)

    def hurry(self, patience: float | None) -> None:
        """Deliver the result before this returns, if it comes within `patience` seconds. None waits for it."""
        if self._pending and wait([self._pending[0]], patience).done:
            self._deliver()

    def forget(self) -> None:
        if self._pending:
            self._pending[0].cancel()
        self._pending = None

    def _announce(self, future: Future[Any]) -> None:
        with suppress(RuntimeError):  # the panel that asked has been closed
            self._finished.emit()

    def _deliver(self) -> None:
        if not self._pending or not self._pending[0].done():
            return
        (future, done), self._pending = self._pending, None
        try:
            done(future.result())
        except CancelledError:
            pass
        except UserError as error:
            self.failed.emit(str(error))
        finally:
            self._ended()

    def _ended(self) -> None:
        """For subclasses: a request is over, however it went."""


class Meter:
    """A progress callback that the window reads when it likes, and can cancel."""

    def __init__(self, stage: str) -> None:
        self.stage, self.done, self.total = stage, 0, 0
        self.cancelled = False
        self._start = time.monotonic(), 0

    def __call__(self, stage: str, done: int, total: int) -> None:
        turns.give_way()
        if self.cancelled:
            raise CancelledError
        if (stage, total) != (self.stage, self.total):
            self._start = time.monotonic(), done
        self.stage, self.done, self.total = stage, done, total

    @property
    def text(self) -> str:
        seconds, steps = time.monotonic() - self._start[0], self.done - self._start[1]
        if seconds < 2 or steps <= 0:
            return f"{self.stage}…"
        left = seconds / steps * (self.total - self.done)
        return f"{self.stage}: {f'{left / 60:.0f} min' if left > 90 else f'{left:.0f} s'} left"


class Task(Worker):
    """Long work, with progress and Cancel."""

    ended = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.meter = Meter("")
        self.can_cancel = True

    def start(
        self, title: str, work: Callable[[Progress], T], done: Callable[[T], object] = id, *, patience: float = 0
    ) -> None:
        self.cancel()
        meter = self.meter = Meter(title)
        self.can_cancel = True

        def run() -> T:
            turns.start_turn(patience)  # the window is waiting, and would not answer
            return work(meter)

        self.request(run, lambda result: meter.cancelled or done(result), patience=patience)

    def see_through(self, title: str, work: Callable[[], T], done: Callable[[T], object]) -> None:
        """Work that cannot be cancelled, because its result must not be lost."""
        self.cancel()
        self.meter, self.can_cancel = Meter(title), False
        self.request(work, done)

    def cancel(self) -> None:
        self.meter.cancelled = True

    def _ended(self) -> None:
        self.ended.emit()
