"""Reads any frame of a video by its exact number, holding one frame in memory."""

import threading
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from iris_core.arrays import Bytes
from iris_core.dataset.limits import check_size
from iris_core.dataset.orientation import Orientation
from iris_core.errors import UserError

RAW_MJPEG_SUFFIXES = ("mjpeg", "mjpg")

_OPEN_VIDEOS = 4
_readers: OrderedDict[Path, "_Reader"] = OrderedDict()  # the last used comes last
_readers_lock = threading.Lock()


def frame_numbers(path: Path) -> range:
    """They start above 0 in a video that was cut so that its first frames lack their key frame."""
    with _reader(path) as reader:
        return reader.numbers


def read_frame(path: Path, number: int | None = None) -> Bytes:
    """Upright, grey or blue-green-red, in 8 or 16 bits. Without a number, the first frame."""
    with _reader(path) as reader:
        return reader.read(reader.numbers.start if number is None else number)


def orientation(path: Path) -> Orientation:
    """How the stored frames are turned and mirrored for reading."""
    with _reader(path) as reader:
        reader.read(reader.numbers.start)
        return reader.orientation or Orientation()


def close_videos(folder: Path) -> None:
    """Lets go of the files below `folder`, which Windows cannot move or delete while they are open."""
    with _readers_lock:
        closing = [_readers.pop(path) for path in list(_readers) if path.is_relative_to(folder.absolute())]
    for reader in closing:
        reader.retire()


@contextmanager
def _reader(path: Path) -> Iterator["_Reader"]:
    import av

    reader = _remembered_reader(path.absolute())
    with reader.lock:
        try:
            reader.index()
            yield reader
        except (av.FFmpegError, StopIteration, ValueError, TypeError) as error:  # the last: a frame without a time
            reader.close()
            raise UserError("damaged video") from error
        finally:
            if reader.is_retired:
                reader.close()


def _remembered_reader(path: Path) -> "_Reader":
    with _readers_lock:
        reader = _readers.setdefault(path, _Reader(path))
        _readers.move_to_end(path)
        oldest = _readers.popitem(last=False)[1] if len(_readers) > _OPEN_VIDEOS else None
    if oldest:
        oldest.retire()
    return reader


class _Reader:
    def __init__(self, path: Path) -> None:
        self.lock = threading.Lock()
        self.is_retired = False  # another thread may still be about to use it
        self.numbers = range(0)
        self._path = path
        self._indexed: tuple[int, int] | None = None  # the file's length and time
        self._container: Any = None
        self.orientation: Orientation | None = None
        self._next: int | None = None  # the frame that decoding would give next

    def retire(self) -> None:
        with self.lock:
            self.is_retired = True
            self.close()

    def close(self) -> None:
        if self._container is not None:
            self._container.close()
        self._container = self._next = None

    def index(self) -> None:
        """Counts the frames without decoding them, unless that is done for the file as it is now."""
        status = self._path.stat()
        if self._indexed == (status.st_size, status.st_mtime_ns):
            return
        self._open()
        packets = [
            (packet.pts, packet.is_keyframe)
            for packet in self._container.demux(self._stream)
            if packet.size and not packet.is_discard
        ]
        ordered = sorted(packets) if self._seeks_exactly([time for time, _ in packets]) else []
        self._times: list[Any] = [time for time, _ in ordered]
        self._keyframes = [0, *(number for number, (_, is_key) in enumerate(ordered) if is_key and number)]
        first = 0
        if ordered and not ordered[0][1]:
            self._open()
            first = bisect_left(self._times, next(self._frames).pts)
        self.numbers = range(first, len(packets))
        self._indexed, self.orientation = (status.st_size, status.st_mtime_ns), None

    def _seeks_exactly(self, times: list[int | None]) -> bool:
        """Only where the container stores when each frame is shown."""
        if None in times or len(set(times)) < len(times):
            return False
        if self._container.format.name == "avi":
            return not self._stream.codec_context.has_b_frames
        return bool(self._container.format.name.startswith(("mov", "matroska", "mjpeg")))

    def _open(self) -> None:
        import av

        self.close()
        # A playlist under a video's name must not reach the network.
        options: dict[str, Any] = {"container_options": {"protocol_whitelist": "file"}}
        if int(av.__version__.partition(".")[0]) < 19:  # later ones bear any metadata, and reject this option
            options["metadata_errors"] = "replace"
        if self._path.suffix[1:].lower() in RAW_MJPEG_SUFFIXES:
            with self._path.open("rb") as file:
                options["format"] = None if file.read(4) == b"RIFF" else "mjpeg"  # some cameras so name their AVIs
        self._container = av.open(f"file:{self._path}", **options)
        if not self._container.streams.video or self._container.streams.video[0].codec_context is None:
            raise UserError("no video in this file")
        self._stream = self._container.streams.video[0]
        check_size((self._stream.codec_context.height, self._stream.codec_context.width))
        self._frames: Iterator[Any] = self._container.decode(self._stream)

    def read(self, number: int) -> Bytes:
        if number >= self.numbers.stop:
            raise IndexError(number)
        nearest = bisect_right(self._keyframes, number) - 1
        if self._next is None or not self._keyframes[nearest] <= self._next <= number:
            self._go_to(self._keyframes[nearest])
        frame = self._decode_until(number)
        # After a cut, the container's index can be out, so that a seek lands too late.
        for earlier in sorted({max(nearest - 1, 0), 0}, reverse=True):
            if frame is None and nearest:
                self._go_to(self._keyframes[earlier])
                frame = self._decode_until(number)
        if frame is None:
            raise UserError("damaged video frame")
        self.orientation = self.orientation or _orientation_of(frame)
        return self.orientation.upright(_pixels_of(frame))

    def _go_to(self, keyframe: int) -> None:
        if self._container is None or not keyframe:
            self._open()
        if keyframe:
            self._container.seek(self._times[keyframe], stream=self._stream)
            self._frames = self._container.decode(self._stream)
        self._next = keyframe

    def _decode_until(self, number: int) -> Any:
        """None if the decoder passes that frame by."""
        for frame in self._frames:
            self._next = bisect_right(self._times, frame.pts) if self._times else (self._next or 0) + 1
            if self._next > number:
                return frame if self._next == number + 1 else None
        self._next = None
        return None


def _pixels_of(frame: Any) -> Bytes:
    components = frame.format.components
    if max(component.bits for component in components) <= 8 or frame.format.has_palette:
        return np.asarray(frame.to_ndarray(format="bgr24"))
    if len(components) == 1:
        return np.asarray(frame.to_ndarray(format="gray16le"))
    return np.asarray(frame.to_ndarray(format="rgb48le")[..., ::-1])


def _orientation_of(frame: Any) -> Orientation:
    """From FFmpeg's display matrix, which takes the pixel (x, y) to (ax + cy, bx + dy)."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return Orientation()
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        return Orientation(transpose=True, flip_x=c < 0, flip_y=b < 0)
    return Orientation(flip_x=a < 0, flip_y=d < 0)
