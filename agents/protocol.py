"""What an agent is."""

from typing import Protocol, runtime_checkable

from solitaire_gym.envs.engine.game import Game
from solitaire_gym.envs.engine.table import Array


@runtime_checkable
class Agent(Protocol):
    """A fair agent: it gets observations and masks, and nothing else.

    Two more members are optional. `observation` is "flat" (if absent) or "board".
    `reset(seed)` is called before each game.
    """

    def act(self, observation: Array, mask: Array) -> int:
        """Choose an action whose entry in the mask is 1."""


def observation_of(agent: Agent) -> str:
    return str(getattr(agent, "observation", "flat"))


def begin_game(agent: Agent, seed: int, game: Game) -> None:
    """Ready an agent for a game. Only one that admits to seeing every card is shown it."""
    if hasattr(agent, "reset"):
        agent.reset(seed)
    if sees_all(agent):
        agent.study(game)  # type: ignore[attr-defined]


def sees_all(agent: Agent) -> bool:
    return getattr(agent, "sees_all", False) is True
