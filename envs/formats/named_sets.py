"""The sets of deals that ship in `seeds/`, and the daily deal."""

import gzip
import hashlib
import json
from datetime import UTC, date, datetime
from functools import cache
from importlib.resources import files
from typing import Any

from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import is_comment
from solitaire_gym.envs.engine.positions import table_from_dict
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant

TEST_ENDGAMES = ("endgame1-test", "endgame2-test", "endgame3-test")
ENDGAMES = (*TEST_ENDGAMES, "endgame1", "endgame2", "endgame3")


@cache
def named_deals(variant: Variant, name: str) -> tuple[int, ...]:
    """The deals of `test`, `validation` or `winnable`.

    Raises:
        InputError: No winnable deals have been listed for the variant.
    """
    stem = f"winnable-{variant.name}" if name == "winnable" else name
    return tuple(map(int, _entries(variant, name, f"{stem}.txt")))


@cache
def endgames(variant: Variant, name: str) -> tuple[Array, ...]:
    """The positions of a set in ENDGAMES, each as an array of one table.

    Raises:
        InputError: No endgames have been made for the variant.
    """
    return tuple(map(table_from_dict, endgame_records(variant, name)))


def endgame_records(variant: Variant, name: str) -> list[dict[str, Any]]:
    """Each position of the set, with `moves` that win it and the deal that it is `from_deal`."""
    lines = _entries(variant, name, f"endgames-{variant.name}.jsonl.gz")
    return [json.loads(line) for line in lines if f'"{name}"' in line]


def _entries(variant: Variant, name: str, file_name: str) -> list[str]:
    file = files("solitaire_gym.seeds").joinpath(file_name)
    if not file.is_file():
        raise InputError(f"{variant.name} has no {name} deals, as there is no seeds/{file.name}")
    content = gzip.decompress(file.read_bytes()) if file_name.endswith(".gz") else file.read_bytes()
    return [line for line in content.decode().splitlines() if not is_comment(line)]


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
