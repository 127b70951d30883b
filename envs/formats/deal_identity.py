"""Telling when two deals are the same, however each was written: by its id or as a position."""

import hashlib
import warnings
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress

from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.table import HOME
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.formats.deal_sets import Deal, DealSet, start_table
from solitaire_gym.envs.formats.named_sets import TEST_ENDGAMES, endgames, named_deals


def each_once(deals: DealSet) -> DealSet:
    """The deals in their order, less any that stood before. It warns if there were such."""
    distinct, seen = DealSet(deals.variant), set[Hashable]()
    distinct.files = deals.files
    for deal, key in zip(deals, _keys(deals.variant, deals, _are_ids(deals)), strict=True):
        if key not in seen:
            seen.add(key)
            distinct.append(deal)
    if len(distinct) < len(deals):
        warnings.warn(
            f"a deal counts once, so these {len(deals):,} deals are {len(distinct):,}", stacklevel=3
        )
    return distinct


def among(variant: Variant, deals: Sequence[Deal], others: Sequence[Deal]) -> list[bool]:
    """For each of the deals, whether it is one of the others."""
    by_id = _are_ids(deals) and _are_ids(others)
    known = set(_keys(variant, others, by_id))
    return [key in known for key in _keys(variant, deals, by_id)]


def holds_test_deals(deals: DealSet) -> bool:
    """Whether any of the deals is in the test set, or in a test set of endgames."""
    variant, positions = deals.variant, [deal for deal in deals if not _are_ids([deal])]
    with suppress(InputError):  # The variant may have no endgames.
        for name in TEST_ENDGAMES if positions else ():
            if any(among(variant, endgames(variant, name), positions)):
                return True
    return any(among(variant, deals, named_deals(variant, "test")))


def endgame_test_of(variant: Variant, deals: Sequence[Deal]) -> str | None:
    """The test set of endgames whose first positions these deals are, each once, in any order."""
    with suppress(InputError):
        for name in () if _are_ids(deals[:1]) else TEST_ENDGAMES:
            first = endgames(variant, name)[: len(deals)]
            if len(first) == len(deals) and all(among(variant, first, deals)):
                return name
    return None


def digest_of(deals: DealSet) -> str:
    """The same for the same deals, in any order."""
    return hashlib.sha256(b"".join(sorted(_cards(deals.variant, d) for d in deals))).hexdigest()


def _are_ids(deals: Sequence[Deal]) -> bool:
    return all(isinstance(deal, int | str) for deal in deals)


def _keys(variant: Variant, deals: Sequence[Deal], by_id: bool) -> Iterable[Hashable]:
    """Ids are quick to compare, but only the cards can match a position."""
    return (
        deal if by_id and isinstance(deal, int | str) else _cards(variant, deal) for deal in deals
    )


def _cards(variant: Variant, deal: Deal) -> bytes:
    tables = start_table(variant, deal)
    starts = tables["start"][0, : HOME + 1]
    return bytes(starts.tobytes() + tables["cards"][0, : starts[HOME]].tobytes())
