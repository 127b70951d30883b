"""How far from a win a position looks, with every card seen. Lower costs are better.

Spider adds up hand-named costs, tuned by `benchmarks/tune_solver.py`. The Maria family asks the
planner's value network.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from solitaire_gym.agents.value import NETWORK, pack_network
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.cards import FACE_DOWN, KING, NO_CARD, face_of
from solitaire_gym.envs.engine.compiled import inlined
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.spider import COLUMNS, FULL_RUN
from solitaire_gym.envs.engine.table import (
    HOME,
    STOCK,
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

    off_suit: float = 16
    gap: float = 20
    inversion: float = 24
    per_rank_apart: float = 0.1
    king_on_card: float = 2
    base: float = 25
    """For lying on the table, which takes up a column."""
    king_base: float = 22
    hidden: float = 1
    """For lying on a face-down card."""
    run_left: float = 80
    """For each run that has yet to be removed."""
    foresight: float = 0.2
    """The share of its cost that the next deal counts for in advance."""
    easing: float = 400
    """A column's cost flattens out from about here: it is better to spoil one than many."""


SPIDER_COSTS = {
    "spider1": SpiderCosts(),
    "spider2": SpiderCosts(),
    "spider4": SpiderCosts(),
}

SPIDER_SCORE = np.dtype(
    [
        ("link", np.float32, (2 * FACE_DOWN, FACE_DOWN)),  # By the card beneath, then the card.
        ("run_left", np.float32),
        ("foresight", np.float32),
        ("easing", np.float32),
    ]
)


@cache
def scorers(variant: Variant, costs: SpiderCosts | None = None) -> tuple[Array, Array]:
    """Arrays of one SPIDER_SCORE and one NETWORK. Only the variant's own is filled in."""
    score = np.zeros(1, SPIDER_SCORE)
    if variant.family != SPIDER:
        return score, pack_network(Weights.shipped("planner", variant))
    costs = costs or SPIDER_COSTS[variant.name]
    beneath, card = np.ogrid[: 2 * FACE_DOWN, :FACE_DOWN]
    rise, is_king = beneath % 16 - card % 16, card % 16 == KING
    broken = np.where(rise > 1, costs.gap, costs.inversion) + costs.per_rank_apart * abs(rise - 1)
    link = np.select(
        [beneath == NO_CARD, beneath % FACE_DOWN == card + 1, rise == 1],
        [np.where(is_king, costs.king_base, costs.base), 0, costs.off_suit],
        broken + costs.king_on_card * is_king,
    )
    score["link"] = link + costs.hidden * (beneath >= FACE_DOWN)
    for name in ("run_left", "foresight", "easing"):
        score[name] = getattr(costs, name)
    return score, np.zeros(1, NETWORK)


@inlined
def weigh_columns(table: Table, score: Record, links: Array, costs: Array) -> float:
    """Note each column's sum of links and its cost, and return the position's cost."""
    total = -score.run_left * (height(table, HOME) // FULL_RUN)
    for column in range(COLUMNS):
        beneath, weight = NO_CARD, np.float32(0)
        for index in range(table.start[column], table.start[column + 1]):
            weight += score.link[beneath, face_of(table.cards[index])]
            beneath = table.cards[index]
        links[column] = weight
        costs[column] = _column_cost(table, score, column, weight, beneath, score.foresight)
        total += costs[column]
    return float(total)


@inlined
def cost_change(table: Table, score: Record, links: Array, costs: Array, move: int) -> float:
    """What a move adds to the position's cost, worked out without making it."""
    if move == DEAL:
        change = 0.0
        for column in range(COLUMNS):
            top = top_card(table, column)
            change += _column_cost(table, score, column, links[column], top, 1.0) - costs[column]
        return change
    source, target, count = unpack(move)
    head, beneath = card_at(table, source, count - 1), card_at(table, source, count)
    left = links[source] - score.link[beneath, head]
    grown = links[target] + score.link[top_card(table, target), head]
    after = _column_cost(table, score, source, left, face_of(beneath), score.foresight)
    after += _column_cost(table, score, target, grown, top_card(table, source), score.foresight)
    return float(after - costs[source] - costs[target])


@inlined
def _column_cost(
    table: Table, score: Record, column: int, links: float, top: int, foresight: float
) -> float:
    if height(table, STOCK) > 0:
        links += foresight * score.link[top, face_of(table.cards[table.start[STOCK] + column])]
    return float(2 * np.sqrt(np.float32(score.easing * (links + score.easing))) - 2 * score.easing)
