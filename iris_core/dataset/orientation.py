"""How stored pixels are turned and mirrored to stand upright."""

from typing import NamedTuple

from iris_core.arrays import Bytes


class Orientation(NamedTuple):
    """The steps, in the order in which they are taken."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    def upright(self, pixels: Bytes) -> Bytes:
        """A view of `pixels`, which are (height, width) or (height, width, channels)."""
        turned = pixels.swapaxes(0, 1) if self.transpose else pixels
        return turned[:: -1 if self.flip_y else 1, :: -1 if self.flip_x else 1]


_BY_EXIF_TAG = {
    2: Orientation(flip_x=True),
    3: Orientation(flip_x=True, flip_y=True),
    4: Orientation(flip_y=True),
    5: Orientation(transpose=True),
    6: Orientation(transpose=True, flip_x=True),
    7: Orientation(transpose=True, flip_x=True, flip_y=True),
    8: Orientation(transpose=True, flip_y=True),
}


def exif_orientation(tag: int) -> Orientation:
    return _BY_EXIF_TAG.get(tag, Orientation())
