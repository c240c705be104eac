"""Learns a camera that no training saw from 25 accepted frames, and scores the proposals for other subjects."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from benchmarks.real import chosen_sets
from iris_core.arrays import Bytes
from iris_core.methods.segmentation.proposal import NETWORK, Method, propose
from iris_core.model.annotation import Annotation
from iris_core.model.labels import Label
from iris_core.model.mask_scores import score_mask
from iris_core.model.raster import Raster
from iris_core.project.collection import Collection
from iris_core.workflows import review
from iris_core.workflows.learning import GROSS_IOU, learn
from training.examples import ring_of_mask
from training.real_sets import Photo

ACCEPTED = 25
Camera = Callable[[Bytes], Bytes]
CAMERAS: dict[str, Camera] = {
    "negative": lambda grey: 255 - grey,
    "false colour": lambda grey: cv2.applyColorMap(grey, cv2.COLORMAP_HSV),
}


def marked(photo: Photo) -> Annotation | None:
    """The set's mask, as a person would have left it in the window."""
    truth = photo.truth()
    ring = ring_of_mask(truth, photo.grey())
    if ring is None:
        return None
    lids = Raster.of((ring.mask(truth.shape) & ~truth) * np.uint8(Label.LID))
    return Annotation(truth.shape, ring, lids, origin="blank", ring_origin="hand", mask_origin="hand")


def score(members: list[Photo], camera: Camera, method: Method) -> str:
    pairs = ((propose(camera(photo.grey()), method).annotation, photo.truth()) for photo in members)
    ious = np.array([score_mask(found.iris_mask(), truth, truth).iou for found, truth in pairs])
    return f"IoU {ious.mean():.3f}, {(ious < GROSS_IOU).sum()} under {GROSS_IOU}"


def measure(accepted: list[Photo], others: list[Photo], camera: Camera, folder: Path) -> str:
    for index, photo in enumerate(accepted):
        cv2.imwrite(str(folder / f"{index}.png"), np.atleast_3d(camera(photo.grey()))[..., ::-1])
    with Collection(folder) as collection:
        collection.configure(manifest={f"{index}.png": photo.eye for index, photo in enumerate(accepted)})
        for index, photo in enumerate(accepted):
            if truth := marked(photo):
                collection.apply(review.accept(collection, collection.frames[f"{index}.png"], truth))
        started = time.perf_counter()
        learn(collection)
        seconds = time.perf_counter() - started
        return f"{score(others, camera, NETWORK)}; after {seconds:.0f} s, {score(others, camera, collection.method)}"


def main() -> None:
    for name, members in chosen_sets(__doc__, ["interval"], ["interval", "iitd", "mmu1"]).items():
        subjects = sorted({photo.eye[:-1] for photo in members})[::2]
        own = [photo for photo in members if photo.eye[:-1] in subjects]
        accepted = own[:: len(own) // ACCEPTED][:ACCEPTED]
        others = [photo for photo in members if photo not in own]
        print(f"{name}: {len(accepted)} accepted frames, and {len(others)} images of other subjects")
        for title, camera in CAMERAS.items():
            with tempfile.TemporaryDirectory() as folder:
                print(f"  {title}: {measure(accepted, others, camera, Path(folder))}", flush=True)


if __name__ == "__main__":
    main()
