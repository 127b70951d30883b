"""Running a job over many deals: in this process, in a pool of local ones, or on Ray."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Protocol, TypeVar

from solitaire_gym.common.errors import InputError, whole_number
from solitaire_gym.common.parallel.cluster import ray_workers
from solitaire_gym.common.parallel.packing import pack_job, run_packed

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_JOBS = 1024
_AHEAD = 256
"""Items in flight for each worker: enough to work on past a slow one, and flat in memory."""


class Workers(Protocol):
    def __call__(self, job: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """The job's result for each item, in the order of the items."""


@contextmanager
def open_workers(jobs: int, ray: str | None) -> Iterator[Workers]:
    """`jobs` processes, where 0 means one for each core; or else the Ray cluster at `ray`."""
    if ray is not None:
        with ray_workers(ray) as workers:
            yield workers
        return
    count = whole_number("jobs", jobs, 0, MAX_JOBS) or _cores()
    if count == 1:
        yield lambda job, items: map(job, items)
        return
    # Not fork: torch and Numba hold threads and locks that a fork would copy in mid-use.
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _become_worker)

    def run(job: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        packed = pack_job(job)
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(run_packed, packed, item))
            if len(pending) >= _AHEAD * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    try:
        yield run
    except BrokenProcessPool:
        raise InputError(
            "a worker process died; a script that sets jobs needs an "
            '`if __name__ == "__main__":` guard'
        ) from None
    finally:
        # The executor would wait for searches under way, and Ctrl-C should not.
        for process in list(pool._processes.values()):
            process.kill()
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _become_worker() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("OMP_NUM_THREADS", "1")

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
