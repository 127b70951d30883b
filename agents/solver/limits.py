"""What one solve may spend."""

import math
import time
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from typing import Literal

from solitaire_gym.common.errors import InputError, quote, whole_number
from solitaire_gym.envs.engine.families import for_each_family
from solitaire_gym.envs.engine.variants import Variant

Verdict = Literal["winnable", "unwinnable", "unknown"]

DEFAULT_SECONDS = 10.0
_MOST_NODES = 10**15
_PROOF_NODES = for_each_family(spider=200_000, maria=3_000_000)
_HINT_NODES = for_each_family(spider=10_000_000, maria=3_000_000)


def proof_nodes(variant: Variant) -> int:
    """A node limit with which the solver wins every deal of a variant's `winnable` list."""
    return _PROOF_NODES[variant.family]


def hint_nodes(variant: Variant) -> list[int]:
    """The node limits that a hint tries in turn by default. The last is a few seconds' worth.

    A larger limit takes other beam widths, and could miss a line that `proof_nodes` finds.
    """
    return sorted({proof_nodes(variant), _HINT_NODES[variant.family]})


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

    def spend(self, nodes: int) -> None:
        """Count these nodes. Raises OutOfBudget if the time is up."""
        self.nodes += nodes
        if time.perf_counter() > self._deadline:
            raise OutOfBudget
