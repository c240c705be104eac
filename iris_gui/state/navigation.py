"""Moving through a collection in the order of its sequence list, and the frames that are selected on the way."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from iris_core.dataset.frames import Frame, Sequence
from iris_core.display.numbering import frame_numbers, runs_of
from iris_core.errors import UserError
from iris_gui.state.session import Session

_PLAYBACK_MS = 40  # 25 frames a second at most. None is skipped, since each is there to be seen.


class Navigator(QObject):
    selected = Signal()  # `selection` changed
    filtered = Signal()  # `matches` changed
    played = Signal()  # playback began or ended

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._passed: set[str] = set()
        self.selections_only = False
        self.selection = [session.index]  # indices in order, among which is always the frame on screen
        self.matches: set[str] | None = None  # the images that a search or filter has found
        self._keeps_selection = False
        self._player = QTimer(self, interval=_PLAYBACK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._player.timeout.connect(self._play_on)
        session.moved.connect(self._arrive)

    @property
    def selected_frames(self) -> list[Frame]:
        return [self._session.sequence.frames[index] for index in self.selection]

    @property
    def is_playing(self) -> bool:
        return self._player.isActive()

    def select(self, indices: Iterable[int]) -> None:
        self.stop()
        self.selection = sorted(set(indices)) or [self._session.index]
        if self._session.index not in self.selection:
            self._go_within(self.selection[0])
        self.selected.emit()

    def set_matches(self, images: set[str] | None) -> None:
        if images != self.matches:
            self.matches = images
            self.filtered.emit()

    def step(self, by: int) -> bool:
        """One frame on (1) or back (-1), into the next sequence if need be. False at the end."""
        session = self._session
        ahead = [index for index in self._stops(session.sequence)[::by] if (index - session.index) * by > 0]
        if ahead:
            session.go(session.sequence.frames[ahead[0]].image)
            return True
        if sequence := self._neighbour(by):
            self.enter(sequence, last=by < 0)
        return sequence is not None

    def step_sequence(self, by: int) -> None:
        if sequence := self._neighbour(by):
            self.enter(sequence)

    def enter(self, sequence: Sequence, *, last: bool = False) -> None:
        self._session.go(sequence.frames[self._stops(sequence)[-1 if last else 0]].image)

    def to_number(self, number: int) -> None:
        sequence = self._session.sequence
        if number not in frame_numbers(sequence):
            raise UserError(f"{sequence.name} has no frame {number}.")
        self._session.go(sequence.frames[frame_numbers(sequence).index(number)].image)

    def to_doubtful(self) -> None:
        session = self._session
        frame = session.overview.most_doubtful(session.listing, self._passed)
        if frame is None and self._passed:
            self._passed.clear()
            frame = session.overview.most_doubtful(session.listing, self._passed)
        if frame is None:
            raise UserError("No analysed frame in the list is left to review.")
        self._passed.add(frame.image)
        session.go(frame.image)

    def to_problem(self) -> None:
        """The next frame with a problem or a dispute, going round the list. Rejected frames are dealt with."""
        session, listing = self._session, self._session.listing
        place = listing.index(session.sequence) if session.sequence in listing else -1
        here = self._problems(session.sequence)
        if session.frame.kind == "video":  # a blink is one problem, however many frames it lasts
            here = [first for first, _ in runs_of(here)]
        later = [session.sequence.frames[index] for index in here if index > session.index]
        around = (
            own.frames[index] for own in listing[place + 1 :] + listing[: place + 1] for index in self._problems(own)
        )
        frame = later[0] if later else next(around, None)
        if frame is None or frame == session.frame:
            raise UserError("No other analysed frame in the list has a problem.")
        session.go(frame.image)

    def play(self) -> None:
        """The selection if there is one, else the sequence. From the start, if this is the end."""
        if self._session.index == self._reel()[-1]:
            self._go_within(self._reel()[0])
        self._player.start()
        self.played.emit()

    def stop(self) -> None:
        if self.is_playing:
            self._player.stop()
            self.played.emit()

    def _reel(self) -> list[int]:
        return self.selection if self._has_several else list(range(len(self._session.sequence.frames)))

    @property
    def _has_several(self) -> bool:
        return len(self.selection) > 1

    def _play_on(self) -> None:
        session = self._session
        if session.shown or session.unreadable:
            following = next((index for index in self._reel() if index > session.index), None)
            if following is None:
                self.stop()
            else:
                self._go_within(following)

    def _go_within(self, index: int) -> None:
        """Without ending the selection or the playback."""
        self._keeps_selection = True
        try:
            self._session.go(self._session.sequence.frames[index].image)
        finally:
            self._keeps_selection = False

    def _arrive(self) -> None:
        if not self._keeps_selection:
            self.stop()
        if not (self._keeps_selection and self._has_several):
            self.selection = [self._session.index]
        self.selected.emit()

    def _problems(self, sequence: Sequence) -> list[int]:
        session = self._session
        verdicts, summary = session.overview.verdicts.get(sequence), session.overview.summary(sequence)
        if not (summary.problems or summary.disputed):
            return []
        reviews = map(session.collection.review, sequence.frames)
        return [
            index
            for index, review in enumerate(reviews)
            if review == "disputed" or (review != "rejected" and verdicts and verdicts[index].findings)
        ]

    def _stops(self, sequence: Sequence) -> list[int]:
        overview, matches = self._session.overview, self.matches
        if self.selections_only:
            if sequence not in overview.verdicts:
                raise UserError(f"{sequence.name} has no choice yet: the analysis has not reached it.")
            return overview.chosen(sequence) or [0]
        found = [index for index, frame in enumerate(sequence.frames) if frame.image in matches] if matches else []
        return found or list(range(len(sequence.frames)))

    def _neighbour(self, by: int) -> Sequence | None:
        listing, current = self._session.listing, self._session.sequence
        place = listing.index(current) + by if current in listing else 0
        return listing[place] if 0 <= place < len(listing) else None
