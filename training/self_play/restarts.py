"""Games that begin where an earlier one hung in the balance.

Where most games are won with ease, the few hard positions hold most of the network's error.
"""

from collections.abc import Sequence

import numpy as np

from solitaire_gym.envs.engine.table import blank_tables
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.observations.reading import sample_table
from solitaire_gym.training.self_play.games import Played, Start
from solitaire_gym.training.self_play.targets import SAMPLE


class Restarts:
    """The positions of some games, to be drawn by how much their result was in doubt."""

    def __init__(self, variant: Variant, games: Sequence[Played]) -> None:
        # Restarts of restarts would drift to the last deal. A leaf may hide a card that has turned.
        passed = [game.samples[::2] for game in games if not game.is_restart]
        samples = np.concatenate([np.empty(0, SAMPLE), *passed])
        self._variant, self._boards, values = variant, samples["board"], samples["target"]
        self._doubts = np.square(values * (1 - values), dtype=float).cumsum()

    def draw(self, count: int, random: np.random.Generator) -> list[Start]:
        """As many as `count` starts, each with its hidden cards shuffled."""
        if not len(self._boards):
            return []
        boards = self._boards[self._doubts.searchsorted(random.random(count) * self._doubts[-1])]
        streams, seeds = random.integers(2**64, size=(2, count), dtype=np.uint64)
        tables = blank_tables(self._variant, count)
        return [
            Start(tables[row : row + 1], seeds[row], is_restart=True)
            for row in range(count)
            if sample_table(boards[row], streams[row], tables[row])
        ]
