"""The machine's results. Each is computed from an immutable snapshot, and cached under that snapshot's hash."""

import hashlib
import json
import math
import threading
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from iris_core.arrays import Floats
from iris_core.choice import grouping
from iris_core.choice import verdicts as judging
from iris_core.choice.verdicts import Candidate, Verdict, judge
from iris_core.dataset import pictures
from iris_core.dataset.content import read_unchanged
from iris_core.dataset.frames import Frame, Sequence
from iris_core.formats.external_scores import ExternalScores, for_ranking
from iris_core.methods import analysis, quality
from iris_core.methods.analysis import Analysis, Job, Stages
from iris_core.methods.matching.distance import distance_matrix, distances_between, yardsticks
from iris_core.methods.matching.matcher import Matcher, Template
from iris_core.methods.matching.matchers import MATCHERS
from iris_core.methods.miniature import MINIATURE_BYTES
from iris_core.methods.segmentation import proposal as proposing
from iris_core.methods.segmentation.proposal import Method, Proposal
from iris_core.methods.sketch import SKETCH_SIZE
from iris_core.model.annotation import Annotation
from iris_core.model.problems import Finding, Problem
from iris_core.project.cache import Cache, Entry
from iris_core.project.settings import Settings
from iris_core.project.state import FrameState
from iris_core.project.store import Store

_RECENT_PICTURES = 4
_RECENT_ANALYSES = 48
_RECENT_SEQUENCES = 8
_SKETCH_BYTES = math.prod(SKETCH_SIZE)
_DAMAGED = Finding(Problem.DAMAGED_MARKS)


class FrameSnapshot(NamedTuple):
    frame: Frame
    picture: str  # empty if the file cannot be read
    annotation: str  # the id of the marks that it shows; empty for the proposal
    state: FrameState
    has_changed: bool = False
    is_damaged: bool = False


class _Source(NamedTuple):
    """All that an analysis depends on."""

    picture: str
    method: str
    matcher: str
    annotation: str = ""
    is_damaged: bool = False


@dataclass(frozen=True)
class SequenceSnapshot:
    sequence: Sequence
    frames: tuple[FrameSnapshot, ...]
    settings: Settings
    method: Method
    matcher: Matcher
    external: ExternalScores

    @cached_property
    def key(self) -> str:
        versions = pictures.VERSION, proposing.VERSION, quality.VERSION, analysis.VERSION, judging.VERSION
        parts = [
            f"{versions} {self.method.name} {_stamp(self.matcher)} {self.settings.strategy} {self.settings.group_size}",
            self.external.stamp,
        ]
        parts += [
            f"{frame.image} {picture} {annotation} {state.review} {state.unseen} {state.pinned} {changed} {damaged}"
            for frame, picture, annotation, state, changed, damaged in self.frames
        ]
        return _hashed("\n".join(parts))


@dataclass(frozen=True)
class Comparison:
    """One sequence's frames against each other."""

    sequence: Sequence
    analyses: list[Analysis]
    distances: Floats  # the ones that the choice ranks by
    verdicts: list[Verdict]
    is_external: bool  # the distances are a researcher's own


