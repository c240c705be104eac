"""Moving through a collection in the order of its sequence list."""

from iris_core.dataset.frames import Sequence
from iris_core.errors import UserError
from iris_gui.state.session import Session


class Navigator:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._passed: set[str] = set()
        self.selections_only = False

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
        self._session.go(sequence.frames[self._stops(sequence)[-last]].image)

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

    def _stops(self, sequence: Sequence) -> list[int]:
        overview = self._session.overview
        if not self.selections_only:
            return list(range(len(sequence.frames)))
        if sequence not in overview.verdicts:
            raise UserError(f"{sequence.name} has no choice yet: the analysis has not reached it.")
        return overview.chosen(sequence) or [0]

    def _neighbour(self, by: int) -> Sequence | None:
        listing, current = self._session.listing, self._session.sequence
        place = listing.index(current) + by if current in listing else 0
        return listing[place] if 0 <= place < len(listing) else None
