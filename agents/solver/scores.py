"""How far from a win a position looks, with every card seen. Lower costs are better.

Spider adds up hand-named costs, tuned by `benchmarks/tune_solver.py`. The Maria family asks the
planner's value network.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from solitaire_gym.agents.value import NETWORK, pack_network
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.cards import FACE_DOWN, KING, NO_CARD, face_of
from solitaire_gym.envs.engine.compiled import inlined
from solitaire_gym.envs.engine.hashing import mix, pile_fingerprint
from solitaire_gym.envs.engine.maria import fits_on
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.spider import COLUMNS, FULL_RUN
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
    easing: float = 0.0
    """Bends a column's cost down as it grows. Above 0, one spoilt column is better than many."""


SPIDER_SCORE = np.dtype(
    [
        ("link", np.float32, (2 * FACE_DOWN, FACE_DOWN)),  # By the card beneath, then the card.
        ("kin", np.int32, (2 * FACE_DOWN, FACE_DOWN)),  # Likewise, the link's share of `kin`.
        ("run_left", np.float32),
        ("foresight", np.float32),
        ("easing", np.float32),
    ]
)


@lru_cache(maxsize=8)
def scorers(variant: Variant, costs: SpiderCosts | None = None) -> tuple[Array, Array]:
    """Arrays of one SPIDER_SCORE and one NETWORK. Only the variant's own is filled in."""
    score = np.zeros(1, SPIDER_SCORE)
    if variant.family != SPIDER:
        return score, pack_network(Weights.shipped("planner", variant))
    costs = costs or SpiderCosts()
    beneath, card = np.ogrid[: 2 * FACE_DOWN, :FACE_DOWN]
    rise, is_king = beneath % 16 - card % 16, card % 16 == KING
    broken = np.where(rise > 1, costs.gap, costs.inversion) + costs.per_rank_apart * abs(rise - 1)
    link = np.select(
        [beneath == NO_CARD, beneath % FACE_DOWN == card + 1, rise == 1],
        [np.where(is_king, costs.king_base, costs.base), 0, costs.off_suit],
        broken + costs.king_on_card * is_king,
    )
    score["link"] = link + costs.hidden * (beneath >= FACE_DOWN)
    # Positions are kin when they have the same breaks, and as many links of each other kind.
    kind = np.select(
        [beneath == NO_CARD, beneath % FACE_DOWN == card + 1, rise == 1],
        [1, 0, 2],
        64 * beneath + card,
    )
    score["kin"] = kind**3 * 2654435761 % 2**31
    for name in ("run_left", "foresight", "easing"):
        score[name] = getattr(costs, name)
    return score, np.zeros(1, NETWORK)


@inlined
def weigh_columns(table: Table, score: Record, links: Array, costs: Array) -> tuple[float, int]:
    """Note each column's sum of links and its cost. Returns the position's cost and kin."""
    kin = 0
    total = -score.run_left * (height(table, HOME) // FULL_RUN)
    for column in range(COLUMNS):
        beneath, weight = NO_CARD, np.float32(0)
        for index in range(table.start[column], table.start[column + 1]):
            weight += score.link[beneath, face_of(table.cards[index])]
            kin += score.kin[beneath, face_of(table.cards[index])]
            beneath = table.cards[index]
        links[column] = weight
        costs[column] = _column_cost(table, score, column, weight, beneath, score.foresight)
        total += costs[column]
    return float(total), kin


@inlined
def kin_change(table: Table, score: Record, move: int) -> int:
    if move == DEAL:
        return 0
    source, target, count = unpack(move)
    head, beneath = card_at(table, source, count - 1), card_at(table, source, count)
    return int(score.kin[top_card(table, target), head] - score.kin[beneath, head])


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
    return float(links * (1 - score.easing * links / (1 + links / 200)))


@inlined
def kinship(table: Table) -> int:
    """A number that Maria-family positions share when they differ only in cards that fit."""
    key = pile_fingerprint(table, WASTE, height(table, HOME))
    for pile in range(table.piles):
        for index in range(table.start[pile] + 1, table.start[pile + 1]):
            card, beneath = table.cards[index], table.cards[index - 1]
            key += mix(np.uint64(card << 8 | beneath)) * np.uint64(
                not fits_on(table, card, beneath)
            )
    return int(np.int64(key >> np.uint64(32)))
