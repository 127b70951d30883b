"""Games that the planner plays by itself, turned into lessons for its value network."""

import numpy as np

from solitaire_gym.agents.features import spider as spider_features
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.features.summary import summarise
from solitaire_gym.agents.features.value import DEALING, PLAYING_ON
from solitaire_gym.agents.planner.version1.search import NOWHERE, Workspace, line_to, search
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.jit.compiled import compiled, inlined
from solitaire_gym.envs.engine.jit.intrinsics import scratch
from solitaire_gym.envs.engine.table import HOME, TABLE, WASTE, Array, Record, Table, height
from solitaire_gym.envs.engine.variants import SPIDER
from solitaire_gym.envs.runtime.options import STEP_LIMIT

LESSON = np.dtype(
    [
        ("summary", np.float32, SUMMARY_SIZE),
        ("output", np.int32),
        ("target", np.float32),
    ]
)
MAX_LESSONS = 2 * STEP_LIMIT
"""Each search gives two lessons, and plays at least one move."""


@compiled
def play_and_learn(
    table: Table,
    network: Record,
    budget: int,
    space: Workspace,
    win_weight: float,
    trace: float,
    lessons: Array,
) -> int:
    """Play the game out, write its lessons with TD(`trace`) targets, and return their number.

    Each search teaches the value of its stop, and of one position on the way there.
    """
    visible, no_past, count = scratch(1, TABLE), scratch(1, np.uint64)[:0], 0
    while table.moves < STEP_LIMIT and not rules.is_won(table):
        visible[0] = table
        for index in range(DECK_SIZE):
            visible[0].cards[index] = min(table.cards[index], FACE_DOWN)
        stop, deals, value = search(visible[0], no_past, network, budget, space)
        if stop == NOWHERE:
            break
        on_the_way = stop
        luck = np.int64(fingerprint(table, True, 0) >> np.uint64(1))
        for _ in range(luck % (space.nodes[stop].depth + 1) + (not deals)):
            on_the_way = max(space.nodes[on_the_way].parent, 0)
        summarise(space.nodes[on_the_way].table, space.memos, lessons[count].summary)
        summarise(space.nodes[stop].table, space.memos, lessons[count + 1].summary)
        lessons[count].output = PLAYING_ON
        lessons[count + 1].output = DEALING if deals else PLAYING_ON
        lessons[count].target = 1 / (1 + np.exp(-value))
        count += 2
        for index in range(line_to(space, stop, deals)):
            rules.play(table, space.line[index])

    outcome = win_weight * rules.is_won(table) + (1 - win_weight) * _progress(table, space.memos)
    for index in range(count - 2, -1, -2):
        lessons[index + 1].target = outcome
        outcome = trace * outcome + (1 - trace) * lessons[index].target
        lessons[index].target = outcome
    return count


@inlined
def _progress(table: Table, memos: Array) -> float:
    """How far a game got, from 0 to 1. It guides learning while wins are rare."""
    if table.family != SPIDER:
        stock = 68
        return (height(table, HOME) + max(stock - height(table, WASTE), 0)) / (DECK_SIZE + stock)
    summary, hidden, links = scratch(SUMMARY_SIZE, np.float32), 44, 96
    summarise(table, memos, summary)
    turned = max(1 - summary[spider_features.HIDDEN] / hidden, 0)
    return float(turned + summary[spider_features.SUIT_LINKS] / links) / 2
