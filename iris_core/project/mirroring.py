"""Format 1 showed flipped ISO records and mirrored video as they are stored, so its marks on them are mirrored."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from iris_core.dataset import iso_records, video
from iris_core.dataset.orientation import Orientation
from iris_core.dataset.scan import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Boundary, Ring
from iris_core.model.lids import LidCurve
from iris_core.model.raster import Raster


def missed_flips(path: Path, page: int) -> Orientation:
    """From the picture that format 1 showed to the one that is shown now."""
    suffix = path.suffix[1:].lower()
    with suppress(UserError, OSError, IndexError):
        if suffix in VIDEO_SUFFIXES:
            shown = video.orientation(path)
            if sum(shown) % 2:  # a mirror, which format 1 took for the turn that FFmpeg names for it
                return Orientation(flip_x=shown.transpose, flip_y=not shown.transpose)
        elif suffix not in IMAGE_SUFFIXES:
            return iso_records.read_record(path)[page].orientation
    return Orientation()


def mirrored(annotation: Annotation, flips: Orientation) -> Annotation:
    """For an annotation of format 1, which has no free outlines or classes of its own."""
    if not any(flips):
        return annotation
    height, width = annotation.size

    def point(x: float, y: float) -> tuple[float, float]:
        return width - 1 - x if flips.flip_x else x, height - 1 - y if flips.flip_y else y

    def boundary(own: Boundary) -> Boundary:
        skew = own.skew if flips.flip_x == flips.flip_y else -own.skew
        return Boundary(*point(own.x, own.y), own.r, own.stretch, skew)

    def lid(curve: LidCurve) -> LidCurve:
        return tuple(sorted(point(*handle) for handle in curve))

    ring, upper, lower = annotation.ring, lid(annotation.upper_lid), lid(annotation.lower_lid)
    return replace(
        annotation,
        ring=ring and Ring(boundary(ring.pupil), boundary(ring.limbus)),
        painted=Raster.of(flips.upright(annotation.painted.expanded(annotation.size)).copy()),
        upper_lid=lower if flips.flip_y else upper,
        lower_lid=upper if flips.flip_y else lower,
    )
