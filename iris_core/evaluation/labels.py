"""Error rates are only as true as the labels, so the report says first what speaks against those."""

from collections import Counter

import numpy as np

from iris_core.choice.audit import Kind
from iris_core.choice.eyes import Blocks
from iris_core.dataset.frames import Sequence
from iris_core.dataset.layouts import is_by_iris, is_unwrap
from iris_core.evaluation.report import Report
from iris_core.evaluation.strategies import Experiment
from iris_core.methods.matching.distance import Gallery, upper_blocks
from iris_core.methods.matching.matchers import MATCHERS
from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.wording import counted
from iris_core.workflows.auditing import Filing, findings_in, tally

_ROWS = 64
_HARD_FRAMES = 0.005  # up to this share, frames that match nothing may be the matcher's failures and not the labels'


def labelled_sequences(collection: Collection) -> list[Sequence]:
    """The matcher would find no error in groups that it made itself."""
    return [own for own in collection.sequences if not is_by_iris(own.eye) and not is_unwrap(own.frames[0])]


def unlabelled_warnings(collection: Collection) -> list[str]:
    images = sum(len(sequence.frames) for sequence in collection.sequences if is_by_iris(sequence.eye))
    if not images:
        return []
    return [
        f"The irises contradict the names and folders of {counted(images, 'image')}, so those are grouped by iris, and "
        "no recognition rate counts them. Label them with a pattern or a manifest."
    ]


def add_contradictions(
    report: Report,
    collection: Collection,
    sequences: list[Sequence],
    experiment: Experiment,
    threads: int,
    progress: Progress,
) -> None:
    filing = Filing.of(collection, sequences, progress)
    is_ours = collection.matcher.name in MATCHERS and not collection.settings.distances_file
    blocks = _blocks_of(experiment) if is_ours else upper_blocks(Gallery.of(filing.templates), threads, progress)
    findings = [finding for finding in findings_in(collection, filing, blocks) if finding.kind != Kind.DUPLICATE]
    if sum(not finding.other for finding in findings) <= _HARD_FRAMES * len(filing.frames):
        findings = [finding for finding in findings if finding.other]
    report.figures["contradictions"] = dict(Counter(finding.kind.value for finding in findings))
    if findings:
        report.warnings.append(
            f"The irises contradict the labels ({tally(findings)}). The error rates take the labels as they are, and "
            "may be far too high. Audit lists the images."
        )


def _blocks_of(experiment: Experiment) -> Blocks:
    kept, trials = experiment.everything, experiment.trials
    for start in range(0, len(kept), _ROWS):
        block = trials.distance(trials.levels[kept[start : start + _ROWS]].take(kept[start:], 1))
        block[np.tril_indices(len(block))] = np.nan
        yield start, block
