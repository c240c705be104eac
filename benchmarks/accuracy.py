"""Masks, circles, recognition, selection and doubt on subjects that the networks never saw."""

import numpy as np

from benchmarks.real import chosen_sets, collection_of
from iris_core.evaluation.workbench import evaluate
from iris_core.model.annotation import Annotation
from iris_core.model.labels import ANY_OCCLUDER, Label
from iris_core.model.mask_scores import score_mask
from iris_core.project.collection import Collection
from training.real_sets import Photo

# What each set's truth cuts out of the ring.
OCCLUDERS = {"interval": Label.LID, "iitd": Label.LID, "mmu1": ANY_OCCLUDER}
GROSS_IOU = 0.8


def iou(annotation: Annotation, photo: Photo, occluders: Label) -> float:
    return score_mask(annotation.iris_mask(occluders), photo.truth(), annotation.ring_mask()).iou


def gross_failures(ious: list[float], doubts: list[float]) -> str:
    gross, tenth = np.array(ious) < GROSS_IOU, np.argsort(doubts)[::-1][: round(len(ious) / 10)]
    return f"{gross.sum()} gross failures in {len(ious)}, {gross[tenth].sum()} in the most doubtful tenth"


def measure(name: str, members: list[Photo], collection: Collection) -> None:
    figures = evaluate(collection).figures
    annotations = [collection.annotation(collection.frames[photo.image]) for photo in members]
    verdict_of = {
        frame.image: verdict
        for sequence in collection.sequences
        for frame, verdict in zip(sequence.frames, collection.verdicts(sequence), strict=True)
    }
    verdicts = [verdict_of[photo.image] for photo in members]
    print(f"{name}: {len(members)} images of {len(collection.sequences)} eyes")
    print(f"  with circles {np.mean([own.ring is not None for own in annotations]):.2%}")
    low, high = figures["eer_interval"]
    print(f"  EER {figures['eer']:.3%} ({low:.3%} to {high:.3%}), {figures['genuine_pairs']} genuine pairs")
    print(f"  d′ {figures['d_prime']:.2f}")
    if name == "lamp":
        for strategy, rates in figures["strategies"].items():
            print(f"  groups of 5, {strategy}: EER {rates['eer']:.3%}, d′ {rates['d_prime']:.2f}")
    flagged = [bool(own.problem) and not own.problem.startswith("duplicate of") for own in verdicts]
    print(f"  flagged with a problem, duplicates aside: {np.mean(flagged):.1%}")
    marked = [
        (photo.marked_ring, own.ring) for photo, own in zip(members, annotations, strict=True) if photo.marked_ring
    ]
    for part in ("pupil", "limbus") if marked else ():
        errors = [getattr(true, part).separation(getattr(found, part)) if found else np.inf for true, found in marked]
        print(f"  median {part} error {np.median(errors):.2f} px")
    if name in OCCLUDERS:
        ious = [iou(own, photo, OCCLUDERS[name]) for photo, own in zip(members, annotations, strict=True)]
        print(f"  mean IoU {np.mean(ious):.4f}, lowest {min(ious):.3f}")
        print(f"  {gross_failures(ious, [own.doubt for own in verdicts])}")


def main() -> None:
    for name, members in chosen_sets(__doc__).items():
        with collection_of(members) as collection:
            measure(name, members, collection)


if __name__ == "__main__":
    main()
