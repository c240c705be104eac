"""Reads a frame for the screen, and the next one before it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from iris_core.dataset.frames import Frame
from iris_core.dataset.pictures import Picture
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.project.collection import Collection
from iris_core.project.results import FrameSnapshot
from iris_core.workflows import review
from iris_gui.state.workers import Worker

_DRAWN_MS = 15  # by then a frame is on the screen, and reading the next one no longer holds it up


@dataclass(frozen=True)
class Shown:
    frame: Frame
    picture: Picture
    annotation: Annotation
    proposal: Annotation


def read(collection: Collection, frame: Frame, blind: bool) -> Shown | UserError:
    """Or why the file cannot be read."""
    try:
        picture = collection.picture(frame)
    except UserError as error:
        return error
    found = collection.analysis(frame)
    annotation = review.starting_point(collection, frame, found.annotation, blind=blind)
    return Shown(frame, picture, annotation, found.proposal.annotation)


class _Source(NamedTuple):
    """All that a `Shown` follows from."""

    snapshot: FrameSnapshot
    method: str
    blind: bool


class ReadAhead(QObject):
    """Even with all in the cache, handing a frame to another thread and back takes a millisecond."""

    arrived = Signal(Shown)

    def __init__(self, collection: Collection, is_blind: Callable[[Frame], bool], parent: QObject) -> None:
        super().__init__(parent)
        self._collection, self._is_blind, self._worker = collection, is_blind, Worker(self)
        self._expected: Frame | None = None
        self._ready: tuple[_Source, Shown] | None = None
        self._delay = QTimer(self, interval=_DRAWN_MS, singleShot=True)
        self._delay.timeout.connect(self._start)

    def expect(self, frame: Frame) -> None:
        self._expected = frame
        self._delay.start()

    def stop(self) -> None:
        self._delay.stop()

    def take(self, frame: Frame) -> Shown | None:
        """None unless this frame is ready, and nothing that it follows from has changed since."""
        ready, self._ready = self._ready, None
        return ready[1] if ready and ready[1].frame == frame and ready[0] == self._source_of(frame) else None

    def _source_of(self, frame: Frame) -> _Source:
        return _Source(self._collection.snapshot(frame), self._collection.method.name, self._is_blind(frame))

    def _start(self) -> None:
        assert self._expected
        self._worker.request(partial(self._read, self._expected), self._keep)

    def _read(self, frame: Frame) -> tuple[_Source, Shown] | None:
        source = self._source_of(frame)
        shown = read(self._collection, frame, source.blind)
        return (source, shown) if isinstance(shown, Shown) and source == self._source_of(frame) else None

    def _keep(self, ready: tuple[_Source, Shown] | None) -> None:
        self._ready = ready
        if ready:
            self.arrived.emit(ready[1])
