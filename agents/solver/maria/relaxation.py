"""An easier game, which is quick to decide. A position that is lost in it is lost.

Every win empties a pile. Until then, a card can only go home or onto a card that it fits. In the
easier game a card that could move just vanishes, and every place that ever opens stays open, for
any number of cards. `docs/solver.md` has the argument.
"""

import numpy as np

from solitaire_gym.envs.engine.cards import DECK_SIZE, face_of
from solitaire_gym.envs.engine.table import HOME, STOCK, WASTE, Table, empty_piles, top_card
from solitaire_gym.envs.games.maria.rules import build_class, wanted_at_home
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch


@compiled
def is_hopeless(table: Table) -> bool:
    """Whether no pile can ever be emptied, even in the easier game."""
    if empty_piles(table):
        return False
    # Bit sets of the cards, or of the classes, that have a place, and of those that have vanished.
    wanted, accepted, gone, gone_classes = wanted_at_home(table), 0, 0, 0
    tops, waste, size = scratch(WASTE, np.int8), scratch(DECK_SIZE, np.int8), 0
    for pile in range(table.piles):
        tops[pile] = table.start[pile + 1] - 1
        accepted |= 1 << build_class(table, top_card(table, pile)) - 1
    for index in range(table.start[WASTE], table.start[STOCK]):
        waste[size] = table.cards[index]
        size += 1
    turned, wanted_before, accepted_before = int(table.start[STOCK]), 0, 0
    while True:
        while size and _has_a_place(table, waste[size - 1], wanted, accepted):
            size -= 1
            gone |= 1 << waste[size]
            gone_classes |= 1 << build_class(table, waste[size])
        wanted |= (gone & wanted) << 1
        accepted |= (gone_classes & accepted) >> 1
        if wanted == wanted_before and accepted == accepted_before:
            if turned == table.start[HOME]:
                return True
            waste[size] = face_of(table.cards[turned])
            size, turned = size + 1, turned + 1
            continue
        wanted_before, accepted_before = wanted, accepted
        for pile in range(table.piles):
            for top in range(tops[pile], table.start[pile] - 1, -1):
                tops[pile], card = top, table.cards[top]
                accepted |= 1 << build_class(table, card) - 1
                if not _has_a_place(table, card, wanted, accepted):
                    break
                if top == table.start[pile]:
                    return False
                gone |= 1 << card


@inlined
def _has_a_place(table: Table, card: int, wanted: int, accepted: int) -> bool:
    return bool((wanted >> card | accepted >> build_class(table, card)) & 1)