class Results:
    def __init__(self, folder: Path, store: Store, cache: Cache) -> None:
        self._folder, self._store, self._cache = folder, store, cache
        self.read = lru_cache(maxsize=_RECENT_PICTURES)(read_unchanged)
        self._recent: OrderedDict[str, tuple[list[object], list[Analysis], Floats]] = OrderedDict()
        self._recent_lock = threading.Lock()
        self._latest: dict[_Source, Analysis] = {}  # never changed in place, so any thread may read it

    def job(self, snapshot: FrameSnapshot, method: Method, matcher: Matcher) -> Job:
        """The frame's analysis as far as it is cached, in a form that another process can finish."""
        marks = self._store.annotation(snapshot.annotation) if snapshot.annotation else None
        job = Job(self._folder, snapshot.frame, snapshot.picture, marks, method, matcher, Stages())
        (stored,) = self._cache.get(_proposal_key(job))
        if stored is None:
            return job
        proposal, pixel_hash, miniature = _proposal_of(stored)
        annotation = marks if marks and marks.size == proposal.annotation.size else proposal.annotation
        measures, template = self._cache.get(*_later_keys(job, annotation))
        known = Stages(proposal, pixel_hash, miniature)
        if measures is not None:
            known = known._replace(measures=quality.Measures(*json.loads(measures)))
        if template:
            sketch, data = template[:_SKETCH_BYTES], matcher.from_bytes(template[_SKETCH_BYTES:])
            known = known._replace(templates=(Template(matcher, data),), sketch=sketch)
        elif template is not None:
            known = known._replace(templates=())
        return job._replace(known=known)

    def remember(self, results: list[tuple[Job, Analysis]]) -> None:
        # An unreadable file is tried again each time, as its drive may have been away only for a moment.
        self._cache.put(entry for job, found in results if found.is_readable for entry in _entries(job, found))
        for job, found in results:  # their sequence will ask for them soon
            if job.annotation is None:
                self._hold(_Source(job.picture, job.method.name, job.matcher.name), found)

    def _hold(self, source: _Source, found: Analysis) -> None:
        if _is_lasting(found):
            self._latest = dict([*self._latest.items(), (source, found)][-_RECENT_ANALYSES:])

    def analysis(self, snapshot: FrameSnapshot, method: Method, matcher: Matcher) -> Analysis:
        source = _Source(snapshot.picture, method.name, matcher.name, snapshot.annotation, snapshot.is_damaged)
        found = self._latest.get(source) or self._analysis(snapshot, method, matcher)
        self._hold(source, found)
        return found

    def _analysis(self, snapshot: FrameSnapshot, method: Method, matcher: Matcher) -> Analysis:
        job = self.job(snapshot, method, matcher)
        found = job.result_in_hand()
        if found is None:
            found = job.begun(self.read)()
            self.remember([(job, found)])
        if snapshot.annotation and found.is_readable and found.annotation != job.annotation:
            self._store.damaged.add(snapshot.annotation)  # or they are for a picture of another size
            return replace(found, findings=(*found.findings, _DAMAGED))
        return found

    def cached_verdicts(self, snapshot: SequenceSnapshot) -> list[Verdict] | None:
        (stored,) = self._cache.get(snapshot.key)
        return None if stored is None else [Verdict.from_row(row) for row in json.loads(stored)]

    def cached_groups(self, frames: Iterable[Frame], settings: Settings) -> dict[str, str] | None:
        """The eyes of the images that were found to need grouping by iris."""
        (stored,) = self._cache.get(_groups_key(frames, settings))
        return None if stored is None else dict(json.loads(stored))

    def remember_groups(self, frames: Iterable[Frame], settings: Settings, eyes: dict[str, str]) -> None:
        slot = f"groups {self._store.key} {settings.matcher}"
        self._cache.put([Entry(_groups_key(frames, settings), slot, json.dumps(eyes).encode())])

    def compare(self, snapshot: SequenceSnapshot) -> Comparison:
        analyses, distances = self._matrix(snapshot)
        settings, external = snapshot.settings, snapshot.external
        candidates = [_candidate(own, found, external) for own, found in zip(snapshot.frames, analyses, strict=True)]
        theirs = external.distances_among([own.frame.image for own in snapshot.frames])
        if snapshot.matcher.name not in MATCHERS:
            theirs = distances if theirs is None else theirs
            distances = distance_matrix(yardsticks(found.template for found in analyses))
        ranked_by = None if theirs is None else for_ranking(theirs)
        verdicts = judge(
            candidates, distances, snapshot.matcher.thresholds, settings.strategy, settings.group_size, ranked_by
        )
        if all(map(_is_lasting, analyses)):
            slot = f"verdicts {self._store.key} {snapshot.sequence.name}"
            self._cache.put([Entry(snapshot.key, slot, json.dumps([own.to_row() for own in verdicts]).encode())])
        is_external = ranked_by is not None
        return Comparison(
            snapshot.sequence, analyses, distances if ranked_by is None else ranked_by, verdicts, is_external
        )

    def _matrix(self, snapshot: SequenceSnapshot) -> tuple[list[Analysis], Floats]:
        """After an edit, only that frame's row and column are computed again."""
        method, matcher, name = snapshot.method, snapshot.matcher, snapshot.sequence.name
        sources: list[object] = [(own.picture, own.annotation, method.name, matcher.name) for own in snapshot.frames]
        with self._recent_lock:
            old_sources, analyses, distances = self._recent.pop(name, ([], [], np.empty(0)))
        if len(old_sources) != len(sources) or set(old_sources).isdisjoint(sources):
            analyses = [self.analysis(own, method, matcher) for own in snapshot.frames]
            distances = distance_matrix([found.template for found in analyses])
        elif stale := [i for i, found in enumerate(analyses) if sources[i] != old_sources[i] or not _is_lasting(found)]:
            analyses, distances = list(analyses), distances.copy()
            for index in stale:
                analyses[index] = self.analysis(snapshot.frames[index], method, matcher)
            templates = [found.template for found in analyses]
            distances[stale] = distances_between([templates[index] for index in stale], templates)
            distances[:, stale] = distances[stale].T
            np.fill_diagonal(distances, 0)
        with self._recent_lock:
            self._recent[name] = sources, analyses, distances
            # The sequence being edited must outlast a background pass over thousands of others.
            if len(self._recent) > _RECENT_SEQUENCES:
                del self._recent[min(list(self._recent)[:-2], key=lambda other: len(self._recent[other][0]))]
        return analyses, distances


