"""What a search knows about the Maria family. `family.py` says what each function is for."""

from dataclasses import asdict, dataclass

import numpy as np

from solitaire_gym.agents.features import maria as features
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.features.spider import MEMO
from solitaire_gym.agents.features.value import NETWORK, PLAYING_ON, evaluate, pack_network
from solitaire_gym.agents.heuristics.shape import BeamShape
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.cards import DECK_SIZE, rank_of, suit_of
from solitaire_gym.envs.engine.hashing import mix, pile_fingerprint
from solitaire_gym.envs.engine.moves import unpack
from solitaire_gym.envs.engine.table import (
    HOME,
    TABLE,
    WASTE,
    Array,
    Record,
    Table,
    height,
    top_card,
)
from solitaire_gym.envs.engine.variants import STOCK_SIZES, Variant
from solitaire_gym.envs.games.maria import rules
from solitaire_gym.envs.games.maria.rules import fits_on
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.intrinsics import scratch

BEAM = BeamShape(patience=6, last_patience=30, first_width=12, crowding=400)
HINT_NODES = 1_500_000
"""The most that a hint searches by default: a few seconds' worth."""
POINTS_PER_LOG_ODDS = 1000
GROUP_FEATURES = np.array(
    [features.CARDS_HOME, features.WASTE_SIZE, features.LINKS, features.BREAKS]
)
SCORER = NETWORK


@dataclass(frozen=True)
class Costs:
    """Log-odds added to the network's value for each unit of a feature.

    The network learned without seeing the stock, and a search that sees it has other needs.
    """

    waste_size: float = -0.051
    cards_home: float = 0.068
    breaks: float = 0.022
    over_lower: float = -0.065
    empty_at_least: float = 0.024
    chance_to_fit: float = -0.025
    ordered_room: float = -0.008
    waste_over_lower: float = -0.027
    reach_without_waste: float = 0.056


def nearest_shipped(variant: Variant) -> str:
    """The variant with networks whose rules are nearest, so that a new one needs none."""
    return "forty-thieves" if variant.in_suit else "streets" if variant.piles > 9 else "maria"


def scorer(variant: Variant, costs: Costs) -> Array:
    """An array of one SCORER: a shipped value network, with the costs added to its linear part."""
    network = pack_network(Weights.find(f"shipped:planner-{nearest_shipped(variant)}"))
    for name, bias in asdict(costs).items():
        network["direct"][0, getattr(features, name.upper()), PLAYING_ON] += bias
    return network


@inlined
def score_moves(table: Table, moves: Array, network: Record, points: Array, groups: Array) -> None:
    """Make each move on a copy, and ask the network what the result is worth."""
    child, summary = scratch(1, TABLE), scratch(SUMMARY_SIZE, np.float32)
    no_memos = scratch(1, MEMO)
    for index in range(len(moves)):
        child[0] = table
        rules.play(child[0], moves[index])
        value, _ = evaluate(child[0], network, no_memos, summary)
        points[index], groups[index] = -POINTS_PER_LOG_ODDS * value, _group(child[0])


@inlined
def _group(table: Table) -> int:
    """A hash of the waste, the number of cards home, and each pair of cards that do not fit."""
    key = pile_fingerprint(table, WASTE, height(table, HOME))
    for pile in range(table.piles):
        for index in range(table.start[pile] + 1, table.start[pile + 1]):
            card, beneath = table.cards[index], table.cards[index - 1]
            if not fits_on(table, card, beneath):
                key += mix(np.uint64(card << 8 | beneath))
    return int(np.int64(key >> np.uint64(32)))


@inlined
def is_forced(table: Table, move: int) -> bool:
    """Only a safe move to a foundation is."""
    source, target, _ = unpack(move)
    return target == HOME and is_safe_home(table, top_card(table, source))


@inlined
def is_safe_home(table: Table, card: int) -> bool:
    """Whether sending this card home at once can never spoil a win.

    Its twin must find a foundation too, and no card that could lie on it may still need a place:
    each is home, or is an Ace and can always go.
    """
    below = rank_of(card) - 1
    for suit in range(4):
        could_lie_on_it = below > 1 and fits_on(table, 16 * suit + below, card)
        if (could_lie_on_it or suit == suit_of(card)) and table.foundations[suit, 1] < below:
            return False
    return True


can_deal = rules.can_deal


@inlined
def achievement(summary: Array) -> float:
    """The cards home, less those in the waste."""
    return float(summary[features.CARDS_HOME] - summary[features.WASTE_SIZE])


@inlined
def breaks(summary: Array) -> float:
    """The pile cards that lie on a card which they do not fit."""
    return float(summary[features.BREAKS])


@inlined
def progress(table: Table) -> float:
    """The cards home and the stock's cards that are not in the waste, as a share of a win's."""
    stock: int = STOCK_SIZES[table.variant]
    return float(height(table, HOME) + max(stock - height(table, WASTE), 0)) / (DECK_SIZE + stock)
