"""A project's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from iris_core.choice.selection import DEFAULT_STRATEGY, check_strategy
from iris_core.errors import UserError
from iris_core.methods.clustering.method import Clustering
from iris_core.methods.matching.matchers import DEFAULT_MATCHER, MATCHERS, matcher_named
from iris_core.methods.segmentation.classifier import PixelClassifier
from iris_core.methods.segmentation.proposal import Method
from iris_core.methods.segmentation.segmenters import BUILT_IN, OwnMethod
from iris_core.project.tuned import NETWORKS_FOLDER

# These speak of one folder's files, so each collection that shares a project has its own.
OF_THE_FOLDER = frozenset(["pattern", "manifest", "by_iris", "distances_file", "quality_file", "place"])


@dataclass(frozen=True)
class Settings:
    strategy: str = DEFAULT_STRATEGY
    segmenter: str = BUILT_IN
    matcher: str = DEFAULT_MATCHER
    group_size: int = 0  # 0: one choice for each sequence
    pattern: str = ""
    manifest: dict[str, str] = field(default_factory=dict)  # image name to eye
    by_iris: bool = True  # group by iris where names say nothing, or the irises contradict them
    clustering: dict[str, object] | None = None  # the clustering method's options, when it proposes
    habits: str = ""  # the classifier learnt from corrections, as JSON
    networks: str = ""  # the file of tuned weights, in the project's `NETWORKS_FOLDER`
    distances_file: str = ""
    quality_file: str = ""

    @staticmethod
    def from_stored(stored: Mapping[str, Any]) -> "Settings":
        """Raises `ValueError` for a value of the wrong kind."""
        values = {own.name: stored[own.name] for own in fields(Settings) if own.name in stored}
        for name, value in values.items():
            default = getattr(Settings(), name)
            if not isinstance(value, dict | None if default is None else type(default)):
                raise ValueError(f"the setting {name} is of the wrong kind")
        # Opening a project never runs code that it names.
        values.pop("segmenter", None)
        if values.get("matcher") not in MATCHERS:
            values.pop("matcher", None)
        return Settings(**values)

    def may_store(self, name: str) -> bool:
        """A researcher's own code holds only for the run in which they name it."""
        return self.matcher in MATCHERS if name == "matcher" else name != "segmenter"

    def check(self) -> None:
        check_strategy(self.strategy)
        matcher_named(self.matcher)
        if self.group_size < 0:
            raise UserError("The group size cannot be negative.")


def method_of(settings: Settings, project: Path) -> Method:
    if settings.segmenter != BUILT_IN:
        return OwnMethod(segmenter=settings.segmenter)
    return Method(
        Clustering.from_options(settings.clustering) if settings.clustering is not None else None,
        PixelClassifier.from_json(settings.habits) if settings.habits else None,
        project / NETWORKS_FOLDER / Path(settings.networks).name if settings.networks else None,
    )
