"""What the shaped reward pays for in Spider."""

from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.table import (
    HALF_ROW,
    HOME,
    SECOND_HALF,
    STOCK,
    Table,
    card_at,
    height,
    top_card,
)
from solitaire_gym.envs.games.spider.rules import FULL_RUN, play
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.intrinsics import count_bits
from solitaire_gym.envs.jit.vectors import below, load, load_from

# Only a same-suit link can be undone, and undoing it costs what it paid: no cycle earns anything.
CARD_TURNED, SUIT_LINK, RUN_REMOVED = 0.06, 0.02, 0.6


@inlined
def play_shaped(table: Table, move: int, reward: float) -> float:
    """Make a legal move, and add what it earns to the reward."""
    hidden, home = _hidden_cards(table), height(table, HOME)
    source, target, count = unpack(move)
    may_turn = move == DEAL or card_at(table, source, count) >= FACE_DOWN
    if move != DEAL:
        parent = card_at(table, source, count - 1) + 1
        joined, split = top_card(table, target) == parent, card_at(table, source, count) == parent
        reward += SUIT_LINK * (int(joined) - int(split))
    play(table, move)
    reward += RUN_REMOVED / FULL_RUN * (height(table, HOME) - home)
    if may_turn or height(table, HOME) != home:
        reward += CARD_TURNED * (hidden - _hidden_cards(table))
    return reward


@inlined
def _hidden_cards(table: Table) -> int:
    """Face-down cards on the tableau."""
    first, second = load(table.cards, 0, HALF_ROW), load_from(table.cards, SECOND_HALF, HALF_ROW)
    face_up = count_bits(below(first, FACE_DOWN) << HALF_ROW - SECOND_HALF)
    face_up += count_bits(below(second, FACE_DOWN))
    return int(DECK_SIZE - face_up - height(table, STOCK))
