"""The sets of deals that ship in `seeds/`, and the daily deal."""

import hashlib
from datetime import UTC, date, datetime
from functools import cache
from importlib.resources import files

from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import is_comment
from solitaire_gym.envs.engine.variants import Variant


@cache
def named_deals(variant: Variant, name: str) -> tuple[int, ...]:
    """The deals of `test`, `validation` or `winnable`.

    Raises:
        InputError: No winnable deals have been listed for the variant.
    """
    stem = f"winnable-{variant.name}" if name == "winnable" else name
    file = files("solitaire_gym.seeds").joinpath(f"{stem}.txt")
    if not file.is_file():
        raise InputError(f"{variant.name} has no {name} deals, as there is no seeds/{file.name}")
    lines = file.read_text(encoding="utf-8").splitlines()
    return tuple(int(line) for line in lines if not is_comment(line))


def daily_deal(variant: Variant, day: date | None = None) -> int:
    """The winnable deal of a date, which is today in UTC unless given."""
    day = day or datetime.now(UTC).date()
    order = _daily_order(variant)
    return order[day.toordinal() % len(order)]


@cache
def _daily_order(variant: Variant) -> list[int]:
    """One fixed shuffle, walked a day at a time, so that no deal returns within 500 days."""
    winnable = named_deals(variant, "winnable")
    return sorted(winnable, key=lambda deal: hashlib.sha256(str(deal).encode()).digest())
