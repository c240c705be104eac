"""Where the review of a collection stands: summaries of its sequences, to filter, sort and steer by."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, replace

from iris_core.choice.verdicts import Verdict
from iris_core.dataset.frames import Frame, Sequence
from iris_core.project.collection import Collection
from iris_core.turns import in_turns


@dataclass(frozen=True, slots=True)
class Summary:
    frames: int
    accepted: int
    rejected: int
    disputed: int
    doubt: float | None  # the highest among unreviewed frames; None until the sequence is analysed
    quality: float | None  # of the chosen frame
    problems: int | None

    @property
    def reviewed(self) -> int:
        return self.accepted + self.rejected


FILTERS: dict[str, Callable[[Summary], bool]] = {
    "All sequences": lambda summary: True,
    "Not fully reviewed": lambda summary: summary.reviewed < summary.frames,
    "Fully reviewed": lambda summary: summary.reviewed == summary.frames,
    "With a rejected frame": lambda summary: summary.rejected > 0,
    "Doubt above 50%": lambda summary: (summary.doubt or 0) > 0.5,
    "Quality below 50": lambda summary: summary.problems is not None and (summary.quality or 0) < 50,
    "With a problem": lambda summary: bool(summary.problems),
}
ORDERS: dict[str, Callable[[Summary], float]] = {
    "name": lambda summary: 0,
    "reviewed": lambda summary: summary.reviewed / summary.frames,
    "doubt": lambda summary: summary.doubt or 0,
    "quality": lambda summary: summary.quality or 0,
    "problems": lambda summary: summary.problems or 0,
}


class Overview:
    """Holds what has been judged so far, and starts no analysis itself."""

    def __init__(self, collection: Collection, earlier: "Overview | None" = None) -> None:
        """What `earlier` knows of the sequences that are still the same is taken over."""
        self.collection = collection
        self.sequences = collection.sequences
        self.numbers = dict(zip(self.sequences, range(len(self.sequences)), strict=True))
        known = earlier._summaries if earlier else {}
        new = [sequence for sequence in self.sequences if sequence not in known]
        shares_any = len(new) < len(self.sequences)
        self.sequence_of: dict[str, Sequence] = dict(earlier.sequence_of) if earlier and shares_any else {}
        self.sequence_of |= {frame.image: sequence for sequence in new for frame in sequence.frames}
        self.verdicts: dict[Sequence, list[Verdict]] = dict(earlier.verdicts) if earlier else {}
        for gone in self.verdicts.keys() - self.numbers.keys():
            del self.verdicts[gone]
        self._summaries: dict[Sequence, Summary] = {
            sequence: known.get(sequence) or self._summarised(sequence) for sequence in in_turns(self.sequences)
        }
        self.reviewed = sum(summary.accepted + summary.rejected for summary in self._summaries.values())

    def forget_verdicts(self) -> None:
        for sequence in self.verdicts:
            summary = self._summaries[sequence]
            self._summaries[sequence] = replace(summary, doubt=None, quality=None, problems=None)
        self.verdicts = {}

    def summary(self, sequence: Sequence) -> Summary:
        return self._summaries[sequence]

    def update(self, sequence: Sequence, verdicts: list[Verdict] | None) -> None:
        """None forgets the sequence's verdicts."""
        self.verdicts.pop(sequence, None)
        if verdicts:
            self.verdicts[sequence] = verdicts
        self.reviewed -= self._summaries[sequence].reviewed
        self._summaries[sequence] = self._summarised(sequence)
        self.reviewed += self._summaries[sequence].reviewed

    def _summarised(self, sequence: Sequence) -> Summary:
        collection = self.collection
        reviews = [collection.review(frame) for frame in sequence.frames]
        counts = len(reviews), reviews.count("accepted"), reviews.count("rejected"), reviews.count("disputed")
        if not (verdicts := self.verdicts.get(sequence)):
            return Summary(*counts, None, None, None)
        return Summary(
            *counts,
            doubt=max(
                (v.doubt for v, frame in zip(verdicts, sequence.frames, strict=True) if self._awaits_a_look(frame)),
                default=0,
            ),
            quality=next((verdict.quality for verdict in verdicts if verdict.chosen), None),
            problems=sum(bool(verdict.findings) for verdict in verdicts),
        )

    def _awaits_a_look(self, frame: Frame) -> bool:
        return self.collection.state(frame).awaits_a_look or self.collection.review(frame) == "proposed"

    def listing(self, filter_name: str, order: str, *, descending: bool) -> list[Sequence]:
        admits, key = FILTERS[filter_name], ORDERS[order]
        found = [own for own, summary in self._summaries.items() if admits(summary)]
        found.sort(key=lambda sequence: key(self._summaries[sequence]))
        return found[::-1] if descending else found

    def chosen(self, sequence: Sequence) -> list[int]:
        return [index for index, verdict in enumerate(self.verdicts.get(sequence, ())) if verdict.chosen]

    def most_doubtful(self, sequences: Iterable[Sequence], passed: Container[str]) -> Frame | None:
        """The unreviewed frame with the highest doubt, other than those `passed` over."""
        best, highest = None, -1.0
        judged = [(self._summaries[own].doubt or 0, own) for own in sequences if own in self.verdicts]
        for doubt, sequence in sorted(judged, key=lambda pair: -pair[0]):
            if doubt <= highest:
                break
            for frame, verdict in zip(sequence.frames, self.verdicts[sequence], strict=True):
                if verdict.doubt > highest and frame.image not in passed and self._awaits_a_look(frame):
                    best, highest = frame, verdict.doubt
        return best

    def count(self, scope: str, sequences: list[Sequence]) -> tuple[int, int] | None:
        """How many frames an export would hold, and how many of them are accepted. None until that is known."""
        if scope == "chosen":
            if not all(sequence in self.verdicts for sequence in sequences):
                return None
            reviews = [self.collection.review(own.frames[index]) for own in sequences for index in self.chosen(own)]
            return len(reviews), reviews.count("accepted")
        accepted = sum(self._summaries[sequence].accepted for sequence in sequences)
        return accepted if scope == "accepted" else sum(len(sequence.frames) for sequence in sequences), accepted
