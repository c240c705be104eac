"""A folder of eye images with its project: the one object behind the window, the command and the API."""

import threading
from collections import OrderedDict
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property, lru_cache, partial
from hashlib import sha1
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from iris_core.arrays import Floats
from iris_core.choice.selection import check_strategy
from iris_core.choice.verdicts import Entrant, Verdict, judge
from iris_core.dataset.frames import Frame, Sequence
from iris_core.dataset.layouts import group_frames
from iris_core.dataset.pictures import Picture, read_picture
from iris_core.dataset.scan import find_frames
from iris_core.errors import UserError
from iris_core.formats.outside import Outside
from iris_core.methods import analysis
from iris_core.methods.analysis import Analysis, Job
from iris_core.methods.clustering.method import Clustering
from iris_core.methods.matching.distance import distance_matrix, distances_between
from iris_core.methods.segmentation.habits import Habits
from iris_core.methods.segmentation.proposal import Method
from iris_core.model.annotation import Annotation
from iris_core.project.cache import Cache
from iris_core.project.location import adopt_existing_work, project_folder
from iris_core.project.relink import relink
from iris_core.project.store import Store
from iris_core.project.work import NO_WORK, Changes, Review, Settings, Work


@dataclass(frozen=True)
class Comparison:
    """One sequence's frames against each other."""

    sequence: Sequence
    analyses: list[Analysis]
    distances: Floats  # the ones that the choice ranks by
    verdicts: list[Verdict]
    is_outside: bool  # the distances are a researcher's own


