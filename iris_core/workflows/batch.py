"""Analyses a whole collection on all cores."""

from collections.abc import Callable, Iterator

from iris_core.arrays import Floats
from iris_core.choice.verdicts import Verdict
from iris_core.dataset.frames import Sequence
from iris_core.errors import UserError
from iris_core.methods.analysis import Analysis, Job, run_together
from iris_core.methods.matching.distance import distance_matrix
from iris_core.pool import in_batches, in_parallel, worker_count
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.workflows.grouping import eyes_by_iris

MAX_MATRIX = 15_000  # images in one distance matrix: 0.9 GB


def analyse_all(
    collection: Collection,
    *,
    workers: int | None = None,
    progress: Progress = silently,
    focus: Callable[[], int] = lambda: 0,
    judged: Callable[[Sequence, list[Verdict]], None] = lambda sequence, verdicts: None,
) -> None:
    """Fill the cache, and group by iris where that is needed. A stopped run goes on where it was.

    Work starts from sequence number `focus()`, which may change meanwhile. `judged` hears of each finished sequence.
    """
    _judge_all(collection, workers, progress, focus, judged)
    eyes = eyes_by_iris(collection, workers=workers, progress=progress)
    differs = collection.settings.by_iris and eyes != collection.eyes_by_iris
    collection.has_groups_waiting = differs and collection.keeps_groups
    if differs and not collection.keeps_groups:
        collection.group_by_iris(eyes)
        _judge_all(collection, workers, progress, focus, judged)


def _judge_all(
    collection: Collection,
    workers: int | None,
    progress: Progress,
    focus: Callable[[], int],
    judged: Callable[[Sequence, list[Verdict]], None],
) -> None:
    sequences = collection.sequences
    total = len(collection.frames)
    waiting: dict[int, Sequence] = {}
    for number, sequence in enumerate(sequences):
        progress("Analysing", 0, total)
        if verdicts := collection.cached_verdicts(sequence):
            judged(sequence, verdicts)
        else:
            waiting[number] = sequence
    left = sum(len(sequence.frames) for sequence in waiting.values())
    # By sequence number: how many frames are not yet analysed, and those not yet handed out.
    unfinished = {number: len(sequence.frames) for number, sequence in waiting.items()}
    queues = {number: iter(sequence.frames) for number, sequence in waiting.items()}

    def finish(number: int) -> None:
        nonlocal left
        left -= 1
        unfinished[number] -= 1
        if not unfinished[number]:
            judged(sequences[number], collection.verdicts(sequences[number]))
        progress("Analysing", total - left, total)

    def jobs() -> Iterator[tuple[int, Job]]:
        number = wanted = -1
        while queues:
            if focus() != wanted:
                number = wanted = focus()
            while number not in queues:
                number = (number + 1) % len(sequences)
            if (frame := next(queues[number], None)) is None:
                del queues[number]
                continue
            job = collection.results.job(collection.snapshot(frame), collection.method, collection.matcher)
            if job.result_in_hand():
                finish(number)
            else:
                yield number, job

    progress("Analysing", total - left, total)
    for results in in_parallel(_run, in_batches(jobs(), 8), worker_count(workers, left)):
        collection.results.remember([(job, found) for _, job, found in results])
        for number, _, _ in results:
            finish(number)


def _run(jobs: list[tuple[int, Job]]) -> list[tuple[int, Job, Analysis]]:
    analyses = run_together(job for _, job in jobs)
    return [(number, job, found) for (number, job), found in zip(jobs, analyses, strict=True)]


def all_distances(
    collection: Collection, *, workers: int | None = None, progress: Progress = silently
) -> tuple[list[str], Floats]:
    """Image names and their symmetric matrix: 0 on the diagonal, NaN where a template is missing."""
    if len(collection.frames) > MAX_MATRIX:
        raise UserError(
            f"{len(collection.frames):,} images are more than the {MAX_MATRIX:,} that one matrix may hold. "
            "For one matrix a sequence, use: iris-batch export FOLDER OUT --write matrices"
        )
    collection.verify(progress)
    analyse_all(collection, workers=workers, progress=progress)
    templates = [
        collection.analysis(frame).template for frame in reporting(collection.frames.values(), "Reading", progress)
    ]
    return list(collection.frames), distance_matrix(templates, worker_count(workers), progress)
