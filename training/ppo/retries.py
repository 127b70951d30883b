"""Lost games begin again before their last deal, since that is where a policy loses most."""

import numpy as np

from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN
from solitaire_gym.envs.engine.table import STOCK, Array
from solitaire_gym.envs.runtime.episodes import NO_DEAL, PLAYING, START, WON


class Retries:
    """Keeps for each game of a batch where its retries start, and how many are left."""

    def __init__(self, counts: Array, seed: int) -> None:
        self._counts, self._random = counts, np.random.default_rng(seed)
        self._left, self._is_retry = np.zeros_like(counts), np.zeros(len(counts), bool)
        self.starts = np.zeros(len(counts), START)
        self.starts["deal"] = NO_DEAL

    def see(self, episodes: Array) -> None:
        """Call this before each step."""
        tables = episodes["table"]
        has_stock = tables["start"][:, STOCK + 1] > tables["start"][:, STOCK]
        np.copyto(self.starts["table"], tables, where=has_stock & ~self._is_retry)

    def among(self, games: Array, episodes: Array) -> Array:
        """Those of these ended games that are to be retried. Their hidden cards are shuffled."""
        is_lost = ~np.isin(episodes["end"][games], (PLAYING, WON))
        lost = games[is_lost & ~self._is_retry[games]]
        self._left[lost] = self._counts[lost]
        self._is_retry[games] = self._left[games] > 0
        retried = games[self._is_retry[games]]
        self._left[retried] -= 1
        for game in retried:
            cards = self.starts["table"]["cards"][game, :DECK_SIZE]
            cards[cards >= FACE_DOWN] = self._random.permutation(cards[cards >= FACE_DOWN])
        return retried
