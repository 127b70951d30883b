"""What one solve may spend."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from typing import Literal

from solitaire_gym.common.errors import InputError, quote, whole_number
from solitaire_gym.envs.engine.variants import Variant

Verdict = Literal["winnable", "unwinnable", "unknown"]

DEFAULT_SECONDS = 10.0
_MOST_NODES = 10**15
_PROOF_NODES = 200_000
_FEWER_PROOF_NODES = {"forty-thieves": 30_000}
"""Where most candidates fail, giving up on them sooner finds the others faster."""


def proof_nodes(variant: Variant) -> int:
    """The node limit with which the solver wins every deal of a variant's `winnable` list."""
    return _FEWER_PROOF_NODES.get(variant.name, _PROOF_NODES)


@dataclass(frozen=True)
class Limits:
    """The limits for one deal. With neither seconds nor nodes given, ten seconds apply.

    Raises:
        InputError: If a limit is not a number in its range.
    """

    seconds: float | None = None
    max_nodes: int | None = None
    megabytes: int = 512

    def __post_init__(self) -> None:
        seconds = self.seconds
        if seconds is not None and not (isinstance(seconds, Real) and 0 < seconds < math.inf):
            raise InputError(f"seconds must be a number above 0, not {quote(seconds)}")
        # NumPy's numbers become Python's, which cannot overflow and can be written as JSON.
        store = partial(object.__setattr__, self)
        if seconds is not None:
            store("seconds", int(seconds) if isinstance(seconds, Integral) else float(seconds))
        if self.max_nodes is not None:
            store("max_nodes", whole_number("max_nodes", self.max_nodes, 1, _MOST_NODES))
        store("megabytes", whole_number("megabytes", self.megabytes, 8, 2**20))


class OutOfBudget(Exception):
    """The time or the nodes have run out."""


class Budget:
    """The running account of one solve."""

    def __init__(self, limits: Limits) -> None:
        seconds = limits.seconds or (math.inf if limits.max_nodes else DEFAULT_SECONDS)
        self.started = time.perf_counter()
        # A little is held back for the step under way, and for shortening the line.
        self._deadline = self.started + seconds - min(0.03 * seconds, 0.3)
        self._max_nodes = limits.max_nodes or _MOST_NODES
        self.bytes = limits.megabytes * 2**20
        self.nodes = 0

    @property
    def nodes_left(self) -> int:
        """How many more positions may be generated."""
        return self._max_nodes - self.nodes

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.perf_counter()

    def times_left(self, seconds_before: float) -> float:
        """How often the time since `seconds_left` had this value fits into what is left."""
        left = self.seconds_left
        return left if left == math.inf else left / max(seconds_before - left, 1e-9)

    @contextmanager
    def part(self, nodes: int) -> Iterator[None]:
        """Allow only so many nodes in the block, which ends when they or the time run out."""
        whole, self._max_nodes = self._max_nodes, min(self._max_nodes, self.nodes + nodes)
        with suppress(OutOfBudget):
            yield
        self._max_nodes = whole

    def spend(self, nodes: int) -> None:
        """Count these nodes. Raises OutOfBudget if the time is up."""
        self.nodes += nodes
        if time.perf_counter() > self._deadline:
            raise OutOfBudget
