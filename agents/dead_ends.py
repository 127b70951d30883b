"""Telling that a game is over although cards can still be shuffled to and fro."""

import numpy as np

from solitaire_gym.agents.search.pruning import worthwhile_moves
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.moves import MAX_MOVES
from solitaire_gym.envs.engine.table import STOCK, WASTE, Array, height
from solitaire_gym.envs.game import Game, tables_of

_MOST_POSITIONS = 300


def is_dead_end(game: Game) -> bool:
    """Whether the stock is empty, and no moves turn a card, take from the waste or send one home.

    It looks at no hidden card, and says False where there are too many positions to go through.
    """
    root, moves = tables_of(game), np.empty(MAX_MOVES, np.int16)
    if game.won or height(root[0], STOCK):
        return False
    waiting, seen, fixed = [root], set[int](), fixed_counts(root)
    while waiting and len(seen) < _MOST_POSITIONS:
        tables = waiting.pop()
        for move in moves[: worthwhile_moves(tables[0], False, moves)].tolist():
            rules.play((after := tables.copy())[0], move)
            if fixed_counts(after) != fixed:
                return False
            if (key := int(fingerprint(after[0], False, 0))) not in seen:
                seen.add(key)
                waiting.append(after)
    return not waiting


def fixed_counts(tables: Array) -> tuple[int, bytes]:
    """The hidden cards, and where the waste, stock and home begin. Idle moves change none."""
    hidden = int(np.count_nonzero(tables["cards"][0, :DECK_SIZE] >= FACE_DOWN))
    return hidden, tables["start"][0, WASTE:].tobytes()
