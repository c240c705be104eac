"""Binary masks from other tools, in any polarity."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from iris_core.arrays import Bools, Bytes, Size
from iris_core.dataset.pictures import read_image
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation, Raster
from iris_core.model.labels import ANY_OCCLUDER, Label

POLARITIES = {
    "iris": "White is visible iris",
    "inverted": "Black is visible iris",
    "occlusion": "White is occlusion within the ring",
}


def read_white(path: Path) -> Bools:
    try:
        return white_of(read_image(path))
    except OSError as error:
        raise UserError(error.strerror or "damaged file") from error


def white_of(pixels: Bytes) -> Bools:
    """Half of the brightest value divides, which suits 0/1, 0/255 and soft edges."""
    levels = pixels.max(2) if pixels.ndim == 3 else pixels
    return np.asarray(levels > levels.max() / 2)


def iris_of(white: Bools, polarity: str, annotation: Annotation) -> Bools:
    require_size(white.shape, annotation.size)
    return white if polarity == "iris" else ~white if polarity == "inverted" else annotation.ring_mask() & ~white


def require_size(found: tuple[int, ...], size: Size) -> None:
    if found != size:
        raise UserError(f"it is {found[1]}×{found[0]} pixels, but the image is {size[1]}×{size[0]}")


def guess_polarity(samples: list[tuple[Bools, Annotation]]) -> str | None:
    """The polarity that the network's proposals bear out, or None if they leave it open."""
    votes = []
    for white, proposal in samples:
        if proposal.ring and white.shape == proposal.size:
            ring, iris = proposal.ring_mask(), proposal.iris_mask()
            share_of_iris, share_outside = white[iris].mean() if iris.any() else 0.5, white[~ring].mean()
            if share_of_iris > 0.65 and share_outside < 0.25:
                votes.append("iris")
            elif share_of_iris < 0.35 and not 0.25 <= share_outside <= 0.6:
                votes.append("inverted" if share_outside > 0.6 else "occlusion")
            else:
                votes.append("")
    best = max(POLARITIES, key=votes.count)
    return best if votes.count(best) > 0.7 * len(votes) else None


def with_exact_mask(annotation: Annotation, iris: Bools) -> Annotation:
    """Flags under which `iris_mask()` is exactly `iris`. Occlusion keeps the annotation's class where it has one."""
    ring = annotation.ring_mask()
    flags = annotation.flags() & int(ANY_OCCLUDER)
    flags[iris] = 0
    flags[iris & ~ring] = Label.EXTRA_IRIS
    flags[ring & ~iris & (flags == 0)] = Label.OTHER
    return replace(annotation, painted=Raster.of(flags), upper_lid=(), lower_lid=())
