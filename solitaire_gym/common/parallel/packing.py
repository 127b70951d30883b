"""Sending a job to the project's own worker processes. Nothing from a file is unpickled here."""

import pickle
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import cloudpickle

from solitaire_gym.common.errors import InputError


class WorkerError(InputError):
    """A job could not be sent to a worker, or the worker died."""


class Needs(NamedTuple):
    """What one item reserves on a cluster."""

    cores: int = 1
    gpu: bool = False


def pack_job(job: Callable[[Any], Any]) -> bytes:
    """The job as bytes. Raises `WorkerError` if it holds something that cannot travel."""
    try:
        return bytes(cloudpickle.dumps(job))
    except (Exception, SystemExit) as error:  # Pickling runs the user's code.
        raise WorkerError(f"it cannot be sent to other processes: {error!r}") from error


def run_packed(packed: bytes, item: Any) -> Any:
    """The result of a packed job for one item."""
    return _unpacked(packed)(item)


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> Callable[[Any], Any]:
    """A worker keeps its job, and with it the loaded agent, from one item to the next."""
    try:
        job: Callable[[Any], Any] = pickle.loads(packed)
    except (Exception, SystemExit) as error:
        raise WorkerError(f"it cannot be rebuilt in another process: {error!r}") from error
    return job
