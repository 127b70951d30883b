"""The three rewards."""

from solitaire_gym.envs.engine import rules, spider
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.table import (
    HALF_ROW,
    HOME,
    SECOND_HALF,
    STOCK,
    WASTE,
    Table,
    card_at,
    height,
    top_card,
)
from solitaire_gym.envs.engine.variants import SPIDER
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.intrinsics import count_bits
from solitaire_gym.envs.jit.vectors import below, load, load_from

REWARDS = ("shaped", "sparse", "score")
SHAPED, SPARSE, SCORE = range(3)

# Only a same-suit link can be undone, and undoing it costs what it paid: no cycle earns anything.
WIN, STEP = 1.0, -0.002
CARD_TURNED, SUIT_LINK, RUN_REMOVED = 0.06, 0.02, 0.6
CARD_HOME, CARD_OFF_WASTE = 0.05, 0.03


@inlined
def play_for_reward(table: Table, move: int, kind: int) -> float:
    """Make a legal move and return its reward."""
    score, hidden, home = rules.score(table), _hidden_cards(table), height(table, HOME)
    source, _, count = unpack(move)
    may_turn = move == DEAL or card_at(table, source, count) >= FACE_DOWN
    reward = STEP + _placement_reward(table, move)
    rules.play(table, move)
    if kind == SCORE:
        return float(rules.score(table) - score)
    if kind == SPARSE:
        return WIN * rules.is_won(table)
    per_card = RUN_REMOVED / spider.FULL_RUN if table.family == SPIDER else CARD_HOME
    reward += per_card * (height(table, HOME) - home)
    if table.family == SPIDER and (may_turn or height(table, HOME) != home):
        reward += CARD_TURNED * (hidden - _hidden_cards(table))
    return reward + WIN * rules.is_won(table)


@inlined
def illegal_reward(kind: int) -> float:
    return STEP if kind == SHAPED else 0.0


@inlined
def _hidden_cards(table: Table) -> int:
    """Face-down cards on the tableau."""
    first, second = load(table.cards, 0, HALF_ROW), load_from(table.cards, SECOND_HALF, HALF_ROW)
    face_up = count_bits(below(first, FACE_DOWN) << HALF_ROW - SECOND_HALF)
    face_up += count_bits(below(second, FACE_DOWN))
    return int(DECK_SIZE - face_up - height(table, STOCK))


@inlined
def _placement_reward(table: Table, move: int) -> float:
    source, target, count = unpack(move)
    if move == DEAL:
        return 0.0
    if table.family != SPIDER:
        return CARD_OFF_WASTE * (source == WASTE)
    parent = card_at(table, source, count - 1) + 1
    joined, split = top_card(table, target) == parent, card_at(table, source, count) == parent
    return SUIT_LINK * (int(joined) - int(split))
