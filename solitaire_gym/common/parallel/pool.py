"""Running a job over many items in a pool of local processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from ctypes import c_bool
from typing import Any

from solitaire_gym.common.parallel.packing import WorkerError, pack_job, run_packed

_AHEAD = 256
"""Items in flight for each worker: enough to work on past a slow one, and flat in memory."""
_MOST_ON_WINDOWS = 61


@contextmanager
def pool_workers(count: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """`Workers` that are `count` processes of this machine."""
    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    # Not fork: torch and Numba hold threads and locks that a fork would copy in mid-use.
    context = multiprocessing.get_context("spawn")
    has_started = context.RawValue(c_bool, False)
    pool = ProcessPoolExecutor(count, context, _become_worker, (has_started,))
    processes = pool._processes  # Before Python 3.14 there is no public way to end them.

    def run(job: Callable[[Any], Any], items: Iterable[Any], needs: object = None) -> Iterator[Any]:
        packed, pending = pack_job(job), deque[Future[Any]]()
        try:
            for item in items:
                with _one_thread_each():  # A submission may start a worker.
                    pending.append(pool.submit(run_packed, packed, item))
                if len(pending) >= _AHEAD * count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenProcessPool:
            pool.shutdown()
            codes = [process.exitcode for process in processes.values()]
            raise WorkerError(_cause_of_death(has_started.value, codes)) from None

    try:
        yield run
    finally:
        # The executor would wait for searches under way, and Ctrl-C should not.
        for process in list(processes.values()):
            process.kill()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """NumPy reads this variable as it loads, which in a worker is before any code of ours runs."""
    is_chosen = "OMP_NUM_THREADS" in os.environ
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    try:
        yield
    finally:
        if not is_chosen:
            os.environ.pop("OMP_NUM_THREADS", None)


def _cause_of_death(has_started: bool, codes: list[int | None]) -> str:
    # The pool ends the other workers with SIGTERM.
    code = next((code for code in codes if code not in (None, -signal.SIGTERM)), None)
    code = -signal.SIGTERM if code is None else code
    if code < 0:
        return f"a worker process died of signal {-code}, as from a crash or a lack of memory"
    if has_started:
        return f"a worker process died with exit status {code}"
    return (
        "a worker process died as it started; a script that sets jobs needs an "
        '`if __name__ == "__main__":` guard'
    )


def _become_worker(has_started: c_bool) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    has_started.value = True

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
