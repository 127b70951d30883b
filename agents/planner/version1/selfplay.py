"""Games that the planner plays by itself, turned into training samples for its value network."""

import numpy as np

from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.features.summary import summarise
from solitaire_gym.agents.features.value import DEALING, PLAYING_ON
from solitaire_gym.agents.heuristics.family import progress
from solitaire_gym.agents.planner.version1.search import NOWHERE, Workspace, line_to, search
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.table import TABLE, Array, Record, Table
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.envs.runtime.options import STEP_LIMIT

SAMPLE = np.dtype(
    [
        ("summary", np.float32, SUMMARY_SIZE),
        ("output", np.int32),
        ("target", np.float32),
    ]
)
MAX_SAMPLES = 2 * STEP_LIMIT
"""Each search gives two samples, and plays at least one move."""


@compiled
def play_and_learn(
    table: Table,
    network: Record,
    budget: int,
    space: Workspace,
    win_weight: float,
    trace: float,
    samples: Array,
) -> int:
    """Play the game out, write its samples with TD(`trace`) targets, and return their number.

    Each search teaches the value of its leaf, and of one position on the way there.
    """
    visible, no_past, count = scratch(1, TABLE), scratch(1, np.uint64)[:0], 0
    while table.moves < STEP_LIMIT and not rules.is_won(table):
        visible[0] = table
        for index in range(DECK_SIZE):
            visible[0].cards[index] = min(table.cards[index], FACE_DOWN)
        leaf, deals, value = search(visible[0], no_past, network, budget, space)
        if leaf == NOWHERE:
            break
        on_the_way = leaf
        luck = np.int64(fingerprint(table, True, 0) >> np.uint64(1))
        for _ in range(luck % (space.nodes[leaf].depth + 1) + (not deals)):
            on_the_way = max(space.nodes[on_the_way].parent, 0)
        summarise(space.nodes[on_the_way].table, space.memos, samples[count].summary)
        summarise(space.nodes[leaf].table, space.memos, samples[count + 1].summary)
        samples[count].output = PLAYING_ON
        samples[count + 1].output = DEALING if deals else PLAYING_ON
        samples[count].target = 1 / (1 + np.exp(-value))
        count += 2
        for index in range(line_to(space, leaf, deals)):
            rules.play(table, space.line[index])

    outcome = win_weight * rules.is_won(table) + (1 - win_weight) * progress(table, space.memos)
    for index in range(count - 2, -1, -2):
        samples[index + 1].target = outcome
        outcome = trace * outcome + (1 - trace) * samples[index].target
        samples[index].target = outcome
    return count
