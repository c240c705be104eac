"""Groups frames by their irises, where names say nothing or the irises contradict them."""

from iris_core.choice.eyes import eyes_of, pair_count
from iris_core.choice.grouping import Tally, contradicted
from iris_core.dataset.frames import Frame
from iris_core.dataset.layouts import BY_IRIS, NOTHING, claims_of, eyes_by_pattern, group_frames, is_by_iris
from iris_core.methods.matching.distance import Gallery, upper_blocks, yardsticks
from iris_core.pool import worker_count
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.wording import counted

_FALSE_LINKS = 0.02  # expected in a whole collection. One would join two eyes, and nothing would say so.


def eyes_by_iris(
    collection: Collection, *, workers: int | None = None, progress: Progress = silently
) -> dict[str, str]:
    """An eye for each image that needs one. The collection should be analysed, and is left as it is.

    The answer is cached, and stands until the files, the matcher, the pattern or the manifest change.
    """
    frames, settings = list(collection.frames.values()), collection.settings
    if not settings.by_iris:
        return {}
    eyes = collection.results.cached_groups(frames, settings)
    if eyes is None:
        loose = _loose_frames(collection, progress)
        gallery = Gallery.of(
            yardsticks(collection.analysis(own).template for own in reporting(loose, "Reading", progress))
        )
        limit = collection.matcher.thresholds.among(pair_count(len(loose)), _FALSE_LINKS)
        firsts = eyes_of(len(loose), upper_blocks(gallery, worker_count(workers), progress), limit)
        eyes = {frame.image: loose[first].image + BY_IRIS for frame, first in zip(loose, firsts, strict=True)}
        if collection.settings is settings:
            collection.results.remember_groups(frames, settings, eyes)
    return eyes


def _loose_frames(collection: Collection, progress: Progress) -> list[Frame]:
    """Those whose names and folders cannot be believed. A sequence that a person has had a say in is left alone."""
    frames, settings = list(collection.frames.values()), collection.settings
    claims, assigned = claims_of(frames), settings.manifest | collection.moves()
    labelled = settings.manifest.keys() | (eyes_by_pattern(frames, settings.pattern) if settings.pattern else {}).keys()
    guessed = [
        sequence
        for sequence in group_frames(frames, assigned, settings.pattern)
        if len(sequence.frames) > 1
        and not any(own.image in assigned or own.image in labelled for own in sequence.frames)
    ]
    layouts = {sequence.eye: claims[sequence.frames[0].image].layout for sequence in guessed}
    tallies = {own.eye: Tally.of(collection.verdicts(own)) for own in reporting(guessed, "Checking names", progress)}
    doubted = contradicted(layouts, tallies)
    return [
        frame
        for frame in frames
        if frame.image not in labelled and (claims[frame.image].layout == NOTHING or claims[frame.image].eye in doubted)
    ]


def grouping_notice(collection: Collection) -> str:
    """A sentence on how many images are grouped by iris; empty if none is."""
    groups = [sequence for sequence in collection.sequences if is_by_iris(sequence.eye)]
    if not groups:
        return ""
    images, eyes = sum(len(sequence.frames) for sequence in groups), len({sequence.eye for sequence in groups})
    return (
        f"{counted(images, 'image')} {'is' if images == 1 else 'are'} grouped by iris, as {counted(eyes, 'eye')}: "
        "their names and folders do not tell the eyes apart, "
        "or the irises contradict them. A pattern or a manifest overrules this."
    )