class Collection:
    """Results are computed when first asked for, and cached. Close it, or use `with`, to be sure work is saved."""

    def __init__(
        self, folder: str | PathLike[str], project: str | PathLike[str] | None = None, *, read_only: bool = False
    ) -> None:
        self.folder = Path(folder).absolute()
        if not self.folder.is_dir():
            raise UserError(f"{folder} is not a folder.")
        self.frames = {frame.image: frame for frame in find_frames(self.folder)}
        if not self.frames:
            raise UserError(f"There are no images, videos or ISO records in {folder}.")
        self.project = project_folder(self.folder, Path(project).absolute() if project else None)
        if not project:
            adopt_existing_work(self.folder, self.project)
        self.store = Store(self.project, read_only=read_only)
        self.cache = Cache(self.project)
        self._pictures = lru_cache(maxsize=4)(partial(read_picture, self.folder))
        self._recent: OrderedDict[str, tuple[list[str], list[Analysis], Floats]] = OrderedDict()
        self._recent_lock = threading.Lock()
        relink(self.store, self.folder, self.frames)
        stored = self.store.settings
        self.settings = Settings(
            **{field.name: stored[field.name] for field in fields(Settings) if field.name in stored}
        )
        self.method = _method_of(self.settings)
        self.sequences = self._grouped(self.settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self, *, discard_unsaved: bool = False) -> None:
        self.store.close(discard=discard_unsaved)
        self.cache.close()

    def configure(self, **changes: Any) -> None:
        """Change `Settings`. Nothing changes if one is invalid."""
        settings = replace(self.settings, **changes)
        check_strategy(settings.strategy)
        if settings.group_size < 0:
            raise UserError("The group size cannot be negative.")
        method = _method_of(settings)
        sequences = self._grouped(settings) if changes.keys() & {"pattern", "manifest"} else self.sequences
        if changes.keys() & {"distances_file", "quality_file"}:
            self.outside = Outside.read(settings.distances_file, settings.quality_file, self.frames)
        self.settings, self.method, self.sequences = settings, method, sequences
        for name, value in asdict(settings).items():
            if name in changes:
                self.store.set(name, value)

    @cached_property
    def outside(self) -> Outside:
        return Outside.read(self.settings.distances_file, self.settings.quality_file, self.frames)

    def _grouped(self, settings: Settings) -> list[Sequence]:
        moved = {image: work.eye for image, work in self.store.works.items() if work.eye}
        return group_frames(list(self.frames.values()), settings.manifest | moved, settings.pattern)

    def work(self, frame: Frame) -> Work:
        return self.store.works.get(frame.image, NO_WORK)

    def has_changed(self, frame: Frame) -> bool:
        """Whether the file's content differs from what a person marked."""
        work = self.work(frame)
        return bool(work.annotation) and work.file_stamp != frame.stamp

    def review(self, frame: Frame) -> Review:
        """An acceptance of another picture does not make this one ground truth."""
        review = self.work(frame).review
        return "proposed" if review == "accepted" and self.has_changed(frame) else review

    def apply(self, changes: Changes) -> Changes:
        """Store the changes, and return those that undo them."""
        inverse = {
            image: self.store.works.get(image) or Work(work.id, work.file_hash, work.file_stamp)
            for image, work in changes.items()
        }
        self.store.put(changes)
        if any(work.eye != inverse[image].eye for image, work in changes.items()):
            self.sequences = self._grouped(self.settings)
        return inverse

    def picture(self, frame: Frame) -> Picture:
        return self._pictures(frame)

    def annotation(self, frame: Frame) -> Annotation:
        """A person's, where there is one, else the proposal."""
        return self.analysis(frame).annotation

    def analysis(self, frame: Frame) -> Analysis:
        return self._analysis(frame, self.work(frame).annotation)

    def proposal(self, frame: Frame) -> Analysis:
        """What the current method makes of the picture, whatever a person has done since."""
        return self._analysis(frame, "")

    def _analysis(self, frame: Frame, annotation_id: str) -> Analysis:
        if cached := self.cache.analysis(frame.image, _source(frame, annotation_id or self.method.name)):
            return cached
        job = self._job(frame, annotation_id)
        found = job.run(self.picture)
        self.remember([(job, found)])
        return found

    def _job(self, frame: Frame, annotation_id: str) -> Job:
        return Job(self.folder, frame, self.store.annotation(annotation_id) if annotation_id else None, self.method)

    def _current_source(self, frame: Frame) -> str:
        return _source(frame, self.work(frame).annotation or self.method.name)

    def pending_job(self, frame: Frame) -> Job | None:
        """What is left to compute for a frame, in a form that another process can run."""
        done = self.cache.has_analysis(frame.image, self._current_source(frame))
        return None if done else self._job(frame, self.work(frame).annotation)

    def remember(self, results: list[tuple[Job, Analysis]]) -> None:
        # An unreadable file is tried again each time, as its drive may have been away only for a moment.
        self.cache.put_analyses(
            (
                job.frame.image,
                _source(job.frame, job.annotation.id if job.annotation else job.method.name),
                _source(job.frame, (job.annotation or found.annotation).id),
                found,
            )
            for job, found in results
            if found.is_readable
        )

    def cached_verdicts(self, sequence: Sequence) -> list[Verdict] | None:
        return self.cache.verdicts(sequence.name, self._verdicts_source(sequence))

    def verdicts(self, sequence: Sequence) -> list[Verdict]:
        return self.cached_verdicts(sequence) or self.compare(sequence).verdicts

    def compare(self, sequence: Sequence) -> Comparison:
        source, settings = self._verdicts_source(sequence), self.settings
        analyses, distances = self._matrix(sequence)
        images = [frame.image for frame in sequence.frames]
        entrants = [
            Entrant(
                frame.image.rpartition("/")[2],
                found,
                self.outside.quality_of(frame.image, found.quality),
                accepted=self.review(frame) == "accepted",
                rejected=self.review(frame) == "rejected",
                pinned=self.work(frame).pinned,
                changed=self.has_changed(frame),
                is_still=frame.page is None,
            )
            for frame, found in zip(sequence.frames, analyses, strict=True)
        ]
        ranked_by = self.outside.distances_among(images, failed_as_worst=True)
        verdicts = judge(entrants, distances, settings.strategy, settings.group_size, ranked_by)
        # Another thread may have edited a frame meanwhile.
        if source == self._verdicts_source(sequence) and all(found.is_readable for found in analyses):
            self.cache.put_verdicts(sequence.name, source, verdicts)
        return Comparison(
            sequence, analyses, distances if ranked_by is None else ranked_by, verdicts, ranked_by is not None
        )

    def _matrix(self, sequence: Sequence) -> tuple[list[Analysis], Floats]:
        """After an edit, only that frame's row and column are computed again."""
        annotation_ids = [self.work(frame).annotation for frame in sequence.frames]
        sources = [
            frame.image + _source(frame, annotation_id or self.method.name)
            for frame, annotation_id in zip(sequence.frames, annotation_ids, strict=True)
        ]
        with self._recent_lock:
            old_sources, analyses, distances = self._recent.pop(sequence.name, ([], [], np.empty(0)))
        if len(old_sources) != len(sources):
            analyses = list(map(self._analysis, sequence.frames, annotation_ids))
            distances = distance_matrix([found.template for found in analyses])
        elif stale := [i for i, found in enumerate(analyses) if sources[i] != old_sources[i] or not found.is_readable]:
            analyses, distances = list(analyses), distances.copy()
            for index in stale:
                analyses[index] = self._analysis(sequence.frames[index], annotation_ids[index])
            templates = [found.template for found in analyses]
            distances[stale] = distances_between([templates[index] for index in stale], templates)
            distances[:, stale] = distances[stale].T
            np.fill_diagonal(distances, 0)
        with self._recent_lock:
            self._recent[sequence.name] = sources, analyses, distances
            # The sequence being edited must outlast a background pass over thousands of others.
            if len(self._recent) > 8:
                del self._recent[min(list(self._recent)[:-2], key=lambda name: len(self._recent[name][0]))]
        return analyses, distances

    def _verdicts_source(self, sequence: Sequence) -> str:
        settings, works = self.settings, self.store.works
        parts = [
            f"{analysis.VERSION} {self.method.name} {settings.strategy} {settings.group_size} {self.outside.stamp}"
        ]
        for frame in sequence.frames:
            parts += frame.image, frame.stamp
            if work := works.get(frame.image):
                parts.append(f"{work.annotation} {work.review} {work.pinned} {work.file_stamp}")
        return sha1("\n".join(parts).encode(), usedforsecurity=False).hexdigest()


def _source(frame: Frame, annotated_by: str) -> str:
    return f"{analysis.VERSION} {frame.stamp} {annotated_by}"


def _method_of(settings: Settings) -> Method:
    return Method(
        Clustering.from_options(settings.clustering) if settings.clustering is not None else None,
        Habits.from_json(settings.habits) if settings.habits else None,
    )
