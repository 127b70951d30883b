"""How far from a win a position looks, with every card seen, and which positions are *kin*.

Spider's cost is a sum over each card and the one beneath it. The Maria family asks the planner's
value network, with a bias. `benchmarks/tune_solver.py` tunes both. Kin differ only in where fitting
cards lie, so one can usually be shuffled into another.
"""

from dataclasses import asdict, dataclass
from functools import lru_cache

import numpy as np

from solitaire_gym.agents.features import maria
from solitaire_gym.agents.features.value import NETWORK, PLAYING_ON, pack_network
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.cards import FACE_DOWN, KING, NO_CARD, face_of
from solitaire_gym.envs.engine.hashing import mix, pile_fingerprint
from solitaire_gym.envs.engine.jit.compiled import inlined
from solitaire_gym.envs.engine.maria import fits_on
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.spider import COLUMNS
from solitaire_gym.envs.engine.table import (
    HOME,
    STOCK,
    WASTE,
    Array,
    Record,
    Table,
    card_at,
    height,
    top_card,
)
from solitaire_gym.envs.engine.variants import SPIDER, Variant


@dataclass(frozen=True)
class SpiderCosts:
    """What it costs for a card to lie on another, hidden or not. A same-suit link is free."""

    off_suit: float = 28.5
    gap: float = 20.0
    """On a card that is too high."""
    inversion: float = 24.8
    """On a card that is not higher."""
    per_rank_apart: float = -0.73
    king_on_card: float = 11.5
    base: float = 26.2
    """On the table, which takes up a column."""
    king_base: float = 40.3
    hidden: float = 9.1
    """Added for lying on a face-down card."""
    foresight: float = 0.335
    """The share of its cost that the next deal counts for in advance."""


@dataclass(frozen=True)
class MariaBias:
    """Log-odds added for each unit of a feature: who knows the stock values them differently."""

    waste_size: float = -0.051
    cards_home: float = 0.068
    breaks: float = 0.022
    over_lower: float = -0.065
    empty_at_least: float = 0.024
    chance_to_fit: float = -0.025
    ordered_room: float = -0.008
    waste_over_lower: float = -0.027
    reach_without_waste: float = 0.056


_LINKS = (2 * FACE_DOWN, FACE_DOWN)  # By the card beneath, then by the card on it.
SPIDER_SCORE = np.dtype(
    [("cost", np.float32, _LINKS), ("kin", np.int32, _LINKS), ("foresight", np.float32)]
)


@lru_cache(maxsize=8)
def scorers(variant: Variant, tuned: SpiderCosts | MariaBias | None = None) -> tuple[Array, Array]:
    """Arrays of one SPIDER_SCORE and one NETWORK. Only the variant's own is filled in."""
    tuned = tuned or (SpiderCosts() if variant.family == SPIDER else MariaBias())
    if isinstance(tuned, SpiderCosts):
        return _spider_score(tuned), np.zeros(1, NETWORK)
    network = pack_network(Weights.find(f"shipped:planner-{variant.name}"))
    for name, bias in asdict(tuned).items():
        network["direct"][0, getattr(maria, name.upper()), PLAYING_ON] += bias
    return np.zeros(1, SPIDER_SCORE), network


def _spider_score(costs: SpiderCosts) -> Array:
    score = np.zeros(1, SPIDER_SCORE)
    beneath, card = np.indices(_LINKS)
    rise, is_king = beneath % 16 - card % 16, card % 16 == KING
    fits = [beneath == NO_CARD, beneath % FACE_DOWN == card + 1, rise == 1]
    broken = np.where(rise > 1, costs.gap, costs.inversion) + costs.per_rank_apart * abs(rise - 1)
    score["cost"] = costs.hidden * (beneath >= FACE_DOWN) + np.select(
        fits,
        [np.where(is_king, costs.king_base, costs.base), 0, costs.off_suit],
        broken + costs.king_on_card * is_king,
    )
    # Each break is a kind of its own, scrambled so that different sets of them add up differently.
    score["kin"] = np.select(fits, [1, 0, 2], FACE_DOWN * beneath + card) ** 3 * 2654435761 % 2**31
    score["foresight"] = costs.foresight
    return score


@inlined
def weigh_spider(table: Table, score: Record) -> tuple[float, int]:
    """A position's cost and kin."""
    cost, kin = 0.0, 0
    for column in range(COLUMNS):
        beneath = NO_CARD
        for index in range(table.start[column], table.start[column + 1]):
            card = face_of(table.cards[index])
            cost, kin = cost + score.cost[beneath, card], kin + score.kin[beneath, card]
            beneath = table.cards[index]
        cost += score.foresight * _next_deal_cost(table, score, column, beneath)
    return cost, kin


@inlined
def spider_change(table: Table, score: Record, move: int) -> tuple[float, int]:
    """What a move adds to the cost and the kin, worked out without making it."""
    if move == DEAL:
        dealt = 0.0
        for column in range(COLUMNS):
            dealt += _next_deal_cost(table, score, column, top_card(table, column))
        return (1 - score.foresight) * dealt, 0
    source, target, count = unpack(move)
    head, beneath = card_at(table, source, count - 1), card_at(table, source, count)
    tail, landing = top_card(table, source), top_card(table, target)
    ahead = (
        _next_deal_cost(table, score, source, face_of(beneath))
        - _next_deal_cost(table, score, source, tail)
        + _next_deal_cost(table, score, target, tail)
        - _next_deal_cost(table, score, target, landing)
    )
    cost = score.cost[landing, head] - score.cost[beneath, head] + score.foresight * ahead
    return cost, score.kin[landing, head] - score.kin[beneath, head]


@inlined
def _next_deal_cost(table: Table, score: Record, column: int, top: int) -> float:
    if height(table, STOCK) == 0:
        return 0.0
    return float(score.cost[top, face_of(table.cards[table.start[STOCK] + column])])


@inlined
def maria_kin(table: Table) -> int:
    key = pile_fingerprint(table, WASTE, height(table, HOME))
    for pile in range(table.piles):
        for index in range(table.start[pile] + 1, table.start[pile + 1]):
            card, beneath = table.cards[index], table.cards[index - 1]
            if not fits_on(table, card, beneath):
                key += mix(np.uint64(card << 8 | beneath))
    return int(np.int64(key >> np.uint64(32)))
