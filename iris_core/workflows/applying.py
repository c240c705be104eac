"""Applies changes to a collection that is being reviewed, and says what they have outdated."""

from typing import NamedTuple

from iris_core.project.collection import Collection
from iris_core.project.state import UNTOUCHED, Changes
from iris_core.turns import in_turns
from iris_core.workflows.overview import Overview

# Either takes about 20 ms.
_FEW_CHANGES = 400
_FEW_TO_REGROUP = 5000  # frames in the collection


class Applied(NamedTuple):
    inverse: Changes
    affected: set[str]  # images
    overview: Overview | None  # a new one, if frames have moved or too many have changed to follow one by one


def is_quick(collection: Collection, changes: Changes) -> bool:
    """Whether a window can wait for `apply_changes`."""
    if len(changes) > _FEW_CHANGES:
        return False
    states = collection.binding.states
    moves = any(change.state.eye != states.get(image, UNTOUCHED).eye for image, change in changes.items())
    return not moves or len(collection.frames) <= _FEW_TO_REGROUP


def apply_changes(overview: Overview, changes: Changes) -> Applied:
    """`overview` is only read, so another thread may go on using it."""
    collection = overview.collection
    inverse = collection.apply(changes)
    affected = collection.images_affected_by(changes)
    if collection.sequences is overview.sequences and len(changes) <= _FEW_CHANGES:
        return Applied(inverse, affected, None)
    renewed = Overview(collection, overview)
    for sequence in in_turns({renewed.sequence_of[image] for image in affected}):
        renewed.update(sequence, None)
    return Applied(inverse, affected, renewed)
