"""Independent jobs on threads or on any executor, in order, with progress and a clean stop."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from typing import TypeVar

import numba

from toolkit.core.checks import check_count
from toolkit.core.progress import track

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_worker = threading.local()


def _mark_worker(abandoned: threading.Event) -> None:
    _worker.abandoned = abandoned


def stop_if_abandoned() -> None:
    """For a job that runs for minutes: an interrupt reaches only the main thread."""
    if hasattr(_worker, "abandoned") and _worker.abandoned.is_set():
        raise CancelledError


def run_jobs(
    function: Callable[[Job], Outcome],
    jobs: Sequence[Job],
    label: str,
    *,
    threads: int | None = None,
    executor: Executor | None = None,
) -> list[Outcome]:
    """Apply `function` to each job. An interrupt cancels the jobs that have not started."""
    if executor is not None:
        futures = [executor.submit(function, job) for job in jobs]
        try:
            return [future.result() for future in track(futures, len(jobs), label)]
        finally:
            for future in futures:
                future.cancel()
    threads = check_count("threads", vars(numba.config)["NUMBA_NUM_THREADS"] if threads is None else threads, 1, 4096)
    if hasattr(_worker, "abandoned"):  # the outer loop already has the threads and the bar
        return [function(job) for job in jobs]
    if threads == 1 or len(jobs) < 2:
        return [function(job) for job in track(jobs, len(jobs), label)]
    abandoned = threading.Event()
    with ThreadPoolExecutor(threads, initializer=_mark_worker, initargs=(abandoned,)) as pool:
        try:
            return run_jobs(function, jobs, label, executor=pool)
        finally:
            abandoned.set()


def batches(count: int, size: int) -> list[range]:
    """Split `range(count)` into runs of at most `size`."""
    return [range(start, min(start + size, count)) for start in range(0, count, size)]
