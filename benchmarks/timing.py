"""Clocks, and the arguments that the speed benchmarks share."""

import argparse
import os
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

Row = Callable[[Path, Path], None]  # given the source images and the work folder


def run_rows(description: str | None, *rows: Row) -> None:
    by_name = {row.__name__: row for row in rows}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("source", type=Path, help="640×480 eye images, a folder for each eye")
    parser.add_argument("work", type=Path, help="where the large inputs are made and kept")
    parser.add_argument("--rows", nargs="+", choices=by_name, default=by_name)
    options = parser.parse_args()
    for name in options.rows:
        by_name[name](options.source.absolute(), options.work.absolute())


def seconds(work: Callable[..., object], *arguments: object, clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work(*arguments)
    return clock() - started


def spread(times: Iterable[float]) -> str:
    median, high = 1000 * np.percentile(list(times), (50, 95))
    return f"median {median:.1f} ms, 95th percentile {high:.1f} ms"


def watched(*command: object) -> tuple[float, float]:
    """A command's seconds, and the peak in GB of the resident memory of all its processes together."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while True:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(own.memory_info().rss for own in (process, *process.children(recursive=True))))
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.25):
                raise SystemExit(f"{command} failed")
            return time.perf_counter() - started, peak / 1e9


def timed_lines(*command: object) -> None:
    """Print a command's lines, where {launch} stands for the seconds since it was started."""
    started = time.perf_counter()
    with subprocess.Popen(list(map(os.fspath, command)), stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            print("  " + line.rstrip().format(launch=f"{time.perf_counter() - started:.2f} s"), flush=True)
    if process.returncode:
        raise SystemExit(f"{command} failed")
