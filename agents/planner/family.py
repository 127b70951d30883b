"""What the search and the network know of a game: this is where its family's knowledge is chosen.

Each function's first argument is the context of a search, unless it is said to be a table.
"""

from solitaire_gym.agents.planner.maria import features as maria_features
from solitaire_gym.agents.planner.maria import moves as maria_moves
from solitaire_gym.agents.planner.spider import features as spider_features
from solitaire_gym.agents.planner.spider import moves as spider_moves
from solitaire_gym.envs.engine.families import by_family, for_each_family

FEATURE_TABLES = for_each_family(spider=spider_features.TABLES, maria=maria_features.TABLES)
MOST_EFFORT = spider_moves.EFFORT_FOR_A_SUIT

describe_stock = by_family(
    spider=spider_features.describe_stock, maria=maria_features.describe_stock
)
"""Complete a context that has its table and its unseen cards."""
describe_pile = by_family(spider=spider_features.describe_pile, maria=maria_features.describe_pile)
describe_position = by_family(
    spider=spider_features.describe_position, maria=maria_features.describe_position
)
progress = by_family(spider=spider_features.progress, maria=maria_features.progress)
"""How far a table has come, from 0 to 1. In self-play a lost game earns a share of it."""

list_moves = by_family(spider=spider_moves.list_moves, maria=maria_moves.list_moves)
cards_that_leave = by_family(
    spider=spider_moves.cards_that_leave, maria=maria_moves.cards_that_leave
)
"""How many of a pile's top cards go home by themselves."""
send_home = by_family(spider=spider_moves.send_home, maria=maria_moves.send_home)
"""Count on a node a card that goes home, or the top card of a run that does."""
gaps_before_dealing = by_family(
    spider=spider_moves.gaps_before_dealing, maria=maria_moves.gaps_before_dealing
)
"""How many of a node's empty piles must be filled before a deal is allowed."""
guidance = by_family(spider=spider_moves.guidance, maria=maria_moves.guidance)
effort = by_family(spider=spider_moves.effort, maria=maria_moves.effort)
"""By how much to multiply the patience of a search, from 1 to MOST_EFFORT."""
