"""How the Maria family is searched: the compound moves that are worth trying, and what follows."""

import numpy as np

from solitaire_gym.agents.planner.maria.safety import is_safe_home
from solitaire_gym.agents.search.carries import add_carries
from solitaire_gym.agents.search.compound import single
from solitaire_gym.agents.search.guidance import Guidance
from solitaire_gym.agents.search.records import CARDS, top_of
from solitaire_gym.envs.engine.cards import rank_of, suit_of
from solitaire_gym.envs.engine.table import HOME, WASTE, Array, Record
from solitaire_gym.envs.games.maria.rules import wanted_at_home
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch

_GUIDANCE = Guidance(
    link_bonus=0.0,
    home_bonus=0.65,
    empty_cost=0.3,
    waste_cost=0.3,
    step_cost=0.045,
    crowd_cost=0.3,
    knot_cost=0.28,
    habit_cost=0.22,
    deal_cost=0.0,
)


@inlined
def guidance(context: Record) -> Guidance:
    return _GUIDANCE


@inlined
def effort(context: Record, piles: Array, root: Record) -> int:
    return 1


@inlined
def cards_that_leave(context: Record, pile: Record) -> int:
    return 0


@inlined
def send_home(context: Record, node: Record, card: int) -> None:
    heights = node.foundations[suit_of(card)]
    heights[0 if heights[0] == rank_of(card) - 1 else 1] += 1
    node.home += 1


@inlined
def gaps_before_dealing(context: Record, node: Record, empty: int) -> int:
    return 0


@compiled
def list_moves(context: Record, piles: Array, node: Record, moves: Array) -> int:
    """Write the moves and return their number. A safe move home is the only one."""
    topped_by = scratch(CARDS, np.int16)
    for index in range(context.table.piles):
        topped_by[piles[node.piles[index]].top_class] |= 1 << index
    wanted, found = wanted_at_home(node), 0
    for source in range(WASTE + 1):
        pile = piles[node.piles[source]]
        if pile.height == 0:
            continue
        card = top_of(pile)
        if wanted >> card & 1:
            if is_safe_home(node, card):
                moves[0] = single(source, HOME, 1)
                return 1
            moves[found] = single(source, HOME, 1)
            found += 1
        found = add_carries(pile, source, topped_by, 0, moves, found)
    return found
