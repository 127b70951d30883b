"""Running a job over many items on a Ray cluster. Jobs and results travel by value."""

import logging
import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.parallel.packing import Needs, WorkerError, pack_job, run_packed
from solitaire_gym.common.versions import build

_CONNECT_SECONDS = 3
_RETRIES = 20
_AHEAD = 64
"""Items in flight for each of the cluster's cores."""


@contextmanager
def ray_workers(address: str) -> Iterator[Callable[..., Iterator[Any]]]:
    """`Workers` on the cluster at this address, or on the one that the program has joined."""
    with _joined(address) as ray:
        yield _workers(ray)


@contextmanager
def ray_stream(address: str) -> Iterator["Stream"]:
    """A `Stream` on that cluster."""
    with _joined(address) as ray, closing(Stream(ray)) as stream:
        yield stream


class Stream:
    """Keeps every core of a cluster busy with one job, and gives its results as they come."""

    def __init__(self, ray: Any) -> None:
        self._ray, self._pending = ray, list[Any]()
        self._task, self._release = ray.remote(max_retries=_RETRIES)(_run_with_shared), build()

    def take(self, count: int, packed: bytes, shared: Any, items: Iterator[Any]) -> list[Any]:
        """The next `count` results, some of them from tasks that earlier calls began.

        The job gets pairs of `shared`, which travels once to each node, and an item. As many tasks
        again are left waiting, so that no core is idle between calls.
        """
        ray, results = self._ray, list[Any]()
        try:
            shared, cores = ray.put(shared), int(ray.cluster_resources().get("CPU", 1))
            while True:
                for item in islice(items, max(cores + count - len(self._pending), 0)):
                    self._pending.append(self._task.remote(self._release, packed, shared, item))
                if len(results) == count:
                    return results
                [ready], self._pending = ray.wait(self._pending)
                results.append(ray.get(ready))
        except ray.exceptions.RayError as error:
            raise local_error(getattr(error, "cause", None) or error) from None

    def close(self) -> None:
        for task in self._pending:
            self._ray.cancel(task)


@contextmanager
def _joined(address: str) -> Iterator[Any]:
    """The `ray` module, connected. A connection that the program made is left open."""
    try:
        import ray
    except ImportError:
        raise InputError('Ray needs the [ray] extra: run pip install ".[ray]" in a clone') from None
    if ray.is_initialized():
        yield ray
        return
    _require_listener(address)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(f"cannot join the Ray cluster at {address}: {error}") from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _workers(ray: Any) -> Callable[..., Iterator[Any]]:
    # Ray runs a task again when its worker dies, and each task has one result, which is read once.
    task = ray.remote(max_retries=_RETRIES)(_run_same_release)
    # A worker would keep its first GPU, and `options` cannot set `max_calls`.
    large_task = ray.remote(max_retries=_RETRIES, max_calls=1)(_run_and_retire)
    release = build()

    def run(
        job: Callable[[Any], Any], items: Iterable[Any], needs: Callable[[Any], Needs] | None = None
    ) -> Iterator[Any]:
        packed, pending = ray.put(pack_job(job)), deque[Any]()
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        ahead = _AHEAD * max(int(sum(node.get("CPU", 0) for node in nodes)), 1)
        try:
            for item in items:
                sized = large_task.options(**reservation(needs(item), nodes)) if needs else task
                pending.append(sized.remote(release, packed, item))
                if len(pending) >= ahead:
                    yield ray.get(pending.popleft())
            while pending:
                yield ray.get(pending.popleft())
        except ray.exceptions.RayError as error:
            raise local_error(getattr(error, "cause", None) or error) from None

    return run


def reservation(needs: Needs, nodes: Sequence[Mapping[str, float]]) -> dict[str, int]:
    """Ray's options for a task, cut down to what some node has, or it would wait for ever."""
    with_gpu = [node for node in nodes if needs.gpu and node.get("GPU", 0) >= 1]
    most = max((int(node.get("CPU", 0)) for node in with_gpu or nodes), default=0)
    return {"num_cpus": max(min(needs.cores, most), 1), "num_gpus": int(bool(with_gpu))}


def local_error(remote: BaseException) -> InputError:
    """The error to raise here for one that a task raised on the cluster."""
    if isinstance(remote, InputError):
        return remote
    lines = str(remote).strip().splitlines()
    return WorkerError(": ".join(["on the Ray cluster", type(remote).__name__, *lines[-1:]]))


def _run_same_release(release: str, packed: bytes, item: Any) -> Any:
    if (own := build()) != release:
        raise InputError(f"a node has solitaire-gym {own}, and this machine {release}")
    return run_packed(packed, item)


def _run_with_shared(release: str, packed: bytes, shared: Any, item: Any) -> Any:
    return _run_same_release(release, packed, (shared, item))


def _run_and_retire(release: str, packed: bytes, item: Any) -> Any:
    """A function of its own, since a cluster keeps one `max_calls` for each function."""
    return _run_same_release(release, packed, item)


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
