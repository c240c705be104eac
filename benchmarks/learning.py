"""Learns from 20 accepted frames, and scores the proposals for other subjects."""

import tempfile
import time
from pathlib import Path
from shutil import copyfile

import numpy as np

from benchmarks.real import chosen_sets, collection_of
from iris_core.methods.analysis import analyse
from iris_core.methods.segmentation.proposal import NETWORK, Method
from iris_core.model.mask_scores import score_mask
from iris_core.workflows.importing import import_changes, plan_import
from iris_core.workflows.learning import learn_from_accepted
from training.real_sets import Photo

ACCEPTED = 20


def ring_error(members: list[Photo], method: Method) -> float:
    pairs = ((analyse(photo.grey(), method=method).annotation, photo.truth()) for photo in members)
    return 1 - np.nanmean([score_mask(found.iris_mask(), truth, found.ring_mask()).q for found, truth in pairs])


def main() -> None:
    for name, members in chosen_sets(__doc__, ["interval"]).items():
        subjects = sorted({photo.eye[:-1] for photo in members})
        own = [photo for photo in members if photo.eye[:-1] in subjects[::3]]
        accepted = own[:: len(own) // ACCEPTED][:ACCEPTED]
        with collection_of(accepted) as collection, tempfile.TemporaryDirectory() as masks:
            for photo in accepted:
                (mask := Path(masks, f"{photo.image}.png")).parent.mkdir(parents=True, exist_ok=True)
                copyfile(photo.truth_path, mask)
            collection.apply(import_changes(collection, plan_import(collection, Path(masks)), accept=True)[0])
            started = time.perf_counter()
            lesson = learn_from_accepted(collection)
            seconds = time.perf_counter() - started
        others = [photo for photo in members if photo not in own]
        before, after = (ring_error(others, method) for method in (NETWORK, Method(habits=lesson.habits)))
        print(
            f"{name}: learnt from {len(accepted)} frames in {seconds:.1f} s. Ring error on {len(others)} images of "
            f"other subjects: {before:.2%} before, {after:.2%} after, {1 - after / before:.0%} less"
        )


if __name__ == "__main__":
    main()
