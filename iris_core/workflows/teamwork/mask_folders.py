"""A folder of masks as one person's versions, so that two published ground truths can be reconciled."""

import uuid
from pathlib import Path

from iris_core.dataset.content import file_name
from iris_core.errors import UserError
from iris_core.progress import Progress, silently
from iris_core.project import history
from iris_core.project.collection import Collection
from iris_core.project.history import Revision
from iris_core.project.state import UNTOUCHED, aspect_of
from iris_core.workflows.importing import import_changes, plan_import
from iris_core.workflows.teamwork.merging import Merge, foresee_frames


def plan_masks_as_person(collection: Collection, source: Path, person: str, progress: Progress = silently) -> Merge:
    """The masks stand beside other people's work, and replace only this person's earlier ones."""
    person = person.strip()
    if not person:
        raise UserError("The masks need a person's name to stand under.")
    imported = import_changes(
        collection, plan_import(collection, source, progress), accept=True, replace=True, progress=progress
    )
    plan = Merge(source, remarks=imported.details())
    if not imported.changes:
        raise UserError("\n".join(["Nothing was imported.", *plan.remarks[:20]]))
    for image, change in imported.changes.items():
        state = UNTOUCHED._replace(**aspect_of(change.state, "marks"))._replace(author=person)
        theirs = [own for own in collection.binding.revisions(image) if (own.action, own.author) == ("import", person)]
        earlier = history.heads(theirs)
        if any((own.state.shape, own.state.review) == (state.shape, state.review) for own in earlier):
            continue
        name, thread, parents = uuid.uuid4().hex, uuid.uuid4().hex, tuple(own.id for own in earlier)
        plan.revisions.append(
            Revision(name, thread, change.picture, image, parents, person, history.now(), "import", ("marks",), state)
        )
        plan.places[thread] = file_name(collection.frames[image])
    plan.annotations = collection.store.annotation_rows(
        [own.state.annotation for own in plan.revisions if own.state.annotation]
    )
    foresee_frames(plan, collection)
    return plan
