"""Spreads work over processes."""

import json
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import AbstractContextManager, suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

import cv2
from threadpoolctl import ThreadpoolController

from iris_core.errors import UserError
from iris_core.progress import Progress

T = TypeVar("T")
R = TypeVar("R")

_REPORT_SECONDS = 0.1
_WORKER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    # Or glibc gives each picture's arrays back to the system, and the next picture faults their pages in again.
    "MALLOC_TOP_PAD_": str(32 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}


class WorkerDiedError(UserError):
    """A worker process ended abruptly twice on `job`."""

    def __init__(self, job: object) -> None:
        super().__init__(
            "A worker process ended abruptly, and again when its job was repeated. It may have run out of memory, "
            "or a damaged file may have crashed a decoder. Run it again with fewer workers to go on from here."
        )
        self.job = job


def worker_count(requested: int | None, jobs: int | None = None) -> int:
    """All cores unless a number is requested, but none for a few `jobs`: starting a process takes longer."""
    if requested is not None:
        return requested
    import loky

    return 0 if jobs is not None and jobs < 40 else int(loky.cpu_count())


def in_parallel(work: Callable[[T], R], jobs: Iterable[T], workers: int) -> Iterator[R]:
    """Results as they finish. Jobs are drawn only as workers free up; with 0 workers they run here.

    When a worker dies, the jobs that were under way run again, one at a time, so `work` must bear being repeated.
    A job that loses its worker then too raises `WorkerDiedError`.
    """
    if not workers:
        yield from map(work, jobs)
        return
    running: dict[Future[R], T] = {}

    def finished() -> Iterator[R]:
        done = wait(running, return_when=FIRST_COMPLETED).done
        if any(isinstance(future.exception(), BrokenExecutor) for future in done):
            done = wait(running).done  # the whole pool goes down with one worker
        for future in done:
            job = running.pop(future)
            yield _run_alone(work, job, workers) if isinstance(future.exception(), BrokenExecutor) else future.result()

    try:
        for job in jobs:
            running[_submit(work, job, workers)] = job
            if len(running) > workers + 1:
                yield from finished()
        while running:
            yield from finished()
    finally:
        for future in running:
            future.cancel()


def in_a_worker(work: Callable[[Progress], R], progress: Progress) -> R:
    """One long job, whose reports are passed on to `progress`. If that cancels, the job ends at its next report."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        reports = Path(scratch, "reports")
        reports.touch()
        future = _submit(work, partial(_report, reports), 1)
        while not wait([future], _REPORT_SECONDS).done:
            if lines := reports.read_text().split("\n")[:-1]:  # the last may be half written
                progress(*json.loads(lines[-1]))
        try:
            return future.result()
        except BrokenExecutor as error:
            raise UserError("A worker process ended abruptly. It may have run out of memory.") from error


def _report(reports: Path, stage: str, done: int, total: int) -> None:
    """Raises `FileNotFoundError` once nobody is listening."""
    with reports.open("a") as file:
        print(json.dumps([stage, done, total]), file=file)


def _submit(work: Callable[[T], R], job: T, workers: int) -> Future[R]:
    # Unlike multiprocessing's, these workers do not run the caller's script again. A broken pool is replaced.
    import loky

    pool = loky.get_reusable_executor(
        workers,
        initializer=_start_worker,
        initargs=(os.getpid(), str(Path.cwd()), list(sys.path)),
        env=_WORKER_ENVIRONMENT,
    )
    future: Future[R] = Future()
    try:
        future = pool.submit(work, job)
    except BrokenExecutor as error:
        future.set_exception(error)
    return future


def _run_alone(work: Callable[[T], R], job: T, workers: int) -> R:
    try:
        return _submit(work, job, workers).result()
    except BrokenExecutor as error:
        raise WorkerDiedError(job) from error


def in_batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def one_blas_thread() -> AbstractContextManager[object]:
    """For small products. While another core is busy, BLAS's threads make them twenty times slower."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _start_worker(owner_id: int, folder: str, module_paths: list[str]) -> None:
    """With other arguments the pool starts anew, so workers find a researcher's own code wherever their owner does."""
    sys.path[:] = [str(Path(folder, path)) for path in module_paths]
    # After a kill, a worker would wait for ever to hand in its result.
    threading.Thread(target=_leave_with, args=(owner_id,), daemon=True).start()
    cv2.setNumThreads(1)
    if hasattr(os, "nice"):
        os.nice(10)  # a window comes first


def _leave_with(owner_id: int) -> None:
    import psutil  # on Windows, os.getppid() stays the same after the parent has gone

    with suppress(psutil.NoSuchProcess):
        owner = psutil.Process(owner_id)
        while owner.is_running() and owner.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)
