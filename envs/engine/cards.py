"""A card is one byte: 16 * suit + rank, plus FACE_DOWN while it is hidden.

So `card + 1` is the next higher card of the same suit, and a set of cards fits in 64 bits.
"""

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.jit.compiled import inlined

RANKS = "A23456789TJQK"
SUITS = "CDHS"
ACE, KING = 1, 13
DECK_SIZE = 104
NO_CARD = 0
RANK_BITS, SUIT_BITS = 0x0F, 0x30
FACE_DOWN = 64
"""A flag on a card. Alone, it stands for a hidden card of which nothing is known."""
UNKNOWN = "??"
"""The text for such a card."""
EVERY_SUIT = 0x0001_0001_0001_0001
"""Shifted left by a rank, the set of that rank's four cards."""

_NAMES = {"A": "an Ace", "8": "an 8", "T": "a 10", "J": "a Jack", "Q": "a Queen", "K": "a King"}
_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\N{VARIATION SELECTOR-16} ")


@inlined
def rank_of(card: int) -> int:
    return card & RANK_BITS


@inlined
def suit_of(card: int) -> int:
    return card >> 4 & 3


@inlined
def face_of(card: int) -> int:
    """The card, turned face up."""
    return card & (FACE_DOWN - 1)


def card_text(card: int) -> str:
    """A card as two letters, such as `TH`, whether it is face up or not."""
    return UNKNOWN if card == FACE_DOWN else RANKS[card % 16 - 1] + SUITS[card // 16 % 4]


def where_it_goes(card: int, which: str) -> str:
    """Such as "a 7 goes on an 8", and then `which`."""
    if (rank := rank_of(card)) == KING:
        return "a King goes only on an empty pile"
    own, higher = (_NAMES.get(letter, f"a {letter}") for letter in RANKS[rank - 1 : rank + 1])
    return f"{own} goes on {higher}{which}"


def cards_of_suit(suit: str) -> range:
    """The thirteen cards of a suit, from Ace to King."""
    base = 16 * SUITS.index(suit)
    return range(base + ACE, base + KING + 1)


_BY_TEXT = {card_text(card): card for suit in SUITS for card in cards_of_suit(suit)}
_BY_TEXT[UNKNOWN] = FACE_DOWN


def suit_letters(text: str) -> str:
    """Text in capitals, with each suit symbol replaced by its letter."""
    return text.strip().translate(_SYMBOLS).upper()


def parse_card(text: object) -> int:
    """Read `TH`, `10h`, `T♥`, or `??` for a card that is not known."""
    card = _BY_TEXT.get(suit_letters(text).replace("10", "T")) if isinstance(text, str) else None
    if card is None:
        raise InputError(
            f"{quote(text)} is not a card: write a rank from {RANKS} and a suit from {SUITS}"
        )
    return card
