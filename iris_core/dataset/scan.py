"""Lists a folder's frames."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from iris_core.dataset import iso_records, tiff, video
from iris_core.dataset.frames import Frame, Kind, natural_key
from iris_core.errors import UserError

EXPORT_MARKER = ".iris-gui-export"  # a folder that holds this file is our own output

IMAGE_SUFFIXES = frozenset(
    ["png", "jpg", "jpeg", "jpe", "bmp", "pgm", "ppm", "pnm", "jp2", "j2k", "jpx", "webp", "tif", "tiff"]
)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(IMAGE_SUFFIXES, "image"),
    **dict.fromkeys(("tif", "tiff"), "tiff"),
    **dict.fromkeys(("mp4", "m4v", "avi", "mov", "mkv", "webm", "mpg", "mpeg", "wmv"), "video"),
    **dict.fromkeys(("iir", "iso2005", "iso2011"), "record"),
}
_LITTER = frozenset(["__macosx", "@eadir", "$recycle.bin", "system volume information", "lost+found", "#recycle"])


def walk(folder: Path, *, skip_exports: bool = True) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Every file below `folder`, with its relative path, less hidden files and system litter."""
    visited: set[str] = set()
    waiting = deque([("", str(folder))])
    while waiting:
        prefix, directory = waiting.popleft()
        if (real := os.path.realpath(directory)) in visited:
            continue
        visited.add(real)
        try:
            with os.scandir(directory) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            if not prefix:
                raise UserError(f"Cannot open the folder {folder}: {error.strerror}.") from error
            continue
        if prefix and skip_exports and any(entry.name == EXPORT_MARKER for entry in entries):
            continue
        for entry in entries:
            if entry.name.startswith(".") or entry.name.lower() in _LITTER:
                continue
            if entry.is_symlink() and not Path(entry.path).exists():
                continue
            if entry.is_file():
                yield prefix + entry.name, entry
            elif entry.is_dir() and not entry.is_symlink():
                waiting.appendleft((f"{prefix}{entry.name}/", entry.path))
            elif entry.is_dir() and not Path(real).is_relative_to(Path(entry.path).resolve()):
                # Links wait until last, so that a folder keeps its own name.
                waiting.append((f"{prefix}{entry.name}/", entry.path))


def find_frames(folder: Path) -> list[Frame]:
    """All frames in natural order. A damaged file is one frame, which fails when it is read."""
    frames = []
    for file, entry in walk(folder):
        kind = _KINDS.get(file.rpartition(".")[2].lower()) or ("record" if iso_records.is_record(entry.path) else None)
        if kind is None:
            continue
        status = entry.stat()
        stamp = f"{status.st_size}-{status.st_mtime_ns}"
        image = file if file.isascii() else file.encode(errors="backslashreplace").decode()
        sides = [""] if kind == "image" else _pages(Path(entry.path), kind)
        if len(sides) > 1:
            frames += [Frame(f"{image}#{page:06d}", file, stamp, kind, page, side) for page, side in enumerate(sides)]
        else:
            frames.append(Frame(image, file, stamp, kind, None, "".join(sides)))
    return sorted(frames, key=lambda frame: natural_key(frame.image))


def _pages(path: Path, kind: Kind) -> list[str]:
    """One entry a page: its eye's side, if known."""
    try:
        if kind == "record":
            return [picture.side for picture in iso_records.read_record(path)]
        return [""] * (video.frame_count(path) if kind == "video" else len(tiff.page_sizes(path)))
    except (UserError, OSError):
        return []
