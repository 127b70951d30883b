"""Games that begin where an earlier one hung in the balance.

Where most games are won with ease, the few hard positions hold most of the network's error.
"""

from collections.abc import Sequence

import numpy as np

from solitaire_gym.envs.engine.table import blank_tables
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.observations.reading import sample_table
from solitaire_gym.training.self_play.games import Played, Start


def restarts(
    variant: Variant, games: Sequence[Played], count: int, random: np.random.Generator
) -> list[Start]:
    """As many as `count` starts from positions of these games, with the hidden cards shuffled."""
    # Restarts of restarts would drift to the last deal, and a leaf may hide a card that has turned.
    passed = [game.samples[::2] for game in games if not game.is_restart]
    if not (count and passed):
        return []
    samples = np.concatenate(passed)
    doubts = np.square(samples["target"] * (1 - samples["target"]), dtype=float)
    if not doubts.any():
        return []
    boards = random.choice(samples["board"], count, p=doubts / doubts.sum())
    streams, seeds = random.integers(2**64, size=(2, count), dtype=np.uint64)
    tables = blank_tables(variant, count)
    return [
        Start(tables[row : row + 1], seeds[row], is_restart=True)
        for row in range(count)
        if sample_table(boards[row], streams[row], tables[row])
    ]
