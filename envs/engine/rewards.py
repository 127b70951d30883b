"""The three rewards. Each family says what the shaped one pays for."""

from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.table import Table
from solitaire_gym.envs.jit.compiled import inlined

REWARDS = ("shaped", "sparse", "score")
SHAPED, SPARSE, SCORE = range(3)
WIN, STEP = 1.0, -0.002


@inlined
def play_for_reward(table: Table, move: int, kind: int) -> float:
    """Make a legal move and return its reward."""
    score = rules.score(table)
    shaped = rules.play_shaped(table, move, STEP)
    if kind == SCORE:
        return float(rules.score(table) - score)
    return (shaped if kind == SHAPED else 0.0) + WIN * rules.is_won(table)


@inlined
def illegal_reward(kind: int) -> float:
    return STEP if kind == SHAPED else 0.0
