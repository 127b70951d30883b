"""The arguments that every env takes, checked once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec

import numpy as np
from gymnasium import spaces

from solitaire_gym.common.errors import InputError, quote, truth, unknown, whole_number
from solitaire_gym.envs.actions import action_count
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.observations.board import BOARD_HIGH, BOARD_SIZE
from solitaire_gym.envs.observations.flat import FLAT_HIGH, FLAT_SIZE
from solitaire_gym.envs.rewards import REWARDS

STEP_LIMIT = 1000
MAX_STEP_LIMIT = 10**9
_CHOICES = {"observation": ("flat", "board"), "reward": REWARDS, "on_illegal": ("ignore", "raise")}

Arguments = ParamSpec("Arguments")


class UnknownKeywordError(InputError, TypeError):
    """TorchRL tries keywords of its own, and drops those that fail in Python's usual way."""


def suggests_keywords(init: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Make a misspelt keyword an InputError that names the nearest."""
    _, *known = inspect.signature(init).parameters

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
    """The arguments that `SolitaireEnv` describes, as Python's own types."""

    variant: Variant
    observation: str = "flat"
    reward: str = "shaped"
    mask_repeats: bool = False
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
