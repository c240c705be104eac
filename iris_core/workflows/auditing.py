"""Checks a collection's labels against its irises, and turns each finding into a correction."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from iris_core.choice.audit import Fault, FiledFrame, Kind, find_faults
from iris_core.choice.copies import is_film
from iris_core.choice.eyes import Blocks
from iris_core.choice.screening import STRANGERS
from iris_core.choice.verdicts import Verdict
from iris_core.dataset.frames import Frame, Sequence
from iris_core.errors import UserError
from iris_core.formats.drafts import write_whole
from iris_core.formats.tables import table_bytes
from iris_core.methods.analysis import Analysis
from iris_core.methods.matching.distance import Gallery, distance, upper_blocks
from iris_core.methods.matching.matcher import Template
from iris_core.model.problems import Problem
from iris_core.pool import worker_count
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.workflows.batch import analyse_all

COLUMNS = ("kind", "image", "other", "distance")
_DISMISSED = "dismissed findings"
_HARMLESS = STRANGERS | {Problem.DUPLICATE, Problem.NEAR_DUPLICATE}  # they say nothing against a picture's iris
# Every training picture of this quality matches its own eye, and none has a wider edge, in % of the iris's radius.
_FAIR_QUALITY, _FAIR_EDGE = 40, 7


@dataclass(frozen=True)
class AuditFinding:
    kind: Kind
    image: str
    other: str  # empty for a misfiled frame that matches nothing
    distance: float | None  # between the two, if both have a template
    side: tuple[str, ...]  # the images that `image` stands for
    other_side: tuple[str, ...]  # those that `other` stands for; without one, the eye that `image` is filed with

    @property
    def counterpart(self) -> str:
        """The image to look at beside `image`."""
        return self.other or self.other_side[0]


@dataclass(frozen=True)
class Filing:
    """The frames of some sequences, eye after eye and without the rejected ones, as the audit needs them."""

    frames: list[Frame]
    filed: list[FiledFrame]
    templates: list[Template | None]  # their yardsticks

    @staticmethod
    def of(collection: Collection, sequences: list[Sequence], progress: Progress) -> "Filing":
        filing = Filing([], [], [])
        numbers: dict[str, int] = {}
        for sequence in reporting(sequences, "Reading", progress):
            eye = numbers.setdefault(sequence.eye, len(numbers))
            analyses = [collection.analysis(frame) for frame in sequence.frames]
            has_film = is_film([own.miniature for own in analyses if own.template])
            for frame, found, verdict in zip(sequence.frames, analyses, collection.verdicts(sequence), strict=True):
                if collection.review(frame) == "rejected":
                    continue
                filed = FiledFrame(
                    eye,
                    found.pixel_hash,
                    found.miniature,
                    is_enrolled=found.template is not None,
                    is_sound=_is_sound(found, verdict),
                    is_in_film=has_film or frame.page is not None,
                    is_in_video=frame.kind == "video",
                )
                filing.frames.append(frame)
                filing.templates.append(found.template.yardstick if found.template else None)
                filing.filed.append(filed)
        return filing


def _is_sound(found: Analysis, verdict: Verdict) -> bool:
    """Blink and blur are judged against the sequence, so a fair picture of another eye may be flagged with them."""
    problems = {finding.problem for finding in verdict.findings} - _HARMLESS
    if found.measures and found.quality >= _FAIR_QUALITY and found.measures.edge_width <= _FAIR_EDGE:
        problems -= {Problem.BLINK, Problem.BLURRED}
    return not problems


def audit(collection: Collection, *, workers: int | None = None, progress: Progress = silently) -> list[AuditFinding]:
    """Misfiled frames, sequences that are one eye or two, and copies. It compares every image with every other.

    Rejected frames take no part, and findings that a person has dismissed are left out.
    """
    collection.verify(progress)
    analyse_all(collection, workers=workers, progress=progress)
    filing = Filing.of(collection, collection.sequences, progress)
    return findings_in(collection, filing, upper_blocks(Gallery.of(filing.templates), worker_count(workers), progress))


def findings_in(collection: Collection, filing: Filing, blocks: Blocks) -> list[AuditFinding]:
    """As `audit`, from the distances among `filing`'s frames."""

    def named(fault: Fault) -> AuditFinding:
        first, second = filing.templates[fault.frame], None if fault.other is None else filing.templates[fault.other]
        return AuditFinding(
            fault.kind,
            filing.frames[fault.frame].image,
            "" if fault.other is None else filing.frames[fault.other].image,
            distance(first, second) if first and second else None,
            tuple(filing.frames[index].image for index in fault.side),
            tuple(filing.frames[index].image for index in fault.other_side),
        )

    findings = map(named, find_faults(filing.filed, blocks, collection.matcher.thresholds))
    return [finding for finding in findings if not is_dismissed(collection, finding)]


def is_dismissed(collection: Collection, finding: AuditFinding) -> bool:
    """An edit may change which frames stand for two sides, so any frame of each side will do."""
    dismissals = collection.recall(_DISMISSED, {}).get(finding.kind)
    if not dismissals:
        return False
    pictures, others = (set(_pictures(collection, side)) for side in (finding.side, finding.other_side))
    if finding.kind in (Kind.MISFILED, Kind.DUPLICATE):
        return any(first in pictures for first, _ in dismissals)
    return any(pictures.intersection(pair) and others.intersection(pair) for pair in dismissals)


def _pictures(collection: Collection, images: Iterable[str]) -> list[str]:
    return [collection.picture_id(collection.frames[image]) for image in images if image in collection.frames]


def set_dismissed(collection: Collection, finding: AuditFinding, *, dismissed: bool) -> None:
    """Remember, by the pictures' content, that the finding is no fault; or forget that again."""
    collection.store.require_writable()
    dismissals, pair = collection.recall(_DISMISSED, {}), _pictures(collection, (finding.image, finding.counterpart))
    pairs = [own for own in dismissals.get(finding.kind, []) if own != pair]
    if dismissed and len(pair) == 2:
        pairs.append(pair)
    collection.store.set(_DISMISSED, dismissals | {finding.kind.value: pairs})


def check_table_target(path: Path) -> None:
    """Only an earlier table of findings may be replaced."""
    if path.suffix.lower() != ".csv":
        raise UserError(f"{path} must end in .csv.")
    header = table_bytes(COLUMNS, [])
    try:
        if path.exists() and path.stat().st_size:
            with path.open("rb") as file:
                if file.read(len(header)) != header:
                    raise UserError(f"{path} was not written by an audit, so it is left as it is. Choose another name.")
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error


def write_findings(findings: list[AuditFinding], out: str | PathLike[str]) -> None:
    """As CSV, with one row for each finding."""
    path = Path(out)
    check_table_target(path)
    rows = [
        (own.kind.value, own.image, own.other, "" if own.distance is None else round(own.distance, 4))
        for own in findings
    ]
    write_whole(path, table_bytes(COLUMNS, rows))


def tally(findings: list[AuditFinding]) -> str:
    """Such as "2 misfiled, 1 duplicate"."""
    return ", ".join(f"{number:,} {kind}" for kind, number in Counter(own.kind for own in findings).items())
