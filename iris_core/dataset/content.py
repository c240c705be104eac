"""What identifies a picture: its file's bytes and its page. A file's stamp only says when to look again."""

import hashlib
import os
from pathlib import Path

from iris_core.arrays import Bytes
from iris_core.dataset.frames import Frame, stamp_of
from iris_core.dataset.pictures import Picture, read_picture
from iris_core.errors import UserError

_HEAD_BYTES = 64 << 20
_DIGITS = 32  # of SHA-256, in hexadecimal


def identity_in(stamp: str) -> str:
    """The part of a stamp that survives a rename."""
    return stamp.rpartition("-")[0]


def length_in(stamp_or_digest: str) -> str:
    return stamp_or_digest.partition("-")[0]


def file_digest(path: Path) -> str:
    """The file's length, a hash of its first 64 MB and, if there is more, a hash of the rest."""
    with path.open("rb", buffering=0) as raw:
        length = os.fstat(raw.fileno()).st_size
        head = hashlib.sha256()
        left = min(length, _HEAD_BYTES)
        while left and (chunk := raw.read(min(left, 1 << 20))):
            head.update(chunk)
            left -= len(chunk)
        digest = f"{length}-{head.hexdigest()[:_DIGITS]}"
        if length > _HEAD_BYTES:
            digest += f"-{hashlib.file_digest(raw, 'sha256').hexdigest()[:_DIGITS]}"
    return digest


def same_content(stored: str, digest: str) -> bool:
    """Projects of format 1 hold no hash of what follows the first 64 MB."""
    return stored == digest or digest.startswith(f"{stored}-")


def picture_id(digest: str, page: int | None) -> str:
    return f"{digest}#{page}" if page else digest


def split_picture_id(picture: str) -> tuple[str, int]:
    """The file's digest, and the page."""
    digest, _, page = picture.partition("#")
    return digest, int(page or 0)


def file_name(frame: Frame) -> str:
    """The frame's name without its page."""
    return frame.image if frame.page is None else frame.image.rpartition("#")[0]


class FileChangedError(UserError):
    """A file is no longer what it was when its folder was listed."""


def read_unchanged(folder: Path, frame: Frame, picture: str) -> Picture:
    """The frame's picture, provided that it is still the one that `picture` names."""
    decoded = read_picture(folder, frame)
    path = folder / frame.file
    try:
        # Hashing a video for each of its frames would be slow, so there the stamp decides.
        is_same = file_digest(path) == picture if frame.page is None else stamp_of(path.stat()) == frame.stamp
    except OSError:
        is_same = False
    if not (is_same and picture):
        raise FileChangedError("it has changed since the folder was opened")
    return decoded


def unchanged_pixels(folder: Path, frame: Frame, picture: str) -> Bytes:
    return read_unchanged(folder, frame, picture).pixels
