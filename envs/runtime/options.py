"""The arguments that every env takes, checked once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from typing import Any, ParamSpec

import numpy as np
from gymnasium import spaces

from solitaire_gym.common.errors import InputError, quote, truth, unknown, whole_number
from solitaire_gym.envs.engine.rewards import REWARDS
from solitaire_gym.envs.engine.rules import action_count
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.observations.board import BOARD_HIGH, BOARD_SIZE
from solitaire_gym.envs.observations.flat import FLAT_HIGH, FLAT_SIZE

STEP_LIMIT = 1000
MAX_STEP_LIMIT = 10**9
_CHOICES = {"observation": ("flat", "board"), "reward": REWARDS, "on_illegal": ("ignore", "raise")}

Arguments = ParamSpec("Arguments")


class UnknownKeywordError(InputError, TypeError):
    """TorchRL tries keywords of its own, and drops those that fail in Python's usual way."""


def suggests_keywords(init: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """For an `__init__` that ends in `**options`: a misspelt keyword is told the nearest."""
    _, *own, _ = inspect.signature(init).parameters
    known = own + [field.name for field in fields(EnvOptions)]

    @wraps(init)
    def checked(*args: Arguments.args, **keywords: Arguments.kwargs) -> None:
        for name in keywords:
            if name not in known:
                advice = unknown("env argument", name, known)
                raise UnknownKeywordError(f"unexpected keyword argument {quote(name)}: {advice}")
        init(*args, **keywords)

    return checked


@dataclass(frozen=True)
class EnvOptions:
    """The keywords that every env takes, single or batched.

    Attributes:
        observation: `"flat"` or `"board"`.
        reward: `"shaped"`, `"sparse"` or `"score"`.
        mask_repeats: Also mask the moves that lead back to a position already seen.
        reveal: Show the hidden cards in the observation.
        on_illegal: `"ignore"` lets a masked action use up a step, and `"raise"` refuses it.
        max_steps: The steps after which an episode is truncated.
        patience: The steps without progress after which a game is lost, or None for no limit.
        deals: The set of deals that resets draw from, or None for random deals.
    """

    variant: Variant
    observation: str = "flat"
    reward: str = "shaped"
    mask_repeats: bool = True
    reveal: bool = False
    on_illegal: str = "ignore"
    max_steps: int = STEP_LIMIT
    patience: int | None = None
    deals: Any = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if not isinstance(value := getattr(self, name), str) or value not in choices:
                raise unknown(name, value, choices)
        for name in ("mask_repeats", "reveal"):
            object.__setattr__(self, name, truth(name, getattr(self, name)))
        for name in ("max_steps",) if self.patience is None else ("max_steps", "patience"):
            number = whole_number(name, getattr(self, name), 1, MAX_STEP_LIMIT)
            object.__setattr__(self, name, number)

    def observation_space(self) -> spaces.Box:
        if self.observation == "board":
            return spaces.Box(0, BOARD_HIGH, (BOARD_SIZE,), np.int8)
        return spaces.Box(0, FLAT_HIGH, (FLAT_SIZE,), np.float32)

    def action_space(self) -> spaces.Space[np.int64]:
        return spaces.Discrete(action_count(self.variant))
