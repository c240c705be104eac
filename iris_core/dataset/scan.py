"""Lists a folder's frames."""

import os
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from iris_core.dataset import iso_records, tiff, video
from iris_core.dataset.frames import Frame, Kind, natural_key, stamp_of
from iris_core.errors import UserError

EXPORT_MARKER = ".iris-gui-export"  # a folder that holds this file is our own output

IMAGE_SUFFIXES = frozenset(
    {"png", "jpg", "jpeg", "jpe", "bmp", "pgm", "ppm", "pnm", "jp2", "j2k", "jpx", "webp", "tif", "tiff"}
    | {"heic", "heif", "hif"}
)
VIDEO_SUFFIXES = ("mp4", "m4v", "avi", "mov", "mkv", "webm", "mpg", "mpeg", "wmv", *video.RAW_MJPEG_SUFFIXES)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(IMAGE_SUFFIXES, "image"),
    **dict.fromkeys(("tif", "tiff"), "tiff"),
    **dict.fromkeys(VIDEO_SUFFIXES, "video"),
    **dict.fromkeys(("iir", "iso2005", "iso2011"), "record"),
}
_ONE_PAGE = {0: ""}
_LITTER = frozenset(
    {"__macosx", "@eadir", "$recycle.bin", "system volume information", "lost+found", "#recycle"}
    | {"thumbs.db", "desktop.ini"}
)


@dataclass
class PassedOver:
    """What a scan did not read."""

    names: dict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, name: str, noun: str, why: str = "") -> None:
        self.names[noun, why].append(printable(name))

    def add_file(self, name: str) -> None:
        suffix = printable(Path(name).suffix.lower())
        self.add(name, f"{suffix} file".lstrip(), "" if suffix else " without a suffix")

    def notices(self) -> list[str]:
        """A sentence for each kind, the most frequent first."""
        return [
            f"Passed over 1 {noun}{why}: {names[0]}."
            if len(names) == 1
            else f"Passed over {len(names):,} {noun}s{why}, such as {names[0]}."
            for (noun, why), names in sorted(self.names.items(), key=lambda kind: -len(kind[1]))
        ]


def printable(name: str) -> str:
    """A file name in which bytes that are no text are spelt out."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


def walk(
    folder: Path, passed_over: PassedOver | None = None, *, skip_exports: bool = True
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Every file below `folder`, with its relative path, less hidden files and system litter."""
    passed_over = passed_over or PassedOver()
    visited: set[str] = set()
    waiting = deque([("", str(folder))])
    while waiting:
        prefix, directory = waiting.popleft()
        real = os.path.realpath(directory)
        if real in visited:
            continue
        visited.add(real)
        try:
            with os.scandir(directory) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            if not prefix:
                raise UserError(f"Cannot open the folder {folder}: {error.strerror}.") from error
            passed_over.add(prefix.rstrip("/"), "folder", f" that cannot be listed ({error.strerror})")
            continue
        if prefix and skip_exports and any(entry.name == EXPORT_MARKER for entry in entries):
            continue
        for entry in entries:
            if entry.name.startswith(".") or entry.name.lower() in _LITTER:
                continue
            name = prefix + entry.name
            try:
                entry.stat()  # the entry remembers the answer
            except OSError as error:
                noun = "link" if entry.is_symlink() else "file"
                passed_over.add(name, noun, f" that cannot be reached ({error.strerror})")
                continue
            if entry.is_file():
                yield name, entry
            elif not entry.is_dir():
                passed_over.add(name, "special file")
            elif not entry.is_symlink():
                waiting.appendleft((f"{name}/", entry.path))
            elif not Path(real).is_relative_to(Path(entry.path).resolve()):
                # Links wait until last, so that a folder keeps its own name.
                waiting.append((f"{name}/", entry.path))


def find_frames(folder: Path, passed_over: PassedOver | None = None) -> list[Frame]:
    """All frames in natural order. A damaged file is one frame, which fails when it is read."""
    passed_over = passed_over or PassedOver()
    frames = []
    for file, entry in walk(folder, passed_over):
        kind = _KINDS.get(file.rpartition(".")[2].lower()) or ("record" if iso_records.is_record(entry.path) else None)
        if kind is None:
            passed_over.add_file(file)
            continue
        # On Windows, the entry's own status has no file index.
        stamp = stamp_of(Path(entry.path).stat() if os.name == "nt" else entry.stat())
        image = printable(file)
        sides = _ONE_PAGE if kind == "image" else _pages(Path(entry.path), kind)
        if len(sides) == 1 and 0 in sides:
            frames.append(Frame(image, file, stamp, kind, None, sides[0]))
        else:
            frames += [Frame(f"{image}#{page:06d}", file, stamp, kind, page, side) for page, side in sides.items()]
    return sorted(frames, key=lambda frame: natural_key(frame.image))


def _pages(path: Path, kind: Kind) -> dict[int, str]:
    """Each page's number, with its eye's side if that is known."""
    try:
        if kind == "record":
            return dict(enumerate(picture.side for picture in iso_records.read_record(path)))
        numbers = video.frame_numbers(path) if kind == "video" else tiff.picture_pages(path)
        return dict.fromkeys(numbers, "") or _ONE_PAGE
    except Exception:  # whatever a decoder makes of one file, the folder must open
        return _ONE_PAGE
