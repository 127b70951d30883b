"""Where games start: the deals that a reset asks for, laid out for compiled code."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from solitaire_gym.common.errors import InputError, quote, unknown
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.formats.deal_sets import Deal, start_table
from solitaire_gym.envs.runtime.episodes import NO_DEAL, START

ResetOptions: TypeAlias = Mapping[str, Any] | None


def starts_of(variant: Variant, deals: Sequence[Deal]) -> Array:
    starts = np.zeros(len(deals), START)
    tables, numbers = starts["table"], starts["deal"]
    for index, deal in enumerate(deals):
        tables[index] = start_table(variant, deal)[0]
        numbers[index] = deal if isinstance(deal, int) else NO_DEAL
    return starts


def requested(options: ResetOptions) -> Any:
    """The `deal` or the `position` that reset options ask for, or None."""
    if not isinstance(options := options or {}, Mapping):
        raise InputError(f"reset options are a dictionary, not {quote(options)}")
    for key in options:
        if key not in ("deal", "position"):
            raise unknown("reset option", key, ("deal", "position"))
    given = [value for value in options.values() if value is not None]
    if len(given) > 1:
        raise InputError("give either a deal or a position, not both")
    return given[0] if given else None


def chosen_deals(given: Any, deals: Sequence[Deal], streams: Array) -> Sequence[Deal]:
    """The deals for the games that own these streams: as they are, or drawn from a set."""
    if len(deals) in (1, len(streams)):
        return deals
    if not isinstance(given, str | os.PathLike):
        each = f", or {len(streams)}" if len(streams) > 1 else ""
        raise InputError(f"give one deal or position{each}, not {len(deals)}")
    streams += np.uint64(1)
    picks = np.random.default_rng(streams).integers(len(deals), size=len(streams))
    return [deals[pick] for pick in picks]


def request_for_each(given: Any, games: Array, size: int) -> dict[int, Any]:
    """Share out one request, or a list with an item for each of the games or of the batch."""
    is_list = isinstance(given, Sequence) or np.ndim(given) > 0
    if isinstance(given, str) or not is_list or len(given) == 1:
        return dict.fromkeys(games.tolist(), given)
    if len(given) not in (size, len(games)):
        raise InputError(f"give one deal or position, or {size}, not {len(given)}")
    places = games.tolist() if len(given) == size else range(len(games))
    return {game: given[place] for game, place in zip(games.tolist(), places, strict=True)}
