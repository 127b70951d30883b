"""The six games, as rows of parameters."""

import re
from dataclasses import dataclass

from solitaire_gym.common.errors import unknown

SPIDER, MARIA = 0, 1


@dataclass(frozen=True)
class Variant:
    name: str
    env_id: str
    family: int
    suits: str
    piles: int
    in_suit: bool = False
    """In the Maria family: piles build down in suit, not in alternating colours."""


VARIANTS = (
    Variant("spider1", "Spider1Suit-v0", SPIDER, "S", 10),
    Variant("spider2", "Spider2Suit-v0", SPIDER, "HS", 10),
    Variant("spider4", "Spider4Suit-v0", SPIDER, "CDHS", 10),
    Variant("maria", "Maria-v0", MARIA, "CDHS", 9),
    Variant("streets", "Streets-v0", MARIA, "CDHS", 10),
    Variant("forty-thieves", "FortyThieves-v0", MARIA, "CDHS", 10, in_suit=True),
)


def _plain(name: str) -> str:
    """A name without its case, punctuation, or the parts that only an env id has."""
    return re.sub(r"^solitaire_gym:|-v0$|suits?|[\W_]", "", name.strip().lower())


_BY_NAME = {_plain(variant.name): variant for variant in VARIANTS}
_BY_NAME |= {
    alias: _BY_NAME[name]
    for alias, name in [
        ("thirtysixcardtableau", "maria"),
        ("36cardtableau", "maria"),
        ("40thieves", "fortythieves"),
    ]
}


def find_variant(name: object) -> Variant:
    """The variant with this name or env id, however it is spelt."""
    if isinstance(name, str) and _plain(name) in _BY_NAME:
        return _BY_NAME[_plain(name)]
    raise unknown("variant", name, (variant.name for variant in VARIANTS))
