"""Everything that follows from one picture alone, in stages: its proposal, its measures and its template."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from iris_core.arrays import Bytes
from iris_core.dataset.content import read_unchanged
from iris_core.dataset.frames import Frame
from iris_core.dataset.pictures import Picture
from iris_core.errors import UserError
from iris_core.methods.matching.matcher import EncodingError, Iris, Matcher, Template
from iris_core.methods.matching.matchers import DEFAULT_MATCHER, matcher_named
from iris_core.methods.miniature import miniature_of
from iris_core.methods.quality import Measures, measure
from iris_core.methods.segmentation.inputs import grey_of
from iris_core.methods.segmentation.proposal import NETWORK, Method, Proposal
from iris_core.methods.segmentation.segmenters import SegmenterError, proposal_by
from iris_core.methods.sketch import sketch_of
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import size_of, unwrap, unwrap_flags
from iris_core.model.labels import ANY_OCCLUDER, Label
from iris_core.model.mask_scores import iou
from iris_core.model.problems import Finding, Problem, describe

VERSION = 2  # raise it when an unwrap, a sketch or a miniature would come out differently
_MOST_BYTES_HELD = 4_000_000  # a larger picture does not wait for the rest of its batch


class Stages(NamedTuple):
    """The results that are in hand. Those that are None are computed."""

    proposal: Proposal | None = None
    pixel_hash: str = ""
    miniature: bytes = b""
    measures: Measures | None = None
    templates: tuple[Template, ...] | None = None  # one, or none where all of the iris is masked
    sketch: bytes = b""  # it comes with the template


@dataclass(frozen=True)
class Analysis:
    annotation: Annotation  # a person's, where there is one, else the proposal's
    proposal: Proposal
    template: Template | None = None
    measures: Measures | None = None
    pixel_hash: str = ""  # empty for an unreadable file
    findings: tuple[Finding, ...] = ()  # where there is no template, the first says why
    miniature: bytes = b""  # of the whole picture, to find copies by
    sketch: bytes = b""  # of the iris, for the sequence to check the mask by
    draw: Callable[[], bytes] | None = field(default=None, compare=False)  # the picture with its marks, as PNG

    def __repr__(self) -> str:
        return f"<Analysis: quality {self.quality:.0f}, {describe(self.findings) or 'no problem'}>"

    def _repr_png_(self) -> bytes | None:
        """How a notebook shows it."""
        return self.draw() if self.draw else None

    @property
    def quality(self) -> float:
        """From 0 to 100."""
        return self.measures.overall if self.measures else 0.0

    @property
    def failure(self) -> str:
        """Why there is no template, in words."""
        return "" if self.template else describe(self.findings[:1])

    @property
    def is_readable(self) -> bool:
        return bool(self.pixel_hash)

    @cached_property
    def departure(self) -> float:
        """1 less the IoU with the proposal. Many masks mark lids alone, so the proposal's lashes may be left out."""
        if self.annotation.shape_id == self.proposal.annotation.shape_id:
            return 0.0
        mask = self.annotation.iris_mask()
        proposed = [self.proposal.annotation.iris_mask(occluders) for occluders in (ANY_OCCLUDER, Label.LID)]
        return 1 - max(iou(mask, other) for other in proposed)


def analyse(
    pixels: Bytes,
    annotation: Annotation | None = None,
    method: Method = NETWORK,
    *,
    matcher: Matcher | str = DEFAULT_MATCHER,
    known: Stages | None = None,
) -> Analysis:
    """Analyse a picture under `annotation`, or under a fresh proposal.

    `pixels` are 8-bit grey, (height, width), or RGB, (height, width, 3). `matcher` makes the template.
    """
    return _begun(pixels, annotation, method, matcher, known or Stages())()


def _begun(
    pixels: Bytes, annotation: Annotation | None, method: Method, matcher: Matcher | str, stages: Stages
) -> Callable[[], Analysis]:
    """Make the proposal, and return the rest of the work."""
    if pixels.shape[2:] not in ((), (3,)) or pixels.ndim < 2 or pixels.dtype != np.uint8 or not pixels.size:
        raise UserError("A picture must be a two-dimensional array of 8-bit grey levels, or of red, green and blue.")
    matcher = matcher_named(matcher) if isinstance(matcher, str) else matcher
    try:
        proposal = stages.proposal or proposal_by(method, np.ascontiguousarray(pixels))
    except SegmenterError as error:
        nothing = Proposal(Annotation(size_of(pixels), model=method.name))
        found = _analysed(pixels, annotation, nothing, matcher, stages)
        others = (finding for finding in found.findings if finding.problem != Problem.NO_IRIS)
        return partial(replace, found, findings=(Finding(Problem.SEGMENTER_FAILED, str(error)), *others))
    return partial(_analysed, pixels, annotation, proposal, matcher, stages)


