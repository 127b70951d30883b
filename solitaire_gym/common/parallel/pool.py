"""Running a job over many items in a pool of local processes."""

import os
import re
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

import loky

from solitaire_gym.common.parallel.packing import WorkerError, pack_job, run_packed

_AHEAD = 256
"""Items in flight for each worker: enough to work on past a slow one, and flat in memory."""
_DEFAULT_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # A search's tables fill slowly, which is no leak.
}


@contextmanager
def pool_workers(count: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """`Workers` that are `count` processes of this machine."""
    lifeline, held = Pipe(duplex=False)
    environment = {key: os.environ.get(key, value) for key, value in _DEFAULT_ENVIRONMENT.items()}
    pool = loky.ProcessPoolExecutor(
        count, initializer=_become_worker, initargs=(lifeline,), env=environment
    )

    def run(job: Callable[[Any], Any], items: Iterable[Any], needs: object = None) -> Iterator[Any]:
        packed, pending = pack_job(job), deque[Future[Any]]()
        try:
            for item in items:
                pending.append(pool.submit(run_packed, packed, item))
                if len(pending) >= _AHEAD * count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except loky.BrokenProcessPool as error:
            codes = "".join(f" with {code}" for code in re.findall(r"\{(.+)\}", str(error)))
            raise WorkerError(
                f"a worker process died{codes}, as from a crash or a lack of memory"
            ) from error

    with lifeline, held:
        try:
            yield run
        finally:
            pool.shutdown(kill_workers=True)  # Ctrl-C should not wait for searches under way.


def _become_worker(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
