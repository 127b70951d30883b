"""Ties Gymnasium's `np_random` to a batch's deals. All use of Gymnasium's private parts is here.

Compiled code draws deals from a stream for each game, and cannot call a NumPy generator. So that
`np_random` still decides the deals, as Gymnasium promises, setting it sets the streams, and the
generator that an env makes carries its streams into any copy.
"""

from typing import Any

import numpy as np

from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.runtime.batch import Batch, Seed, checked_seed

_UNKNOWN_SEED = -1
"""Gymnasium's `np_random_seed` for a generator that was given and not made."""


class _CarryingSeeds(np.random.SeedSequence):
    """A generator takes no attributes, but its seed sequence does, and is copied with it."""

    episodes: Array = np.empty(0)


class SeededDeals:
    """A base for `gymnasium.Env` and `VectorEnv`, which both keep the same two attributes."""

    _batch: Batch
    _np_random: Any
    _np_random_seed: Any

    @property
    def np_random(self) -> np.random.Generator:
        """The env's generator. Setting it, or seeding a reset, decides the deals to come."""
        generator: np.random.Generator = self._np_random
        return generator

    @np_random.setter
    def np_random(self, generator: np.random.Generator | None) -> None:
        if generator is None:
            self._seed(None)
        else:
            self._batch.episodes["stream"] = _streams_of(generator, self._batch.size)
            self._np_random, self._np_random_seed = generator, _UNKNOWN_SEED

    def _seed(self, seed: Seed) -> None:
        """Seed the deals and `np_random` alike; None takes a seed from the system."""
        seed = checked_seed(seed, self._batch.size)
        if isinstance(seed, list):
            self._batch.seed(seed)
            self._np_random_seed = _UNKNOWN_SEED if None in seed else tuple(seed)
            return
        seeds = _CarryingSeeds(seed)
        seeds.episodes = self._batch.episodes
        self._np_random, self._np_random_seed = np.random.default_rng(seeds), seeds.entropy
        self._batch.seed(self._np_random_seed)


def _streams_of(generator: np.random.Generator, size: int) -> Array:
    bits = generator.bit_generator
    seeds = bits.seed_seq
    if isinstance(seeds, _CarryingSeeds) and len(seeds.episodes) == size:
        return seeds.episodes["stream"]
    is_unused = isinstance(seeds, np.random.SeedSequence) and (
        bits.state == np.random.PCG64(seeds).state
    )
    # Always drawn, so that envs which are given one generator do not all get the same deals.
    drawn = generator.integers(2**64, size=size, dtype=np.uint64)
    # `default_rng(7)` deals what `reset(seed=7)` deals, as in any other env.
    return seeds.generate_state(size, np.uint64) if is_unused else drawn
