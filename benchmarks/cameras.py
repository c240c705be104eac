"""Proposals for hard near-infrared eyes and for dim colour ones, against people's labels."""

import numpy as np

from benchmarks.real import chosen_sets
from iris_core.arrays import Bools
from iris_core.methods.segmentation.proposal import propose
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import pixel_grid, whole_box
from iris_core.model.labels import ANY_OCCLUDER, Label
from iris_core.model.mask_scores import score_mask
from iris_core.model.problems import Problem
from training.real_sets import IRIS, PUPIL

SETS = ("africa", "webcam", "unity")


def iris_with_pupil(annotation: Annotation, occluders: Label) -> Bools:
    if annotation.ring is None:
        return np.zeros(annotation.size, bool)
    disc = annotation.ring.limbus.reach(*pixel_grid(whole_box(annotation.size))) <= 1
    return disc & (annotation.flags() & int(occluders) == 0)


def main() -> None:
    for name, members in chosen_sets(__doc__, SETS, SETS).items():
        proposals = [propose(photo.pixels()) for photo in members]
        found = [proposal.annotation for proposal in proposals]
        print(f"{name}: {len(members)} images, {sum(own.ring is None for own in found)} without circles")
        for problem in (Problem.PUPIL_GUESSED, Problem.SECOND_EYE):
            print(f"  {problem}: {sum(problem in proposal.problems for proposal in proposals)}")
        if name == "africa":
            pairs = zip(found, members, strict=True)
            scores = [score_mask(own.iris_mask(), photo.truth(), own.ring_mask()) for own, photo in pairs]
            wrong, iou = np.mean([(1 - score.q_image, score.iou) for score in scores], 0)
            print(f"  wrong pixels over the whole image {wrong:.3%}, mean IoU {iou:.3f}")
            continue
        # These labels leave lashes and reflections in the iris.
        truths = [np.isin(photo.classes(), (IRIS, PUPIL)) for photo in members]
        for title, occluders in (("lids", Label.LID), ("every class", ANY_OCCLUDER)):
            pairs = zip(found, truths, strict=True)
            ious = [score_mask(iris_with_pupil(own, occluders), truth, truth).iou for own, truth in pairs]
            print(f"  mean IoU of the iris with its pupil, less {title}: {np.mean(ious):.3f}")


if __name__ == "__main__":
    main()
