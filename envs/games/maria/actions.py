"""The Maria family's actions and their mask.

An action is 11 * source + target, where source 10 is the waste and target 10 a foundation. The
last action deals.
"""

import numpy as np

from solitaire_gym.envs.engine.masks import WORDS, add, spread
from solitaire_gym.envs.engine.moves import DEAL, pack, unpack
from solitaire_gym.envs.engine.table import HOME, STOCK, WASTE, Array, Record, Table
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.intrinsics import scratch

PLACES = WASTE + 1
DEAL_ACTION = PLACES * PLACES
COUNT = DEAL_ACTION + 1
_TARGETS = (*range(PLACES - 1), HOME)
MEANINGS = np.array(
    [(source, target, 1) for source in range(PLACES) for target in _TARGETS] + [(STOCK, STOCK, 1)],
    np.uint8,
)
"""Each action's source, target and count."""


@inlined
def action_of(table: Table, move: int) -> int:
    """The action for a legal move."""
    source, target, _ = unpack(move)
    return DEAL_ACTION if move == DEAL else PLACES * source + min(target, PLACES - 1)


@inlined
def move_of(table: Table, found: Record, action: int) -> int:
    """The move for a legal action."""
    said = MEANINGS[np.uint64(action)]
    return DEAL if action == DEAL_ACTION else pack(said[0], said[1], 1)


@inlined
def find_legal(table: Table, found: Record, actions: Array) -> None:
    """Write the bit set of the legal actions, given the position's survey."""
    words = scratch(WORDS, np.int64)  # These stay in registers.
    for source in range(PLACES):
        piles, home = found.targets[source] & ~(1 << HOME), found.targets[source] >> HOME
        add(words, PLACES * source, piles | home << PLACES - 1)
    add(words, DEAL_ACTION, int(found.can_deal))
    for index in range(WORDS):
        actions[index] = words[index]


@inlined
def write_mask(table: Table, actions: Array, mask: Array) -> None:
    spread(actions, COUNT, mask)
