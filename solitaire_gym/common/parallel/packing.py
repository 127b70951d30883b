"""Sending a job to the project's own worker processes. Nothing from a file is unpickled here."""

import pickle
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import cloudpickle

from solitaire_gym.common.errors import InputError


def pack_job(job: Callable[[Any], Any]) -> bytes:
    try:
        return bytes(cloudpickle.dumps(job))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"this agent cannot be sent to other processes: {error}") from None


def run_packed(packed: bytes, item: Any) -> Any:
    return _unpacked(packed)(item)


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> Callable[[Any], Any]:
    """A worker keeps its job, and with it the loaded agent, from one item to the next."""
    job: Callable[[Any], Any] = pickle.loads(packed)
    return job