def _has_own_code_failed(found: Analysis) -> bool:
    """It is tried again each time, as it may have failed only for a moment."""
    return any(finding.problem in (Problem.SEGMENTER_FAILED, Problem.MATCHER_FAILED) for finding in found.findings)


def _is_lasting(found: Analysis) -> bool:
    return found.is_readable and _DAMAGED not in found.findings and not _has_own_code_failed(found)


def _candidate(snapshot: FrameSnapshot, found: Analysis, external: ExternalScores) -> Candidate:
    frame, state = snapshot.frame, snapshot.state
    accepted = state.review == "accepted" and _DAMAGED not in found.findings
    return Candidate(
        frame.image.rpartition("/")[2],
        found,
        external.quality_of(frame.image, found.quality),
        accepted=accepted,
        vouched_for=accepted and not state.unseen,
        rejected=state.review == "rejected",
        pinned=state.pinned,
        changed=snapshot.has_changed,
        is_still=frame.page is None,
    )


def _hashed(text: str) -> str:
    return hashlib.sha1(text.encode(errors="replace"), usedforsecurity=False).hexdigest()


def _stamp(matcher: Matcher) -> str:
    return f"{matcher.name} {matcher.version}"


def _groups_key(frames: Iterable[Frame], settings: Settings) -> str:
    """People's edits and moves are no part of it, so groups stay as they are while someone works on them."""
    parts = [f"groups {grouping.VERSION} {settings.matcher} {settings.pattern} {json.dumps(settings.manifest)}"]
    parts += [f"{frame.image} {frame.stamp}" for frame in frames]
    return _hashed("\n".join(parts))


def _proposal_key(job: Job) -> str:
    return _hashed(
        f"proposal {pictures.VERSION} {proposing.VERSION} {analysis.VERSION} {job.picture} {job.method.name}"
    )


def _later_keys(job: Job, annotation: Annotation) -> tuple[str, str]:
    """Of the measures and of the template. Neither depends on who made the annotation."""
    source = f"{pictures.VERSION} {job.picture} {annotation.shape_id}"
    return _hashed(f"measures {quality.VERSION} {source}"), _hashed(
        f"template {analysis.VERSION} {_stamp(job.matcher)} {source}"
    )


def _entries(job: Job, found: Analysis) -> list[Entry]:
    entries = []
    has_proposal = all(finding.problem != Problem.SEGMENTER_FAILED for finding in found.findings)
    if job.known.proposal is None and has_proposal:
        entries.append(Entry(_proposal_key(job), f"proposal {job.picture}", _proposal_bytes(found)))
    if found.measures:
        is_proposed = found.annotation.shape_id == found.proposal.annotation.shape_id
        owner = job.picture if is_proposed else f"{job.picture} {job.frame.image}"
        measures_key, template_key = _later_keys(job, found.annotation)
        entries.append(Entry(measures_key, f"measures {owner}", json.dumps(astuple(found.measures)).encode()))
        if not _has_own_code_failed(found):
            template = found.sketch + found.template.to_bytes() if found.template else b""
            entries.append(Entry(template_key, f"template {job.matcher.name} {owner}", template))
    return entries


def _proposal_bytes(found: Analysis) -> bytes:
    proposal = found.proposal
    numbers = json.dumps([found.pixel_hash, proposal.expected_error, [problem.name for problem in proposal.problems]])
    return f"{numbers}\n{proposal.annotation.to_json()}\n".encode() + found.miniature + proposal.annotation.blob


def _proposal_of(stored: bytes) -> tuple[Proposal, str, bytes]:
    numbers, description, rest = stored.split(b"\n", 2)
    miniature, painted = rest[:MINIATURE_BYTES], rest[MINIATURE_BYTES:]
    pixel_hash, expected_error, problems = json.loads(numbers)
    annotation = Annotation.from_json(description.decode(), painted, check_pixels=False)
    return Proposal(annotation, expected_error, tuple(Problem[name] for name in problems)), pixel_hash, miniature
