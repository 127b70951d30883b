"""The hidden cards that a move brings into view, and giving faces to those that were not known."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import (
    DECK_SIZE,
    FACE_DOWN,
    UNKNOWN,
    card_text,
    cards_of_suit,
    parse_card,
)
from solitaire_gym.envs.engine.table import HOME, STOCK, WASTE, Array
from solitaire_gym.envs.engine.variants import VARIANTS, Variant


class Turn(NamedTuple):
    """A hidden card that comes into view. Until then it lies in one place all through a game."""

    pile: int
    depth: int
    """The cards beneath it in its pile, or after it in the stock."""
    shown_on: int
    """The pile on which it then shows."""

    def index_in(self, tables: Array) -> int:
        start: list[int] = tables["start"][0].tolist()
        return start[HOME] - 1 - self.depth if self.pile == STOCK else start[self.pile] + self.depth

    def card_in(self, tables: Array) -> int:
        """The card, face up; or FACE_DOWN if it is not known."""
        return int(tables["cards"][0, self.index_in(tables)]) % FACE_DOWN or FACE_DOWN


def turns_of(tables: Array, move: int) -> list[Turn]:
    """What a legal move turns up: the dealt cards, then the uncovered ones, each from pile 0."""
    rules.play((after := tables.copy())[0], move)
    was, now = _hidden_counts(tables), _hidden_counts(after)
    has_waste = VARIANTS[tables["variant"][0]].family.has_waste
    dealt = enumerate(reversed(range(now[STOCK], was[STOCK])))
    return [Turn(STOCK, depth, WASTE if has_waste else pile) for pile, depth in dealt] + [
        Turn(pile, now[pile], pile) for pile in range(WASTE) if now[pile] < was[pile]
    ]


def deck_of(variant: Variant) -> Counter[int]:
    return Counter(card for suit in variant.packs for card in cards_of_suit(suit))


def unseen_cards(tables: Array) -> Counter[int]:
    """The cards that the unknown ones of a position can be."""
    known = (tables["cards"][0, :DECK_SIZE] % FACE_DOWN).tolist()
    return deck_of(VARIANTS[tables["variant"][0]]) - Counter(known)


def with_cards(tables: Array, cards: Mapping[Turn, int]) -> Array:
    """A copy in which these hidden cards have these faces, and stay hidden."""
    tables = tables.copy()
    for turn, card in cards.items():
        tables["cards"][0, turn.index_in(tables)] = card | FACE_DOWN
    return tables


def match_cards(tables: Array, move: int, cards: Sequence[int]) -> dict[Turn, int]:
    """Pair what a move turns up with these cards, as far as both go. Each must be possible."""
    matched, unseen = dict[Turn, int](), unseen_cards(tables)
    # The dealt cards come first, since an Ace among them may finish a run and uncover another.
    for is_dealt in (True, False):
        turns = turns_of(with_cards(tables, matched), move)
        turns = [turn for turn in turns if (turn.pile == STOCK) == is_dealt]
        for turn, card in zip(turns, cards[len(matched) :], strict=False):
            text, known = card_text(card), turn.card_in(tables)
            if known not in (card, FACE_DOWN):
                raise InputError(f"the card that comes up is {card_text(known)}, not {text}")
            unseen[card] -= known == FACE_DOWN
            if unseen[card] < 0:
                raise InputError(f"{text} cannot have come up: none is left unseen")
            matched[turn] = card
    return matched


def turned_cards(tables: Array, move: int, turned: object) -> dict[Turn, int]:
    """`match_cards` for cards from outside, which must be all that the move turns up."""
    cards = parse_cards(turned)
    matched = match_cards(tables, move, cards)
    if (count := len(turns_of(with_cards(tables, matched), move))) != len(cards):
        order = "; give the dealt cards and then the uncovered ones, each from pile 0" * (count > 1)
        raise InputError(
            f"the move turns up {count} card{'s' * (count != 1)}, not {len(cards)}{order}"
        )
    return matched


def parse_cards(texts: object) -> list[int]:
    """Known cards, from a list of them or from one text."""
    if isinstance(texts, str):
        texts = texts.replace(",", " ").split()
    if isinstance(texts, np.ndarray):
        texts = texts.tolist()
    if not isinstance(texts, list | tuple):
        raise InputError(f"turned must be a list of cards, such as ['QH'], not {quote(texts)}")
    if FACE_DOWN in (cards := list(map(parse_card, texts))):
        raise InputError(f"a card that has come up is known, so it cannot be {UNKNOWN}")
    return cards


def _hidden_counts(tables: Array) -> list[int]:
    """For each pile, up to the stock."""
    so_far = np.append(0, np.cumsum(tables["cards"][0] >= FACE_DOWN))
    return list(np.diff(so_far[tables["start"][0, : HOME + 1]]).tolist())
