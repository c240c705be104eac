"""One step of the undo history."""

from collections.abc import Callable

from PySide6.QtGui import QUndoCommand

from iris_core.project.state import Changes

Turn = Callable[[Changes, str, Callable[[Changes], None]], None]


class Step(QUndoCommand):
    """It is pushed once its changes are made, and holds those that take it the other way."""

    def __init__(self, title: str, inverse: Changes, image: str, turn: Turn, *, merges: bool) -> None:
        """`turn` goes to `image`, applies changes and hands back their inverse. Steps that `merge` join."""
        super().__init__(title)
        self._other_way, self._image, self._turn, self._merges = inverse, image, turn, merges
        self._is_new = True

    def redo(self) -> None:
        if not self._is_new:
            self.undo()
        self._is_new = False

    def undo(self) -> None:
        self._turn(self._other_way, self._image, self._keep)

    def _keep(self, inverse: Changes) -> None:
        self._other_way = inverse

    def id(self) -> int:
        return 1 if self._merges else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        return isinstance(other, Step) and (other._image, other.text()) == (self._image, self.text())


class Reversible(QUndoCommand):
    """A step that is no set of `Changes`. Pushing it does it."""

    def __init__(self, title: str, do: Callable[[], object], undo: Callable[[], object]) -> None:
        super().__init__(title)
        self._do, self._undo = do, undo

    def redo(self) -> None:
        self._do()

    def undo(self) -> None:
        self._undo()
