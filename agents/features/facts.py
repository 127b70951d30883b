"""Plain facts about one move."""

from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import KING, NO_CARD, rank_of, suit_of
from solitaire_gym.envs.engine.moves import unpack
from solitaire_gym.envs.engine.table import (
    HOME,
    WASTE,
    Array,
    Table,
    card_at,
    face_down_count,
    height,
    top_card,
)
from solitaire_gym.envs.jit.compiled import inlined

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
    FACTS,
) = range(17)


@inlined
def state_facts(table: Table, move: int, row: Array) -> None:
    """Write the facts of a move that is not a deal."""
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
