"""The table of variants. Env ids, menus, stock sizes and tests are all read from it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from solitaire_gym.common.errors import InputError, unknown

PACKS = 8
"""The cards of every game make eight packs, each from Ace to King in one suit."""
MAX_PILES = 10


@dataclass(frozen=True)
class Family:
    """What code outside a family's own folder, in `envs/games/`, may know of its games.

    Attributes:
        name: Its folder, and its keyword wherever a choice is made by family.
        opening: The cards that each pile starts with.
        hides_cards: All but the top card of each pile start face down.
        has_waste: It has a waste and foundations. Otherwise finished runs leave by themselves.
        moves_runs: A move may take several cards, and its text says how many.
        deal_size: The cards that a deal takes from the stock.
        fewest_piles: A variant has from so many piles to MAX_PILES.
        fewest_suits: A variant has from so many suits to four.
        may_build_in_suit: A variant may set `in_suit`.
    """

    name: str
    opening: tuple[int, ...]
    hides_cards: bool = False
    has_waste: bool = False
    moves_runs: bool = False
    deal_size: int = 1
    fewest_piles: int = MAX_PILES
    fewest_suits: int = 4
    may_build_in_suit: bool = False

    @property
    def title(self) -> str:
        return self.name.title()


SPIDER = Family(
    "spider", (6,) * 4 + (5,) * 6, hides_cards=True, moves_runs=True, deal_size=10, fewest_suits=1
)
MARIA = Family("maria", (4,) * MAX_PILES, has_waste=True, fewest_piles=1, may_build_in_suit=True)
FAMILIES = (SPIDER, MARIA)


@dataclass(frozen=True)
class Variant:
    """One row of the table.

    Attributes:
        name: What commands, configs and positions call it.
        env_id: Its Gymnasium id.
        family: Which chooses the rules.
        suits: The suits in play, as letters from "CDHS". The Maria family has all four.
        piles: The piles of the tableau. Spider has 10, and the Maria family from 1 to 10.
        title: What menus call it.
        in_suit: In the Maria family, piles build down in suit, not in alternating colours.
        aliases: Other names that people know it by.

    Raises:
        ValueError: The family's rules cannot play such a game.
    """

    name: str
    env_id: str
    family: Family
    suits: str
    piles: int
    title: str
    in_suit: bool = False
    aliases: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.suits or sorted(self.suits) != sorted(set(self.suits) & set("CDHS")):
            raise ValueError(f"{self.name}: suits are different letters from CDHS")
        family = self.family
        if not family.fewest_piles <= self.piles <= MAX_PILES:
            raise ValueError(f"{self.name}: {family.title} cannot have {self.piles} piles")
        if len(self.suits) < family.fewest_suits or self.in_suit > family.may_build_in_suit:
            raise ValueError(f"{self.name}: {family.title} cannot be played with such suits")

    @property
    def packs(self) -> str:
        """The suit of each pack, in their order before the shuffle."""
        return (self.suits * PACKS)[:PACKS]

    @property
    def opening_heights(self) -> tuple[int, ...]:
        """The cards that each pile starts with."""
        return self.family.opening[: self.piles]

    @property
    def stock_size(self) -> int:
        """The cards that the stock starts with."""
        return 13 * PACKS - sum(self.opening_heights)


VARIANTS = (
    Variant("spider1", "Spider1Suit-v0", SPIDER, "S", 10, "Spider, 1 suit"),
    Variant("spider2", "Spider2Suit-v0", SPIDER, "HS", 10, "Spider, 2 suits"),
    Variant("spider4", "Spider4Suit-v0", SPIDER, "CDHS", 10, "Spider, 4 suits"),
    Variant(
        "maria",
        "Maria-v0",
        MARIA,
        "CDHS",
        9,
        "Maria",
        aliases=("Thirty-Six Card Tableau", "36 Card Tableau"),
    ),
    Variant("streets", "Streets-v0", MARIA, "CDHS", 10, "Streets"),
    Variant(
        "forty-thieves",
        "FortyThieves-v0",
        MARIA,
        "CDHS",
        10,
        "Forty Thieves",
        in_suit=True,
        aliases=("40 Thieves",),
    ),
)

STOCK_SIZES = tuple(variant.stock_size for variant in VARIANTS)
"""For compiled code, which looks one up as `STOCK_SIZES[table.variant]`."""


def _plain(name: str) -> str:
    """A name without its case, punctuation, or the parts that only an env id has."""
    return re.sub(r"^solitaire_gym:|-v0$|suits?|[\W_]", "", name.strip().lower())


_BY_NAME = {
    _plain(name): variant
    for variant in VARIANTS
    for name in (variant.title, variant.env_id, *variant.aliases)
} | {_plain(variant.name): variant for variant in VARIANTS}


def find_variant(name: object) -> Variant:
    """The variant with this name, title or env id, however it is spelt.

    Raises:
        InputError: There is no such variant.
    """
    if isinstance(name, str) and _plain(name) in _BY_NAME:
        return _BY_NAME[_plain(name)]
    raise unknown("variant", name, (variant.name for variant in VARIANTS))


def find_variants(names: object) -> list[Variant]:
    """The variants of a batch, from one name or a list of them.

    Raises:
        InputError: There is no name, one is unknown, or the variants cannot share a batch.
    """
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    found = {str(name): name for name in listed}
    variants = {text: find_variant(name) for text, name in found.items()}
    if not (distinct := set(variants.values())):
        raise InputError("the list of variants is empty")
    if len({(variant.family, variant.piles, variant.in_suit) for variant in distinct}) > 1:
        mixed = ", ".join(sorted(variant.name for variant in distinct))
        raise InputError(f"only Spider variants can share a batch, and not {mixed}")
    return [variants[str(name)] for name in listed]
