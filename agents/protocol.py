"""What an agent is."""

from typing import Protocol, runtime_checkable

import numpy as np

from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.game import Game


@runtime_checkable
class Agent(Protocol):
    """A fair agent: it gets observations and masks, and nothing else.

    Two more members are optional. `observation` is "flat" (if absent) or "board".
    `reset(seed)` is called before each game.
    """

    def act(self, observation: Array, mask: Array) -> int:
        """Choose an action.

        Args:
            observation: What the env shows of one position.
            mask: For each action, 1 if it is allowed and 0 if not.

        Returns:
            An action whose entry in the mask is 1.
        """


def refuse_batch(observation: Array, mask: Array) -> None:
    """Raise InputError if `act` was given several positions, as a vector env would give them."""
    for array in (observation, mask):
        if np.ndim(array) > 1 and len(array) != 1:
            raise InputError(
                f"this agent takes one observation at a time, not a batch of {len(array)}"
            )


def observation_of(agent: Agent) -> str:
    """The kind of observation that an agent asks for."""
    return str(getattr(agent, "observation", "flat"))


def begin_game(agent: Agent, seed: int, game: Game) -> None:
    """Ready an agent for a game. Only one that admits to seeing every card is shown it."""
    if hasattr(agent, "reset"):
        agent.reset(seed)
    if sees_all(agent):
        agent.study(game)  # type: ignore[attr-defined]


def sees_all(agent: Agent) -> bool:
    """Whether an agent admits to seeing every card."""
    return getattr(agent, "sees_all", False) is True
