"""The data sheet of a published ground truth, as Markdown."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version

from iris_core.model.annotation import Annotation
from iris_core.model.labels import OCCLUDERS, label_name
from iris_core.project.database import FORMAT_VERSION
from iris_core.project.state import FrameState
from iris_core.workflows.teamwork.agreement import TeamReport

_ORIGINS = {
    "hand": "Drawn or corrected by a person",
    "import": "Imported",
    "copy": "Copied from another frame",
    "model": "Model-labelled, and accepted unchanged",
}
_FILES = (
    ("`masks/`", "255 = visible iris"),
    ("`classes/`", "0 outside, 1 iris, 2 lid, 3 lash, 4 glint, 5 other"),
    ("`frames.csv`", "Each image's boundaries, author and origins"),
    ("`images.sha256`", "Checksums of the images, which are not included"),
    ("`SHA256SUMS`", "Checksums of the files here"),
)


@dataclass
class Tally:
    """Frames, counted in several ways. `reviews` covers the whole collection, and the rest what is published."""

    reviews: Counter[str]
    eyes: Counter[str] = field(default_factory=Counter)
    classes: Counter[str] = field(default_factory=Counter)
    tags: Counter[str] = field(default_factory=Counter)
    authors: Counter[str] = field(default_factory=Counter)
    masks: Counter[str] = field(default_factory=Counter)
    boundaries: Counter[str] = field(default_factory=Counter)
    models: Counter[str] = field(default_factory=Counter)
    blind: int = 0
    unseen: int = 0

    def add(self, eye: str, state: FrameState, annotation: Annotation) -> None:
        flags = annotation.flags()[annotation.ring_mask()]
        self.classes.update(label_name(label) for label in OCCLUDERS if (flags & int(label)).any())
        self.classes.update(layer.name for layer in annotation.layers)
        self.tags.update(state.tags)
        self.eyes[eye] += 1
        self.authors[state.author] += 1
        self.masks[annotation.mask_origin] += 1
        self.boundaries[annotation.ring_origin] += 1
        self.models[annotation.model or "none"] += 1
        self.blind += state.blind
        self.unseen += state.unseen


def datasheet(tally: Tally, team: TeamReport) -> str:
    counts = [
        ("Masks", tally.eyes.total()),
        ("Eyes", len(tally.eyes)),
        ("Marked with the proposal hidden", tally.blind),
        ("Accepted by an import, without a look", tally.unseen),
        *((f"Left out as {review}", count) for review, count in sorted(tally.reviews.items()) if review != "accepted"),
    ]
    origins = [(words, tally.masks[origin], tally.boundaries[origin]) for origin, words in _ORIGINS.items()]
    header = ("First", "Second", "Marking", "Class", "Frames", "IoU", "Dice", "Boundary distance, px", "Cohen's κ")
    agreement = (
        "Means over the frames that both people accepted independently, before any dispute was settled. Unless the "
        "marking was blind, both started from the same proposal, which raises their agreement. κ counts the pixels of "
        f"the two rings.\n\n{_table(header, team.agreement)}"
    )
    sections = {
        "Counts": _table(("What", "Count"), counts),
        "Classes": _table(("Class", "Frames that have it"), tally.classes.items()),
        "Tags": _table(("Tag", "Frames"), sorted(tally.tags.items())) if tally.tags else "None.",
        "Authors": _table(("Accepted by", "Frames"), sorted(tally.authors.items())),
        "Origins": _table(("Origin", "Masks", "Boundaries"), origins),
        "Agreement": agreement if team.agreement else "No frame was marked twice.",
        "Versions": f"Iris GUI {version('iris-gui')}, project format {FORMAT_VERSION}.\n\n"
        + _table(("Model that proposed", "Frames"), sorted(tally.models.items())),
        "Files": "| File | Holds |\n|---|---|\n" + "\n".join(f"| {name} | {holds} |" for name, holds in _FILES),
        "Use": "With the images in `FOLDER`, and this set in `SET`:\n\n"
        "```sh\niris-batch check FOLDER SET\niris-batch import FOLDER SET\n```",
    }
    return "# Iris ground truth\n" + "".join(f"\n## {title}\n\n{text}\n" for title, text in sections.items())


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_cell(value) for value in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: object) -> str:
    """People's text stays text."""
    if isinstance(value, str):
        return re.sub(r"([\\`*_\[\]<>|&!~$:@#])", r"\\\1", " ".join(value.split()))
    return "" if value is None else f"{value:,}"
