"""The input of the move scorer: every allowed move of a batch of positions, packed in rows."""

from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.features.spider import MEMO, MEMO_SIZE
from solitaire_gym.agents.features.summary import summarise, summary_scale
from solitaire_gym.agents.search.pruning import worthwhile_moves
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.actions import NO_ACTION, action_count, action_of
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import KING, NO_CARD, rank_of, suit_of
from solitaire_gym.envs.engine.jit.compiled import compiled, inlined
from solitaire_gym.envs.engine.jit.intrinsics import scratch
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES, unpack
from solitaire_gym.envs.engine.table import (
    HOME,
    TABLE,
    WASTE,
    Array,
    Table,
    card_at,
    face_down_count,
    height,
    top_card,
)
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.observations.board import visible_tables

# A move's row holds the change that it makes to the summary, and then these facts.
(
    DEALS,
    GOES_HOME,
    LEAVES_WASTE,
    FILLS_EMPTY,
    EMPTIES_PILE,
    WAS_SEATED,
    SPLITS_RUN,
    JOINS_SUIT,
    CARD_COUNT,
    HEAD_RANK,
    BENEATH_RANK,
    SOURCE_HEIGHT,
    SOURCE_HIDDEN,
    TARGET_HEIGHT,
    TARGET_HIDDEN,
    TARGET_RUN,
    MOVE_SIZE,
) = range(SUMMARY_SIZE, SUMMARY_SIZE + 17)
_ROUNDING = 1e-4


class Choices(NamedTuple):
    """The features of some positions, and of the moves allowed in them."""

    summaries: Array
    """One scaled summary for each position."""
    moves: Array
    """One row of features for each allowed move."""
    positions: Array
    """The position that each row belongs to, in rising order."""
    actions: Array
    """The action that each row stands for."""


def describe_choices(variant: Variant, boards: Array, masks: Array) -> Choices:
    """Describe the moves that both the rules and the masks allow. No hidden card is turned.

    Needless moves, such as a whole pile to an empty one, are left out while there is any other.
    """
    tables, masks = visible_tables(variant, boards), np.asarray(masks)
    if masks.size != len(tables) * action_count(variant):
        raise InputError(f"each mask must have {action_count(variant)} entries")
    masks = np.ascontiguousarray(masks, bool).reshape(len(tables), -1)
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


def best_action(actions: Array, scores: Array) -> int:
    """The first of the best. Equal moves are common, and processors round their scores apart."""
    if len(actions) == 0:
        raise InputError("the mask allows no action: the game is over")
    return int(actions[(scores >= scores.max() - _ROUNDING).argmax()])


@compiled
def _describe(
    tables: Array, masks: Array, summaries: Array, rows: Array, positions: Array, actions: Array
) -> int:
    moves, after, count = scratch(MAX_MOVES, np.int16), scratch(1, TABLE), 0
    memos = scratch(MEMO_SIZE, MEMO)
    for position in range(len(tables)):
        table, summary = tables[position], summaries[position]
        summarise(table, memos, summary)
        found = _allowed(table, masks[position], moves, worthwhile_moves(table, False, moves))
        if found == 0:
            found = _allowed(table, masks[position], moves, rules.legal_moves(table, moves))
        for index in range(found):
            move, row = moves[index], rows[count]
            positions[count], actions[count] = position, action_of(table, move)
            count += 1
            if move == DEAL:
                for feature in range(MOVE_SIZE):
                    row[feature] = feature == DEALS
                continue
            after[0] = table
            rules.play(after[0], move)
            summarise(after[0], memos, row)
            for feature in range(SUMMARY_SIZE):
                row[feature] -= summary[feature]
            _state_facts(table, move, row)
    return count


@inlined
def _allowed(table: Table, mask: Array, moves: Array, found: int) -> int:
    """Keep the moves that the mask allows, and return their number."""
    kept = 0
    for index in range(found):
        action = action_of(table, moves[index])
        if action != NO_ACTION and mask[action]:
            moves[kept] = moves[index]
            kept += 1
    return kept


@inlined
def _state_facts(table: Table, move: int, row: Array) -> None:
    source, target, count = unpack(move)
    head, beneath = card_at(table, source, count - 1), card_at(table, source, count)
    on_pile = target != HOME and height(table, target) > 0
    row[DEALS] = 0
    row[GOES_HOME] = target == HOME
    row[LEAVES_WASTE] = source == WASTE
    row[FILLS_EMPTY] = target != HOME and not on_pile
    row[EMPTIES_PILE] = beneath == NO_CARD
    row[WAS_SEATED] = rules.fits_on(table, head, beneath)
    row[SPLITS_RUN] = count < rules.movable_cards(table, source)
    row[JOINS_SUIT] = on_pile and suit_of(top_card(table, target)) == suit_of(head)
    row[CARD_COUNT] = count / 4
    row[HEAD_RANK] = 2 * rank_of(head) / KING
    row[BENEATH_RANK] = 2 * rank_of(beneath) / KING
    row[SOURCE_HEIGHT] = height(table, source) / 8
    row[SOURCE_HIDDEN] = face_down_count(table, source) / 3
    row[TARGET_HEIGHT] = on_pile * height(table, target) / 8
    row[TARGET_HIDDEN] = on_pile * face_down_count(table, target) / 3
    row[TARGET_RUN] = on_pile * rules.movable_cards(table, target) / 4
