"""The rows of frames.csv."""

from iris_core.choice.verdicts import Verdict
from iris_core.dataset.frames import Frame, Sequence
from iris_core.formats.circles import boundary_cells
from iris_core.formats.provenance import Provenance
from iris_core.methods.analysis import Analysis
from iris_core.methods.quality import SCALES
from iris_core.model.annotation import Annotation
from iris_core.project.collection import Collection

COLUMNS = (
    *("image", "width", "height", "eye", "sequence", "review", "edited"),
    *("pupil_x", "pupil_y", "pupil_r", "iris_x", "iris_y", "iris_r"),
    *("mask", "quality", "score", "chosen", "problem", "doubt"),
    *SCALES,
    *("pupil_stretch", "pupil_skew", "iris_stretch", "iris_skew"),
    *("pinned", "note", "origin", "model", "author", "changed_at", "ring_origin", "mask_origin", "tags"),
    *("picture", "pupil_exact", "iris_exact", "classes"),
)
_OF_THE_PICTURE = ("height", "width", "origin", "model", "ring_origin", "mask_origin", "picture")


def provenance_of(collection: Collection, frame: Frame, annotation: Annotation) -> Provenance:
    state = collection.state(frame)
    return Provenance(
        review=collection.review(frame),
        edited=bool(state.edited),
        pinned=bool(state.pinned),
        author=state.author,
        changed_at=state.changed_at,
        note=state.note,
        tags=tuple(state.tags),
        origin=annotation.origin,
        ring_origin=annotation.ring_origin,
        mask_origin=annotation.mask_origin,
        model=annotation.model,
        picture=collection.picture_id(frame),
    )


def frame_cells(
    collection: Collection, sequence: Sequence, frame: Frame, found: Analysis, verdict: Verdict, files: list[str]
) -> dict[str, object]:
    """By column. Those that it leaves out are empty."""
    annotation = found.annotation
    provenance = provenance_of(collection, frame, annotation)
    in_groups = "" if verdict.group is None else f"{sequence.name} group {verdict.group + 1}"
    cells: dict[str, object] = vars(provenance) | {
        "image": frame.image,
        "eye": sequence.eye,
        "sequence": in_groups if collection.settings.group_size else sequence.name,
        "edited": int(provenance.edited),
        "pinned": int(provenance.pinned),
        "tags": "; ".join(provenance.tags),
        "mask": next((name for name in files if name.startswith("masks/")), ""),
        "quality": None if verdict.quality is None else round(verdict.quality, 4),
        "score": None if verdict.score is None else round(verdict.score, 7),
        "chosen": int(verdict.chosen),
        "problem": verdict.problem,
        "doubt": verdict.doubt,
        "height": annotation.size[0],
        "width": annotation.size[1],
        "classes": "; ".join(layer.name for layer in annotation.layers),
    }
    if not found.is_readable:
        cells |= dict.fromkeys(_OF_THE_PICTURE)
    if ring := annotation.ring:
        cells |= boundary_cells("pupil", ring.pupil) | boundary_cells("iris", ring.limbus)
    if found.measures:
        cells |= {name: round(getattr(found.measures, name), 2) for name in SCALES}
    return cells
