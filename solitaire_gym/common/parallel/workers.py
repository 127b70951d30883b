"""Running a job over many items: in this process, in a pool of local ones, or on Ray."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol, TypeVar

import loky

from solitaire_gym.common.errors import whole_number
from solitaire_gym.common.parallel.cluster import ray_workers
from solitaire_gym.common.parallel.packing import Needs
from solitaire_gym.common.parallel.pool import pool_workers

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_JOBS = 1024


class Workers(Protocol):
    def __call__(
        self,
        job: Callable[[Item], Result],
        items: Iterable[Item],
        needs: Callable[[Item], Needs] | None = None,
    ) -> Iterator[Result]:
        """The job's result for each item, in the order of the items. Only a cluster has needs."""


def open_workers(jobs: int, ray: str | None) -> AbstractContextManager[Workers]:
    """`jobs` processes, where 0 means one for each core; or else the Ray cluster at `ray`."""
    jobs = whole_number("jobs", jobs, 0, MAX_JOBS)
    if ray is not None:
        if jobs != 1:
            warnings.warn("jobs is ignored on Ray, which uses the whole cluster", stacklevel=3)
        return ray_workers(ray)
    count = jobs or loky.cpu_count()
    return nullcontext(in_this_process) if count == 1 else pool_workers(count)


def in_this_process(
    job: Callable[[Item], Result],
    items: Iterable[Item],
    needs: Callable[[Item], Needs] | None = None,
) -> Iterator[Result]:
    """The simplest `Workers`. `map` would take a job's `StopIteration` for the end of the items."""
    for item in items:
        yield job(item)
