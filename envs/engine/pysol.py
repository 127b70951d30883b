"""The layouts that PySolFC deals for its game numbers."""

from typing import Any

from solitaire_gym.common.errors import InputError, whole_number
from solitaire_gym.envs.engine.cards import RANKS
from solitaire_gym.envs.engine.variants import Variant

MICROSOFT = "ms"
"""Before a number, this asks for Microsoft FreeCell's generator, which low numbers use anyway."""

_FIRST_MERSENNE_DEAL = 32000
_MAX_NUMBER, _MAX_MICROSOFT_NUMBER = 10**20, 2**33 - 1
_SUIT_ORDER = "CSHD"
_TALL_COLUMNS = [0, 3, 6, 9]


def pysol_id(prefix: str, number: int) -> str:
    """The standard spelling of a PySolFC deal, such as `pysol:617` or `pysol:ms617`.

    Raises:
        InputError: PySolFC has no such number.
    """
    kind, last = (" ms", _MAX_MICROSOFT_NUMBER) if prefix else ("", _MAX_NUMBER)
    return f"pysol:{prefix}{whole_number(f'a PySol{kind} deal number', number, 1, last)}"


def pysol_position(variant: Variant, deal_id: str) -> dict[str, Any]:
    """The position that PySolFC deals for an id from `pysol_id`.

    Raises:
        InputError: The variant has three suits, which no such game of PySolFC has.
    """
    # Imported here because it is slow to load and seldom needed.
    from pysol_cards.random import LCRandom31, MTRandom

    repeats, spare = divmod(len(_SUIT_ORDER), len(variant.suits))
    if spare:
        raise InputError(f"PySol has no deals for {variant.name}")
    suits = "".join(suit * repeats for suit in _SUIT_ORDER if suit in variant.suits)
    deck = [rank + suit for suit in suits * 2 for rank in RANKS]
    text = deal_id.removeprefix("pysol:")
    number = int(text.removeprefix(MICROSOFT))
    is_microsoft = text.startswith(MICROSOFT) or number < _FIRST_MERSENNE_DEAL
    (LCRandom31 if is_microsoft else MTRandom)(number).shuffle(deck)

    row = list(range(variant.piles))
    hides_cards = variant.family.hides_cards
    tableau: list[list[str]] = [[] for _ in row]
    for pile in row * 4 + (_TALL_COLUMNS + row if hides_cards else []):
        tableau[pile].append(deck.pop())
    return {
        "variant": variant.name,
        "tableau": tableau,
        "face_down": [len(pile) - 1 if hides_cards else 0 for pile in tableau],
        "stock": deck[::-1],
    }
