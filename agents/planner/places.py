"""Where the nearest of each kind of thing lies, such as a card, or a card that it fits on.

A *place* is a small number that grows with depth, or ABSENT. A pile keeps its places in vectors, so
a position's are the smallest in each lane. For the first vector the runners-up are kept too.
"""

from solitaire_gym.agents.search.records import CARDS, RUNNERS_UP
from solitaire_gym.envs.engine.table import Array, Record
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.vectors import larger, load, smaller, store


@inlined
def place(pile: Record, lane: int, code: int) -> None:
    """Note a place in the first vector."""
    nearest = pile.places[0, lane]
    pile.places[RUNNERS_UP, lane] = min(pile.places[RUNNERS_UP, lane], max(nearest, code))
    pile.places[0, lane] = min(nearest, code)


@inlined
def gather_places(context: Record, piles: Array, node: Record, count: int, places: Array) -> None:
    """Write the places of a node's first `count` piles taken together."""
    first, runners_up = load(context.places, 0, CARDS), load(context.places, RUNNERS_UP, CARDS)
    second, third = load(context.places, 1, CARDS), load(context.places, 2, CARDS)
    for index in range(count):
        own = piles[node.piles[index]].places
        beaten = larger(first, load(own, 0, CARDS))
        runners_up = smaller(smaller(runners_up, load(own, RUNNERS_UP, CARDS)), beaten)
        first = smaller(first, load(own, 0, CARDS))
        second, third = smaller(second, load(own, 1, CARDS)), smaller(third, load(own, 2, CARDS))
    store(places, 0, first)
    store(places, 1, second)
    store(places, 2, third)
    store(places, RUNNERS_UP, runners_up)
