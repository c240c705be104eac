"""Spreads work over processes."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, as_completed, wait
from contextlib import AbstractContextManager
from functools import cache
from itertools import islice
from typing import TypeVar

import cv2
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")


def worker_count(requested: int | None, jobs: int | None = None) -> int:
    """All cores unless a number is requested, but none for a few `jobs`: starting a process takes longer."""
    if requested is not None:
        return requested
    import loky

    return 0 if jobs is not None and jobs < 40 else int(loky.cpu_count())


def in_parallel(work: Callable[[T], R], jobs: Iterable[T], workers: int) -> Iterator[R]:
    """Results as they finish. Jobs are drawn only as workers free up; with 0 workers they run here."""
    if not workers:
        yield from map(work, jobs)
        return
    # Unlike multiprocessing's, these workers do not run the caller's script again.
    import loky

    pool = loky.get_reusable_executor(workers, initializer=_start_worker, env={"OPENBLAS_NUM_THREADS": "1"})
    running: set[Future[R]] = set()
    try:
        for job in jobs:
            running.add(pool.submit(work, job))
            if len(running) > workers + 1:
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in finished)
        yield from (future.result() for future in as_completed(running))
    finally:
        for future in running:
            future.cancel()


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


def _start_worker() -> None:
    def leave_with(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    # After a kill, a worker would wait for ever to hand in its result.
    threading.Thread(target=leave_with, args=(os.getppid(),), daemon=True).start()
    cv2.setNumThreads(1)
    if hasattr(os, "nice"):
        os.nice(10)  # a window comes first
