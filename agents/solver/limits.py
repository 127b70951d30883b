"""What one solve may spend."""

import math
import time
from dataclasses import dataclass
from numbers import Real

from solitaire_gym.common.errors import InputError, quote, whole_number

DEFAULT_SECONDS = 10.0


@dataclass(frozen=True)
class Limits:
    """The limits for one deal. With neither seconds nor nodes given, ten seconds apply."""

    seconds: float | None = None
    max_nodes: int | None = None
    megabytes: int = 512

    def __post_init__(self) -> None:
        seconds = self.seconds
        if seconds is not None and not (isinstance(seconds, Real) and 0 < seconds < math.inf):
            raise InputError(f"seconds must be a number above 0, not {quote(seconds)}")
        if self.max_nodes is not None:
            whole_number("max_nodes", self.max_nodes, 1, 10**15)
        whole_number("megabytes", self.megabytes, 8, 2**20)


class OutOfBudget(Exception):
    """The time or the nodes have run out."""


class Budget:
    """The running account of one solve."""

    def __init__(self, limits: Limits) -> None:
        seconds = limits.seconds or (math.inf if limits.max_nodes else DEFAULT_SECONDS)
        self.started = time.perf_counter()
        # A little is held back for the step under way, and for shortening the line.
        self._deadline = self.started + seconds - min(0.03 * seconds, 0.3)
        self._max_nodes = limits.max_nodes or 10**15
        self.bytes = limits.megabytes * 2**20
        self.nodes = 0

    @property
    def nodes_left(self) -> int:
        return self._max_nodes - self.nodes

    def spend(self, nodes: int) -> None:
        self.nodes += nodes
        if time.perf_counter() > self._deadline:
            raise OutOfBudget
