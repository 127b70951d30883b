"""Running a job over many deals on a Ray cluster. Jobs and results travel by value."""

import logging
import socket
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.parallel.packing import pack_job, run_packed

_CONNECT_SECONDS = 3
_RETRIES = 20
_AHEAD = 64
"""Items in flight for each of the cluster's cores."""


@contextmanager
def ray_workers(address: str) -> Iterator[Callable[..., Iterator[Any]]]:
    try:
        import ray
    except ImportError:
        raise InputError('Ray needs the [ray] extra: run pip install ".[ray]" in a clone') from None
    joins = not ray.is_initialized()
    if joins:
        _require_listener(address)
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise InputError(f"cannot join the Ray cluster at {address}: {error}") from None
    # Ray runs a task again when its worker dies, and each task has one result, which is read once.
    task = ray.remote(max_retries=_RETRIES)(_run_same_release)
    release = version("solitaire-gym")

    def run(job: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        packed, pending = ray.put(pack_job(job)), deque[Any]()
        ahead = _AHEAD * max(int(ray.cluster_resources().get("CPU", 1)), 1)
        try:
            for item in items:
                pending.append(task.remote(release, packed, item))
                if len(pending) >= ahead:
                    yield ray.get(pending.popleft())
            while pending:
                yield ray.get(pending.popleft())
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", error)
            raise InputError(f"on the Ray cluster: {str(cause).strip().splitlines()[-1]}") from None

    try:
        yield run
    finally:
        if joins:
            ray.shutdown()


def _run_same_release(release: str, packed: bytes, item: Any) -> Any:
    if (own := version("solitaire-gym")) != release:
        raise InputError(f"a node has solitaire-gym {own}, and this machine {release}")
    return run_packed(packed, item)


def _require_listener(address: str) -> None:
    """Ray itself would keep trying a dead address for minutes."""
    if address == "auto":
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise InputError(
            f"a Ray address is HOST:PORT, ray://HOST:PORT or auto, not {quote(address)}"
        )
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"no Ray cluster answers at {address}: {error}") from None
