"""How pictures are turned on screen. Marks and exports keep the picture's own coordinates."""

from typing import Any, NamedTuple

from PySide6.QtGui import QTransform


class Orientation(NamedTuple):
    quarter_turns: int = 0  # clockwise
    mirrored: bool = False  # left to right, after the turn

    @staticmethod
    def from_stored(fields: dict[str, Any] | None) -> "Orientation":
        return Orientation(**fields or {})

    def turned(self) -> "Orientation":
        """A quarter clockwise as it is seen."""
        return self._replace(quarter_turns=(self.quarter_turns + (-1 if self.mirrored else 1)) % 4)

    def transform(self) -> QTransform:
        return QTransform().scale(-1 if self.mirrored else 1, 1).rotate(90 * self.quarter_turns)
