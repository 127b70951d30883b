"""Giving faces to the cards of a table that are not known."""

import numpy as np

from solitaire_gym.common.errors import whole_number
from solitaire_gym.envs.engine.cards import ACE, DECK_SIZE, FACE_DOWN, KING, face_of
from solitaire_gym.envs.engine.deals import PACK_SUITS, shuffle
from solitaire_gym.envs.engine.table import HOME, Array, Table
from solitaire_gym.envs.engine.variants import PACKS
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.jit.intrinsics import scratch

MAX_SEED = 2**128


def streams_from(seed: int | None, count: int) -> Array:
    """States for so many generators. Nearby seeds share none, and None asks the system."""
    seed = None if seed is None else whole_number("seed", seed, 0, MAX_SEED)
    return np.random.SeedSequence(seed).generate_state(count, np.uint64)


@compiled
def draw_unknown_cards(table: Table, stream: np.uint64) -> bool:
    """Shuffle the cards that are missing into the places of the unknown ones.

    Every arrangement is equally likely. Returns False if the table has too many of some card.
    """
    missing, cards, count = scratch(FACE_DOWN, np.int16), scratch(DECK_SIZE, np.int8), 0
    for pack in range(PACKS):
        for rank in range(ACE, KING + 1):
            missing[16 * PACK_SUITS[table.variant, pack] + rank] += 1
    for index in range(table.start[HOME]):
        missing[face_of(table.cards[index])] -= 1
    for suit in range(4):
        for rank in range(ACE, KING + 1):
            built = (rank <= table.foundations[suit, 0]) + (rank <= table.foundations[suit, 1])
            copies = missing[16 * suit + rank] - table.runs[suit] - built
            if copies < 0:
                return False
            for _ in range(copies):
                cards[count] = 16 * suit + rank
                count += 1
    shuffle(cards, count, stream)
    for index in range(table.start[HOME]):
        if table.cards[index] == FACE_DOWN:
            count -= 1
            table.cards[index] += cards[count]
    return True
