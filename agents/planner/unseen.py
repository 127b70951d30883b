"""The cards that a player has not seen: counting them, and imagining where they are."""

import numpy as np

from solitaire_gym.agents.search.records import CARDS, RANKS
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import ACE, DECK_SIZE, FACE_DOWN, KING, NO_CARD, SUITS
from solitaire_gym.envs.engine.families import DEAL_SIZES
from solitaire_gym.envs.engine.hashing import GOLDEN, mix
from solitaire_gym.envs.engine.moves import DEAL
from solitaire_gym.envs.engine.table import HOME, STOCK, TABLE, Array, Table, height, top_card
from solitaire_gym.envs.engine.variants import VARIANTS
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch

_COPIES = tuple(
    tuple(DECK_SIZE // KING // len(variant.suits) * (suit in variant.suits) for suit in SUITS)
    for variant in VARIANTS
)
"""By variant and suit."""
_MOST_DRAWN = 20
"""A deal takes ten cards, and each may complete a suit and turn up another."""


@compiled
def hide(table: Table) -> None:
    """Wipe the face of every hidden card, as an observation does, and hide any that is blank."""
    for index in range(table.start[HOME]):
        table.cards[index] = min(table.cards[index], FACE_DOWN) or FACE_DOWN


@compiled
def count_unseen(table: Table, unseen: Array) -> None:
    """Write how many copies of each card are neither in view nor home."""
    for card in range(CARDS):
        suit, rank = card // RANKS, card % RANKS
        home = (rank <= table.foundations[suit, 0]) + (rank <= table.foundations[suit, 1])
        left = _COPIES[table.variant][suit] - table.runs[suit] - home
        unseen[card] = max(left, 0) if ACE <= rank <= KING else 0
    for index in range(table.start[STOCK]):
        card = table.cards[index]
        if card < FACE_DOWN and unseen[card]:
            unseen[card] -= 1


@compiled
def kinds_unseen(table: Table) -> int:
    """How many different cards may still come up."""
    unseen, kinds = scratch(CARDS, np.uint8), 0
    count_unseen(table, unseen)
    for copies in unseen:
        kinds += copies > 0
    return kinds


@compiled
def imagine(table: Table, deals: bool, seed: np.uint64, number: int) -> None:
    """Give a face to each card that has come into view blank, and deal unseen cards if asked.

    The table has been through `hide`. Each `number` is another sample of the same seed.
    """
    cards = scratch(DECK_SIZE, np.int8)
    _draw(table, seed, number, cards)
    used = 0
    if deals:
        used = DEAL_SIZES[table.family]
        for index in range(used):
            table.cards[table.start[STOCK] + index] = FACE_DOWN + cards[index]
        rules.play(table, DEAL)
    for pile in range(table.piles):
        if height(table, pile) and top_card(table, pile) == NO_CARD:
            table.cards[table.start[pile + 1] - 1] = cards[used]
            used += 1


@compiled
def imagine_each(table: Table, deals: bool, seed: np.uint64, first: int, samples: Array) -> None:
    """Fill an array of tables with the samples from the number `first` on."""
    for index in range(len(samples)):
        samples[index] = table
        imagine(samples[index], deals, seed, first + index)


@compiled
def imagine_after(table: Table, move: int, seed: np.uint64, samples: Array) -> bool:
    """Fill in samples of what may follow a move, if it shows a card. Returns whether it does."""
    tables = scratch(1, TABLE)
    tables[0] = table
    seen, shows_a_card = tables[0], move == DEAL
    hide(seen)
    if move != DEAL:
        rules.play(seen, move)
    for pile in range(seen.piles):
        shows_a_card |= height(seen, pile) > 0 and top_card(seen, pile) == NO_CARD
    if shows_a_card:
        imagine_each(seen, move == DEAL, seed, 0, samples)
    return shows_a_card


@compiled
def imagine_every_turn(table: Table, samples: Array, chances: Array) -> int:
    """Write a table for each card that a blank one may be, and its chance. Returns their number."""
    unseen, found, blank = scratch(CARDS, np.uint8), 0, 0
    count_unseen(table, unseen)
    while table.cards[blank] != NO_CARD:
        blank += 1
    for card in range(CARDS):
        if unseen[card]:
            samples[found], chances[found] = table, unseen[card] / unseen.sum()
            samples[found].cards[blank] = card
            # A move that completes a suit can turn a second card. That one is drawn.
            imagine(samples[found], False, mix(np.uint64(card)), 0)
            found += 1
    return found


@inlined
def _draw(table: Table, seed: np.uint64, number: int, cards: Array) -> None:
    """Shuffle unseen cards to the front. Over the numbers, the first is spread evenly by rank."""
    unseen, size = scratch(CARDS, np.uint8), 0
    count_unseen(table, unseen)
    for rank in range(ACE, KING + 1):
        for card in range(rank, CARDS, RANKS):
            for _ in range(unseen[card]):
                cards[size] = card
                size += 1
    word, half = seed + np.uint64(number) * GOLDEN, np.uint64(32)
    for index in range(min(size, _MOST_DRAWN)):
        other = index + np.int64((word >> half) * np.uint64(size - index) >> half)
        cards[index], cards[other] = cards[other], cards[index]
        word = mix(word + GOLDEN)
