"""The input of the move scorer: every allowed move of a batch of positions, packed in rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from solitaire_gym.agents.features.facts import DEALS, FACTS, state_facts
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.features.offers import checked_masks, offered_moves
from solitaire_gym.agents.features.spider import MEMO, MEMO_SIZE
from solitaire_gym.agents.features.summary import summarise_with_keys, summary_scale
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES, unpack
from solitaire_gym.envs.engine.rules import action_of
from solitaire_gym.envs.engine.table import CHUNK, TABLE, Array
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.envs.jit.vectors import load, store
from solitaire_gym.envs.observations.reading import visible_tables

MOVE_SIZE = SUMMARY_SIZE + FACTS
"""A move's row holds the change that it makes to the summary, and then its facts."""
ROUNDING = 1e-4
"""Scores this close tie, since processors and batches of other sizes round equal ones apart."""


@dataclass(frozen=True)
class Choices:
    """The features of some positions, and of the moves allowed in them."""

    summaries: Array
    """One scaled summary for each position."""
    moves: Array
    """One row of features for each allowed move."""
    positions: Array
    """The position that each row belongs to, in rising order."""
    actions: Array
    """The action that each row stands for."""

    def part(self, games: slice) -> Self:
        """The choices in a stretch of the positions."""
        rows = self.rows_of(games)
        return replace(
            self,
            summaries=self.summaries[games],
            moves=self.moves[rows],
            positions=self.positions[rows] - games.start,
            actions=self.actions[rows],
        )

    def rows_of(self, games: slice) -> slice:
        return slice(*self.positions.searchsorted([games.start, games.stop]))


def describe_choices(variant: Variant, boards: Array, masks: Array) -> Choices:
    """Describe the moves that are on offer. No hidden card is turned."""
    tables = visible_tables(variant, boards)
    masks = checked_masks(variant, masks, len(tables))
    most = np.count_nonzero(masks)
    summaries = np.empty((len(tables), SUMMARY_SIZE), np.float32)
    rows = (
        np.empty((most, MOVE_SIZE), np.float32),
        np.empty(most, np.int64),
        np.empty(most, np.int64),
    )
    count = _describe(tables, masks, summaries, *rows)
    summaries *= summary_scale(variant)
    return Choices(summaries, *(array[:count] for array in rows))


def best_actions(choices: Choices, scores: Array) -> Array:
    """For each position the first of its best."""
    firsts = choices.positions.searchsorted(np.arange(len(choices.summaries) + 1))
    if (firsts[:-1] == firsts[1:]).any():
        raise InputError("the mask allows no action: the game is over")
    bars = np.maximum.reduceat(scores, firsts[:-1]) - ROUNDING
    best = np.flatnonzero(~(scores < bars[choices.positions]))
    actions: Array = choices.actions[best[best.searchsorted(firsts[:-1])]]
    return actions


@compiled
def _describe(
    tables: Array, masks: Array, summaries: Array, rows: Array, positions: Array, actions: Array
) -> int:
    moves, after, count = scratch(MAX_MOVES, np.int16), scratch(1, TABLE), 0
    memos, kept = scratch(MEMO_SIZE, MEMO), scratch(CHUNK, np.uint64)
    for position in range(len(tables)):
        table, summary = tables[position], summaries[position]
        keys = scratch(CHUNK, np.uint64)
        summarise_with_keys(table, memos, keys, summary)
        for index in range(offered_moves(table, masks[position], True, moves)):
            move, row = moves[index], rows[count]
            positions[count], actions[count] = position, action_of(table, move)
            count += 1
            if move == DEAL:
                for feature in range(MOVE_SIZE):
                    row[feature] = feature == SUMMARY_SIZE + DEALS
                continue
            after[0] = table
            rules.play(after[0], move)
            source, target, _ = unpack(move)
            store(kept, 0, load(keys, 0, CHUNK))
            kept[source] = kept[target] = 0
            summarise_with_keys(after[0], memos, kept, row)
            store(row, 0, load(row, 0, SUMMARY_SIZE) - load(summary, 0, SUMMARY_SIZE))
            state_facts(table, move, row[SUMMARY_SIZE:])
    return count
