"""Named places in a vector of features."""

import numpy as np

SUMMARY_SIZE = 128


class Layout:
    """Hands out the places of a summary, and notes how large each feature tends to be.

    Features are counted in integers, which add faster than floats. Multiplied by `unit` they are
    in natural units, where one move makes a change of about 1. Multiplied again by `scale`, a
    whole position's features are about 1.
    """

    def __init__(self) -> None:
        self.scale = np.zeros(SUMMARY_SIZE, np.float32)
        self.unit = np.zeros(SUMMARY_SIZE, np.float32)
        self._used = 0

    def add(self, typical: float = 1, size: int = 1, unit: float = 1) -> int:
        """Reserve `size` places for a feature, and return the first."""
        first, self._used = self._used, self._used + size
        self.scale[np.arange(first, self._used)] = 1 / typical
        self.unit[first : self._used] = unit
        return first
