"""The largest picture that is read."""

from iris_core.arrays import Size
from iris_core.errors import UserError
from iris_core.model.annotation import MAX_PIXELS, MAX_SIDE


def check_size(size: Size) -> None:
    if size[0] * size[1] > MAX_PIXELS or max(size) > MAX_SIDE:
        raise too_large()


def too_large() -> UserError:
    return UserError(f"larger than the limit of {MAX_PIXELS // 10**6} megapixels or {MAX_SIDE:,} pixels a side")
