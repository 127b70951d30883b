"""How far a Spider position is from a win, for a search that sees every card.

The positions of a *group* differ only in where fitting cards lie, so one can usually be shuffled
into another.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from solitaire_gym.envs.engine.cards import FACE_DOWN, KING, NO_CARD, face_of
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.table import STOCK, Array, Record, Table, card_at, height, top_card
from solitaire_gym.envs.games.spider.rules import COLUMNS
from solitaire_gym.envs.jit.compiled import inlined

POINTS_PER_COST = 4
_LINKS = (2 * FACE_DOWN, FACE_DOWN)  # By the card beneath, then by the card on it.
SCORER = np.dtype(
    [("cost", np.float32, _LINKS), ("group", np.int32, _LINKS), ("foresight", np.float32)]
)


@dataclass(frozen=True)
class Costs:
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


@lru_cache(maxsize=8)
def scorer(costs: Costs) -> Array:
    """An array of one SCORER, with the cost and the group code of every pair of cards."""
    score = np.zeros(1, SCORER)
    beneath, card = np.indices(_LINKS)
    rise, is_king = beneath % 16 - card % 16, card % 16 == KING
    fits = [beneath == NO_CARD, beneath % FACE_DOWN == card + 1, rise == 1]
    broken = np.where(rise > 1, costs.gap, costs.inversion) + costs.per_rank_apart * abs(rise - 1)
    score["cost"] = costs.hidden * (beneath >= FACE_DOWN) + np.select(
        fits,
        [np.where(is_king, costs.king_base, costs.base), 0, costs.off_suit],
        broken + costs.king_on_card * is_king,
    )
    # Each break has its own code, scrambled so that different sets of them add up differently.
    score["group"] = (
        np.select(fits, [1, 0, 2], FACE_DOWN * beneath + card) ** 3 * 2654435761 % 2**31
    )
    score["foresight"] = costs.foresight
    return score


@inlined
def score_moves(table: Table, moves: Array, score: Record, points: Array, groups: Array) -> None:
    """Write each move's points and group. Each card costs by the card that it lies on."""
    cost, group = _weigh(table, score)
    for index in range(len(moves)):
        more_cost, more_group = _change(table, score, moves[index])
        points[index], groups[index] = POINTS_PER_COST * (cost + more_cost), group + more_group


@inlined
def _weigh(table: Table, score: Record) -> tuple[float, int]:
    """A position's cost and group."""
    cost, group = 0.0, 0
    for column in range(COLUMNS):
        beneath = NO_CARD
        for index in range(table.start[column], table.start[column + 1]):
            card = face_of(table.cards[index])
            cost, group = cost + score.cost[beneath, card], group + score.group[beneath, card]
            beneath = table.cards[index]
        cost += score.foresight * _next_deal_cost(table, score, column, beneath)
    return cost, group


@inlined
def _change(table: Table, score: Record, move: int) -> tuple[float, int]:
    """What a move adds to the cost and the group, worked out without making it."""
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
    return cost, score.group[landing, head] - score.group[beneath, head]


@inlined
def _next_deal_cost(table: Table, score: Record, column: int, top: int) -> float:
    if height(table, STOCK) == 0:
        return 0.0
    return float(score.cost[top, face_of(table.cards[table.start[STOCK] + column])])
