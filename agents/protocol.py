"""What an agent is."""

import inspect
from typing import Any, Protocol, runtime_checkable

import numpy as np

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.game import Game


@runtime_checkable
class Agent(Protocol):
    """A fair agent: it gets observations and masks, and nothing else.

    Three more members are optional. `observation` is "flat" (if absent) or "board".
    `reset(seed)` is called before each game. `act_batch(observations, masks)` gives an action for
    each row, and takes the place of `act`; `reset` is then called before each batch of games.

    Games that end leave the batch, so rows move. An agent with a memory gives `act_batch` a third
    parameter named `games`, and gets the number of each row's game. The games of a batch start
    together, numbered from 0 in the order of the first call's rows. Such an agent needs `reset`.

    With `observation = "text"` an agent is given what `TextPlay` shows, and returns its reply. If
    its method has a parameter named `instructions`, it is also given those of `TextPlay`.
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


def is_agent(thing: object) -> bool:
    """Whether it has `act` or `act_batch`."""
    return isinstance(thing, Agent) or acts_in_batches(thing)


def acts_in_batches(agent: object) -> bool:
    """A wrapper that merely passes on `act_batch` by `__getattr__` means its own `act` to play."""
    return inspect.getattr_static(agent, "act_batch", None) is not None


def one_action(agent: Agent, observation: Array, mask: Array) -> int:
    """What an agent does in one position, whichever of the two methods it has."""
    if isinstance(agent, Agent):
        return agent.act(observation, mask)
    return batch_actions(agent, observation[None], mask[None], np.zeros(1, np.int64)).item()


def batch_actions(agent: Any, observations: Array, masks: Array, games: Array) -> Array:
    """What `act_batch` does in some positions. `games` numbers the game of each row.

    Raises:
        InputError: It does not give one action of the space for each row, or it follows games and
            cannot be told when they start afresh.
    """
    given = agent.act_batch(observations, masks, **_asked_for(agent, "act_batch", games=games))
    actions = np.asarray(given.tolist() if hasattr(given, "tolist") else given)
    is_whole = actions.shape == (len(masks),) and actions.dtype.kind in "iu"
    if not is_whole or actions.min() < 0 or actions.max() >= masks.shape[1]:
        raise InputError(
            f"act_batch must give {len(masks)} whole numbers from 0 to {masks.shape[1] - 1}, "
            f"not {quote(given)}"
        )
    return actions


def replies_to(
    agent: Any, texts: list[str], masks: Array, games: Array, instructions: str
) -> list[str]:
    """What a text agent writes in some positions: in one only, unless it has `act_batch`.

    Raises:
        InputError: It does not give one text for each, or it cannot follow games as it asks to.
    """
    if acts_in_batches(agent):
        extras = _asked_for(agent, "act_batch", games=games, instructions=instructions)
        given = agent.act_batch(list(texts), masks, **extras)
        replies = list(given) if isinstance(given, list | tuple | np.ndarray) else []
    else:
        extras = _asked_for(agent, "act", instructions=instructions)
        replies = [given := agent.act(texts[0], masks[0], **extras)]
    if len(replies) != len(texts) or not all(isinstance(each, str | Move) for each in replies):
        raise InputError(f"a text agent must give a text for each position, not {quote(given)}")
    return list(map(str, replies))


def _asked_for(agent: Any, method: str, **offered: object) -> dict[str, object]:
    """The offered arguments that a method has parameters for."""
    try:
        names = inspect.signature(getattr(agent, method)).parameters
    except ValueError:  # A compiled function may have no signature.
        return {}
    asked = {name: value for name, value in offered.items() if name in names}
    if "games" in asked and not hasattr(agent, "reset"):
        raise InputError("an act_batch that takes games needs reset(seed), to forget earlier games")
    return asked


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
