"""Reads any frame of a video by its exact number, holding one frame in memory."""

import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from iris_core.arrays import Bytes
from iris_core.dataset.limits import check_size
from iris_core.errors import UserError


def frame_count(path: Path) -> int:
    with _reader(path) as reader:
        return reader.count


def read_frame(path: Path, number: int) -> Bytes:
    """Blue, green and red, upright."""
    with _reader(path) as reader:
        return reader.read(number)


@contextmanager
def _reader(path: Path) -> Iterator["_Reader"]:
    import av

    try:
        reader = _cached_reader(path, path.stat().st_mtime_ns)
        with reader.lock:
            yield reader
    except (av.FFmpegError, StopIteration) as error:
        _cached_reader.cache_clear()
        raise UserError("damaged video") from error


@lru_cache(maxsize=4)
def _cached_reader(path: Path, modified: int) -> "_Reader":
    return _Reader(path)


class _Reader:
    def __init__(self, path: Path) -> None:
        self.lock = threading.Lock()
        self._path = path
        self._open()
        packets = [
            (packet.pts, packet.is_keyframe)
            for packet in self._container.demux(self._stream)
            if packet.size and not packet.is_discard
        ]
        self.count = len(packets)
        times = {time for time, _ in packets}
        # Seeking is exact only where the container stores when each frame is shown.
        timed = None not in times and len(times) == self.count
        seekable = timed and self._container.format.name.startswith(("mov", "matroska"))
        intra = timed and self._container.format.name == "avi" and not self._stream.codec_context.has_b_frames
        ordered = sorted(packets) if seekable or intra else []
        self._times: list[Any] = [time for time, _ in ordered]
        self._keyframes = [0, *(number for number, (_, key) in enumerate(ordered) if key)]
        self._next = self.count

    def _open(self) -> None:
        import av

        # A playlist under a video's name must not reach the network.
        self._container: Any = av.open(str(self._path.absolute()), options={"protocol_whitelist": "file"})
        if not self._container.streams.video:
            raise UserError("no video in this file")
        self._stream = self._container.streams.video[0]
        check_size((self._stream.codec_context.height, self._stream.codec_context.width))
        self._frames: Iterator[Any] = self._container.decode(self._stream)

    def read(self, number: int) -> Bytes:
        keyframe = self._keyframes[bisect_right(self._keyframes, number) - 1]
        if not keyframe <= self._next <= number:
            if keyframe:
                self._container.seek(self._times[keyframe], stream=self._stream)
                self._frames = self._container.decode(self._stream)
            else:
                self._container.close()
                self._open()
            self._next = keyframe
        while True:
            frame = next(self._frames)
            self._next = bisect_right(self._times, frame.pts) if self._times else self._next + 1
            if self._next > number:
                break
        if self._next != number + 1:
            raise UserError("damaged video frame")
        return np.asarray(np.rot90(frame.to_ndarray(format="bgr24"), frame.rotation // 90))
