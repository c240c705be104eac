"""Reads a researcher's own distances and quality scores again whenever their files change."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from iris_core.dataset.content import file_digest
from iris_core.dataset.frames import Frame, stamp_of
from iris_core.formats.external_scores import ExternalScores
from iris_core.project.settings import Settings


class ExternalScoresReader:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stamps: list[str] | None = None  # at the last attempt to read
        self._frames: Mapping[str, Frame] | None = None
        self._external: ExternalScores | None = None

    def read(self, settings: Settings, frames: Mapping[str, Frame]) -> ExternalScores:
        with self._lock:
            stamps = table_stamps(settings)
            if self._external is None or stamps != self._stamps or frames is not self._frames:
                self._external, self._stamps, self._frames = None, stamps, frames
                external = ExternalScores.read(settings.distances_file, settings.quality_file, frames)
                digests = [name and file_digest(Path(name)) for name in _files(settings)]
                self._external = replace(external, stamp=" ".join(digests))
            return self._external


def _files(settings: Settings) -> tuple[str, str]:
    return settings.distances_file, settings.quality_file


def table_stamps(settings: Settings) -> list[str]:
    return [
        name and f"{name} {stamp_of(Path(name).stat()) if Path(name).exists() else ''}" for name in _files(settings)
    ]
