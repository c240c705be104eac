"""Large inputs made from a folder of eye images. Every file is warped anew, so no two are alike."""

from pathlib import Path

import av
import cv2
import numpy as np

from iris_core.arrays import Bytes
from iris_core.dataset.pictures import read_grey
from iris_core.dataset.scan import find_frames
from iris_core.pool import in_parallel, worker_count

SEQUENCE = 20


def warped(grey: Bytes, number: int, size: tuple[int, int]) -> Bytes:
    rng, (width, height) = np.random.default_rng(number), size
    middle = np.array(grey.shape[::-1]) / 2
    matrix = cv2.getRotationMatrix2D(middle, rng.normal(0, 2), width / grey.shape[1] * rng.uniform(1, 1.05))
    matrix[:, 2] += (width / 2, height / 2) - middle + rng.normal(0, 4, 2)
    return cv2.warpAffine(grey, matrix, size, borderMode=cv2.BORDER_REPLICATE)


def _write_sequence(job: tuple[Path, int, list[Path], tuple[int, int]]) -> None:
    folder, first, sources, size = job
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(first, first + SEQUENCE):
        cv2.imwrite(folder / f"{number:06d}.jpg", warped(read_grey(sources[number % len(sources)]), number, size))


def _eyes(source: Path) -> list[list[Path]]:
    folders: dict[Path, list[Path]] = {}
    for frame in find_frames(source):
        folders.setdefault((source / frame.file).parent, []).append(source / frame.file)
    return list(folders.values())


def pictures(source: Path, work: Path, count: int, size: tuple[int, int] = (640, 480)) -> Path:
    """`count` JPEG files in folders of 20. They are kept in `work` for the next run."""
    folder = work / f"{count}-at-{size[0]}"
    if not folder.exists():
        draft, eyes = work / "draft", _eyes(source)
        jobs = [(draft / f"{n:04d}", n * SEQUENCE, eyes[n % len(eyes)], size) for n in range(count // SEQUENCE)]
        list(in_parallel(_write_sequence, jobs, worker_count(None)))
        draft.rename(folder)
    return folder


def flat(source: Path, work: Path, count: int) -> Path:
    """The same files in one folder, where their names say nothing of their eyes."""
    folder = work / f"{count}-flat"
    if not folder.exists():
        in_folders = pictures(source, work, count)
        (draft := work / "draft").mkdir()
        for path in in_folders.glob("*/*.jpg"):
            (draft / path.name).hardlink_to(path)
        draft.rename(folder)
    return folder


def video(source: Path, work: Path, count: int) -> Path:
    """A folder that holds one 640×480 H.264 video of one eye."""
    folder = work / f"video-{count}"
    if not folder.exists():
        folder.mkdir(parents=True)
        greys = [read_grey(path) for path in _eyes(source)[0]]
        with av.open(folder / "clip.mp4", "w") as container:
            stream = container.add_stream("libx264", 25, {"crf": "18", "preset": "fast"}, width=640, height=480)
            for number in range(count):
                picture = warped(greys[number * len(greys) // count], number, (640, 480))
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))
            container.mux(stream.encode())
    return folder
