"""The planner's view of any variant: each function hands over to the table's family."""

from solitaire_gym.agents.planner.guidance import Guidance
from solitaire_gym.agents.planner.maria import features as maria_features
from solitaire_gym.agents.planner.maria import moves as maria_moves
from solitaire_gym.agents.planner.spider import features as spider_features
from solitaire_gym.agents.planner.spider import moves as spider_moves
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.table import Array, Record
from solitaire_gym.envs.engine.variants import FAMILIES, MARIA, SPIDER
from solitaire_gym.envs.games.spider.rules import COLUMNS, FULL_RUN
from solitaire_gym.envs.jit.compiled import compiled, inlined

_SPIDER, _MARIA = FAMILIES.index(SPIDER), FAMILIES.index(MARIA)
FEATURE_TABLES = {SPIDER: spider_features.TABLES, MARIA: maria_features.TABLES}
MOST_EFFORT = spider_moves.EFFORT_FOR_A_SUIT


@inlined
def describe_stock(context: Record) -> None:
    """Complete a context that has its table and its unseen cards."""
    if context.table.family == _SPIDER:
        context.stage = spider_features.stage_of(context.stock)
    else:
        context.stage = maria_features.stage_of(context.stock)
        maria_features.place_unseen(context)


@inlined
def describe_pile(context: Record, pile: Record, rows: Array) -> int:
    if context.table.family == _SPIDER:
        return 0 if pile.is_waste else spider_features.describe_pile(context, pile, rows)
    return maria_features.describe_pile(context, pile, rows)


@inlined
def describe_position(context: Record, piles: Array, node: Record, slots: Array) -> None:
    if context.table.family == _SPIDER:
        spider_features.describe_position(context, piles, node, slots)
    else:
        maria_features.describe_position(context, piles, node, slots)


@inlined
def list_moves(context: Record, piles: Array, node: Record, moves: Array) -> int:
    if context.table.family == _SPIDER:
        return spider_moves.list_moves(context, piles, node, moves)
    return maria_moves.list_moves(context, piles, node, moves)


@inlined
def cards_that_leave(context: Record, pile: Record) -> int:
    """How many of a pile's top cards go home by themselves."""
    complete = context.table.family == _SPIDER and pile.units > 0 and pile.unit_ends[0] == FULL_RUN
    return FULL_RUN if complete else 0


@inlined
def gaps_before_dealing(context: Record, node: Record, empty: int) -> int:
    """How many of the empty piles must be filled before a deal is allowed."""
    too_few_to_fill = DECK_SIZE - node.home - context.stock < COLUMNS
    return 0 if context.table.family != _SPIDER or too_few_to_fill else empty


@inlined
def cards_in_a_deal(table: Record) -> int:
    return COLUMNS if table.family == _SPIDER else 1


@inlined
def guidance(table: Record) -> Guidance:
    return spider_moves.GUIDANCE if table.family == _SPIDER else maria_moves.GUIDANCE


@inlined
def effort(context: Record, piles: Array, root: Record) -> int:
    """By how much to multiply the patience of a search, from 1 to MOST_EFFORT."""
    if context.table.family == _SPIDER and spider_features.shows_a_whole_suit(piles, root):
        return spider_moves.EFFORT_FOR_A_SUIT
    return 1


@compiled
def progress(table: Record) -> float:
    """How far a game has come, from 0 to 1. In self-play a lost game earns a share of it."""
    if table.family == _SPIDER:
        return spider_features.progress(table)
    return maria_features.progress(table)
