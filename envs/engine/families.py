"""Choosing by a game's family. A choice must name every family, so none gets another's rules."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from solitaire_gym.envs.engine.variants import FAMILIES, Family
from solitaire_gym.envs.jit.switch import Switch

Choice = TypeVar("Choice")
Function = TypeVar("Function", bound=Callable[..., Any])

# Traits, in a form that compiled code can read: `HIDES_CARDS[table.family]`.
HIDES_CARDS = tuple(family.hides_cards for family in FAMILIES)
HAS_WASTE = tuple(family.has_waste for family in FAMILIES)
MOVES_RUNS = tuple(family.moves_runs for family in FAMILIES)
DEAL_SIZES = tuple(family.deal_size for family in FAMILIES)


def for_each_family(**choices: Choice) -> dict[Family, Choice]:
    """A table to look up by `variant.family`. Each keyword is a family's name."""
    names = [family.name for family in FAMILIES]
    if sorted(choices) != sorted(names):
        raise TypeError(f"give a choice for each of {names}, not for {list(choices)}")
    return {family: choices[family.name] for family in FAMILIES}


def by_family(**functions: Function) -> Function:
    """A function that hands over to the one for the family of its first argument, a table."""
    return cast(Function, Switch("family", list(for_each_family(**functions).values())))
