"""What the shaped reward pays for in the Maria family."""

from solitaire_gym.envs.engine.moves import unpack
from solitaire_gym.envs.engine.table import HOME, WASTE, Table
from solitaire_gym.envs.games.maria.rules import play
from solitaire_gym.envs.jit.compiled import inlined

CARD_HOME, CARD_OFF_WASTE = 0.05, 0.03


@inlined
def play_shaped(table: Table, move: int, reward: float) -> float:
    """Make a legal move, and add what it earns to the reward."""
    source, target, _ = unpack(move)
    play(table, move)
    return reward + CARD_OFF_WASTE * (source == WASTE) + CARD_HOME * (target == HOME)
