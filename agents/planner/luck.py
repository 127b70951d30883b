"""The luck of a move that meets hidden cards, for learning with less noise.

Luck is the value of what came up, less the mean value of what could have come up. It averages
zero whatever the network, so taking it out of a target leaves the target's expectation alone and
removes much of its spread. Only learning uses this: the agent never sees the real hidden cards.
"""

import numpy as np

from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.value import PLAYING_ON, evaluate
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN
from solitaire_gym.envs.engine.compiled import compiled, inlined
from solitaire_gym.envs.engine.intrinsics import scratch
from solitaire_gym.envs.engine.table import TABLE, Array, Record, Table

OUTCOMES = 16


@compiled
def luck_of(table: Table, move: int, network: Record, memos: Array) -> float:
    """Exactly zero for a move that shows no card.

    The first outcome is the truth. The others shift the hidden cards along their places, so each
    is as likely as the truth.
    """
    places, hidden = scratch(DECK_SIZE, np.int8), 0
    for index in range(DECK_SIZE):
        places[hidden] = index
        hidden += table.cards[index] >= FACE_DOWN
    after, summary, luck = scratch(1, TABLE), scratch(SUMMARY_SIZE, np.float32), 0.0
    for outcome in range(OUTCOMES):
        after[0] = table
        shift = outcome * hidden // OUTCOMES
        for index in range(hidden):
            after[0].cards[places[index]] = table.cards[places[(index + shift) % hidden]]
        rules.play(after[0], move)
        if conceal(after[0]) == hidden:
            return 0.0
        worth = chance(evaluate(after[0], network, memos, summary)[PLAYING_ON])
        luck += worth * ((outcome == 0) - 1 / OUTCOMES)
    return luck


@inlined
def conceal(table: Table) -> int:
    """Wipe the faces of the hidden cards, and return their number."""
    hidden = 0
    for index in range(DECK_SIZE):
        hidden += table.cards[index] >= FACE_DOWN
        table.cards[index] = min(table.cards[index], FACE_DOWN)
    return hidden


@inlined
def chance(log_odds: float) -> float:
    return float(1 / (1 + np.exp(-log_odds)))
