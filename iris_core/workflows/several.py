"""One decision for several frames at once. These may read files and run the networks."""

from collections.abc import Callable, Sequence

from iris_core.dataset.frames import Frame
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.project.state import Changes
from iris_core.workflows import review
from iris_core.workflows.copying import COPIED

Decision = Callable[[Collection, Frame], Changes]


def for_each(
    decide: Decision, collection: Collection, frames: Sequence[Frame], progress: Progress = silently
) -> Changes:
    """Files that cannot be read are left out."""
    changes: Changes = {}
    for frame in reporting(frames, "Changing the selected frames", progress):
        if collection.picture_id(frame):
            changes |= decide(collection, frame)
    return changes


def accept(collection: Collection, frame: Frame) -> Changes:
    """A dispute is settled only by someone who looks at it, and an earlier acceptance keeps its signature."""
    is_open = collection.review(frame) != "disputed" and (
        collection.review(frame) != "accepted" or collection.state(frame).unseen
    )
    return review.accept(collection, frame) if is_open and collection.analysis(frame).is_readable else {}


def reset(collection: Collection, frame: Frame) -> Changes:
    """Copied corrections go with the rest, so their tag does."""
    return {
        image: change._replace(
            state=change.state._replace(tags=tuple(tag for tag in change.state.tags if tag != COPIED))
        )
        for image, change in review.reset(collection, frame).items()
    }


def tag(name: str, collection: Collection, frame: Frame, *, wanted: bool) -> Changes:
    tags = set(collection.state(frame).tags)
    return {} if (name in tags) == wanted else review.set_tags(collection, frame, tags ^ {name})
