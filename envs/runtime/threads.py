"""Sharing the games of a batch among threads."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

MAX_THREADS = 256
PARTS_PER_THREAD = 4
"""More parts than threads, so that a thread that starts late or runs slowly holds up nobody."""


def share_out(work: Callable[[slice], None], size: int, threads: int) -> None:
    """Call `work` once on each part of `range(size)`, on this thread and `threads - 1` more."""
    count = min(size, threads * PARTS_PER_THREAD)
    edges = [size * part // count for part in range(count + 1)]
    parts = deque(slice(*span) for span in pairwise(edges))

    def work_through(take: Callable[[], slice]) -> None:
        while True:
            try:
                part = take()
            except IndexError:
                return
            work(part)

    # Taken from opposite ends, most games stay in the same core's cache from step to step.
    pending = [_helpers(os.getpid()).submit(work_through, parts.pop) for _ in range(threads - 1)]
    work_through(parts.popleft)
    for future in pending:
        if not future.cancel():
            future.result()


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """One pool for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(MAX_THREADS)
