"""Running independent jobs on local cores or on a Dask cluster."""

import atexit
import gc
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from concurrent.futures import ProcessPoolExecutor as ProcessPool
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from gcnviz.errors import GcnvizError

Job = TypeVar("Job")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker() -> None:
    def follow_parent() -> None:  # a killed command must not leave its workers behind
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    atexit.register(gc.freeze)  # or leaving takes a second, spent collecting torch's objects


@cache
def _libraries() -> ThreadpoolController:
    """Finding them takes as long as a small job."""
    return ThreadpoolController()


def _on_one_thread(function: Callable[[Job], Result], job: Job) -> Result:
    import torch

    torch.set_num_threads(1)
    with _libraries().limit(limits=1, user_api="blas"):
        return function(job)


@contextmanager
def _executor(workers: int, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    if scheduler is None:
        pool = ProcessPool(workers, multiprocessing.get_context("spawn"), _start_worker)
        try:
            yield pool, workers
        finally:
            pool.shutdown(cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise GcnvizError('--scheduler needs Dask: pip install ".[cluster]"') from error
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise GcnvizError(f"no Dask scheduler answers at {scheduler}") from error
    with client:
        yield client.get_executor(pure=False), max(sum(client.nthreads().values()), 8)


def run_jobs(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """Results as they finish. Only a few jobs are in flight, so memory stays flat."""
    workers, waiting = workers or cores(), iter(jobs)
    if workers == 1 and scheduler is None:
        yield from map(function, waiting)
        return
    with _executor(workers, scheduler) as (executor, slots):
        running: set[Future[Result]] = set()
        try:
            while True:
                fresh = islice(waiting, 2 * slots - len(running))
                running |= {executor.submit(_on_one_thread, function, job) for job in fresh}
                if not running:
                    return
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in finished)
        except BrokenExecutor as error:
            raise GcnvizError(
                "a worker died, perhaps for lack of memory; run the same command with fewer "
                "--workers to resume"
            ) from error
