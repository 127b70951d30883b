"""The layouts that PySolFC deals for its game numbers."""

from typing import Any

from solitaire_gym.envs.engine.cards import RANKS
from solitaire_gym.envs.engine.variants import SPIDER, Variant

_FIRST_MERSENNE_DEAL = 32000
_SUIT_ORDER = {1: "SSSS", 2: "SSHH", 4: "CSHD"}


def pysol_position(variant: Variant, number: int) -> dict[str, Any]:
    # Imported here because it is slow to load and seldom needed.
    from pysol_cards.random import LCRandom31, MTRandom

    suits = _SUIT_ORDER[len(variant.suits)]
    deck = [rank + suit for _ in range(2) for suit in suits for rank in RANKS]
    generator = LCRandom31(number) if number < _FIRST_MERSENNE_DEAL else MTRandom(number)
    generator.shuffle(deck)

    row = list(range(variant.piles))
    is_spider = variant.family == SPIDER
    tableau: list[list[str]] = [[] for _ in row]
    for pile in row * 4 + ([0, 3, 6, 9, *row] if is_spider else []):
        tableau[pile].append(deck.pop())
    return {
        "variant": variant.name,
        "tableau": tableau,
        "face_down": [len(pile) - 1 if is_spider else 0 for pile in tableau],
        "stock": deck[::-1],
    }
