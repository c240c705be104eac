"""The speed of the API and of the command."""

import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import cv2
import numpy as np

from benchmarks import inputs
from benchmarks.peers import run_peer
from benchmarks.timing import run_rows, seconds, spread, timed_lines, watched
from iris_core import Collection, analyse, distance_matrix, export, read_grey
from iris_core.dataset.pictures import encode_image
from iris_core.methods.clustering.method import PAPER_VARIANTS, Clustering, occlusion_by_clustering
from iris_core.methods.matching.matcher import Iris
from iris_core.methods.matching.matchers import DEFAULT_MATCHER, MATCHERS
from iris_core.model.geometry import unwrap

COMMAND = Path(sys.executable).with_name("iris-batch")


def some_images(source: Path, work: Path) -> list[Path]:
    cv2.setNumThreads(1)
    return sorted(inputs.pictures(source, work, 2000).rglob("*.jpg"))[::5]


def one_image(source: Path, work: Path) -> None:
    def to_mask(path: Path) -> None:
        encode_image(analyse(read_grey(path)).annotation.iris_mask())

    times = [seconds(to_mask, path, clock=time.process_time) for path in some_images(source, work)][1:]
    print(f"API, decode to template and mask, CPU: mean {1000 * np.mean(times):.1f} ms, {spread(times)}")


def matching(source: Path, work: Path) -> None:
    greys = [read_grey(path) for path in some_images(source, work)]
    analyses = [analyse(grey) for grey in greys]
    rings = [(grey, found.annotation.ring) for grey, found in zip(greys, analyses, strict=True)]
    irises = [Iris(grey, ring, unwrap(grey, ring), unwrap(grey, ring) > 0) for grey, ring in rings if ring]
    print("API, encoding:", spread(seconds(MATCHERS[DEFAULT_MATCHER].encode, iris) for iris in irises))
    templates = [found.template for found in analyses] * 5
    distance_matrix(templates[:2])
    pairs = len(templates) * (len(templates) - 1) / 2
    print(f"API, comparisons on one core: {pairs / seconds(distance_matrix, templates):,.0f} a second")
    run_peer("open_iris", work)


def clustering(source: Path, work: Path) -> None:
    greys = map(read_grey, some_images(source, work)[::40])
    eyes = [(grey, ring) for grey in greys if (ring := analyse(grey).annotation.ring)]
    occlusion_by_clustering(*eyes[0], Clustering())
    times = {own: [seconds(occlusion_by_clustering, *eye, own) for eye in eyes] for own in PAPER_VARIANTS}
    tracemalloc.start()
    for variant in PAPER_VARIANTS:
        occlusion_by_clustering(*eyes[0], variant)
    print("API, the paper's best clustering:", spread(times[Clustering()]))
    print(f"API, any clustering: at most {1000 * max(map(max, times.values())):.0f} ms", end=" ")
    print(f"and {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB of arrays")
    tracemalloc.stop()


def cores(source: Path, work: Path) -> None:
    folder = inputs.pictures(source, work, 2000)
    for workers in (1, 2):
        with tempfile.TemporaryDirectory(dir=work) as new:
            took, _ = watched(COMMAND, "export", folder, f"{new}/out", "--project", new, "--workers", workers)
        print(f"command, export of 2,000 new images, {workers} workers: {took:.1f} s")
    with tempfile.TemporaryDirectory(dir=work) as new, Collection(folder, new) as collection:
        print(f"API, the same on all cores: {seconds(export, collection, f'{new}/out'):.1f} s")


def small(source: Path, work: Path) -> None:
    for name, folder in (("20 images", inputs.pictures(source, work, 20)), ("video", inputs.video(source, work, 1000))):
        with tempfile.TemporaryDirectory(dir=work) as new:
            took, memory = watched(COMMAND, "export", folder, f"{new}/out", "--project", new, "--write", "chosen")
        print(f"command, {name} to chosen frame: {took:.1f} s, {memory:.2f} GB")


def scale(source: Path, work: Path) -> None:
    for count in (7000, 70_000):
        folder = inputs.pictures(source, work, count)
        with tempfile.TemporaryDirectory(dir=work) as new:
            took, memory = watched(COMMAND, "export", folder, f"{new}/out", "--project", new)
            print(f"command, export of {count:,} new images: {took:.0f} s, {memory:.2f} GB", flush=True)
            written = (cache := Path(new, "cache.sqlite")).stat().st_mtime_ns
            print(f"API, reopening: {seconds(lambda: Collection(folder, new).close()):.2f} s")  # noqa: B023
            timed_lines(sys.executable, "-m", "benchmarks.launch", folder, new)
            print(f"  cache of {cache.stat().st_size / 1e6:.0f} MB, unchanged: {cache.stat().st_mtime_ns == written}")


def all_pairs(source: Path, work: Path) -> None:
    folder = inputs.pictures(source, work, 20_000)
    with tempfile.TemporaryDirectory(dir=work) as new:
        watched(COMMAND, "export", folder, f"{new}/out", "--project", new, "--write", "chosen")
        took, memory = watched(COMMAND, "evaluate", folder, f"{new}/report", "--project", new)
    print(f"command, evaluation of 20,000 analysed images: {took:.0f} s, {memory:.2f} GB")


if __name__ == "__main__":
    run_rows(__doc__, one_image, matching, clustering, cores, small, scale, all_pairs)