def _analysed(
    pixels: Bytes, annotation: Annotation | None, proposal: Proposal, matcher: Matcher, stages: Stages
) -> Analysis:
    grey = grey_of(pixels)
    pixel_hash = stages.pixel_hash or hashlib.sha1(grey.data, usedforsecurity=False).hexdigest()
    if annotation is None or annotation.size != size_of(grey):
        annotation = proposal.annotation
    miniature = stages.miniature or miniature_of(grey)
    measures, templates, sketch = stages.measures, stages.templates, stages.sketch
    if (ring := annotation.ring) and ring.is_valid:
        flags = annotation.flags()
        measures = measures or measure(grey, flags, ring)
        if templates is None:
            clear = unwrap_flags(flags, ring, outside=Label.OTHER) & int(ANY_OCCLUDER) == 0
            templates = ()
            if clear.any():
                iris = Iris(grey, ring, unwrap(grey, ring), clear)
                try:
                    templates, sketch = (Template(matcher, matcher.encode(iris)),), sketch_of(iris.strip, clear)
                except EncodingError as error:
                    failure = Finding(Problem.MATCHER_FAILED, str(error))
                    return Analysis(annotation, proposal, None, measures, pixel_hash, (failure,), miniature)
    return _analysis_of(annotation, proposal, Stages(proposal, pixel_hash, miniature, measures, templates, sketch))


def _analysis_of(annotation: Annotation, proposal: Proposal, stages: Stages) -> Analysis:
    ring = annotation.ring
    if ring is None or not ring.is_valid:
        failure = Finding(Problem.PUPIL_OUTSIDE if ring else Problem.NO_IRIS)
        return Analysis(
            annotation, proposal, pixel_hash=stages.pixel_hash, findings=(failure,), miniature=stages.miniature
        )
    problems = [] if stages.templates else [Problem.ALL_MASKED]
    problems += [own for own in proposal.problems if own != Problem.PUPIL_GUESSED or annotation.ring_origin == "model"]
    template = stages.templates[0] if stages.templates else None
    findings = tuple(map(Finding, problems))
    return Analysis(
        annotation, proposal, template, stages.measures, stages.pixel_hash, findings, stages.miniature, stages.sketch
    )


def unreadable(cause: str) -> Analysis:
    nothing = Annotation((0, 0))
    return Analysis(nothing, Proposal(nothing), findings=(Finding(Problem.UNREADABLE, cause),))


class Job(NamedTuple):
    """What a worker process needs to analyse one frame."""

    folder: Path
    frame: Frame
    picture: str  # the id of the picture that the file must still hold
    annotation: Annotation | None
    method: Method
    matcher: Matcher
    known: Stages

    def result_in_hand(self) -> Analysis | None:
        """The analysis, if it needs no look at the picture."""
        proposal = self.known.proposal
        if proposal is None or (self.annotation and self.annotation.size != proposal.annotation.size):
            return None
        annotation = self.annotation or proposal.annotation
        has_iris = annotation.ring and annotation.ring.is_valid
        if has_iris and (self.known.measures is None or self.known.templates is None):
            return None
        return _analysis_of(annotation, proposal, self.known)

    def begun(self, read: Callable[[Path, Frame, str], Picture] = read_unchanged) -> Callable[[], Analysis]:
        """Read the picture and make its proposal, and return the rest of the work."""
        try:
            pixels = read(self.folder, self.frame, self.picture).pixels
        except UserError as error:
            return partial(unreadable, str(error))
        finish = _begun(pixels, self.annotation, self.method, self.matcher, self.known)
        if pixels.nbytes <= _MOST_BYTES_HELD:
            return finish
        found = finish()
        return lambda: found


def run_together(jobs: Iterable[Job]) -> list[Analysis]:
    """All proposals come first. That saves a twentieth, as each half's code stays in the processor's cache."""
    return [finish() for finish in [job.begun() for job in jobs]]
