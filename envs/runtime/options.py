"""The arguments that every env takes, checked once."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from gymnasium import spaces

from solitaire_gym.common.errors import InputError, quote, unknown, whole_number
from solitaire_gym.envs.actions import action_count
from solitaire_gym.envs.engine.variants import Variant, find_variant
from solitaire_gym.envs.observations.board import BOARD_HIGH, BOARD_SIZE
from solitaire_gym.envs.observations.flat import FLAT_HIGH, FLAT_SIZE
from solitaire_gym.envs.rewards import REWARDS

STEP_LIMIT = 1000
MAX_STEP_LIMIT = 10**9
_CHOICES = {"observation": ("flat", "board"), "reward": REWARDS, "on_illegal": ("ignore", "raise")}


@dataclass(frozen=True)
class EnvOptions:
    variant: Variant
    observation: str = "flat"
    reward: str = "shaped"
    mask_repeats: bool = False
    reveal: bool = False
    on_illegal: str = "ignore"
    max_steps: int = STEP_LIMIT
    patience: int | None = None
    deals: Any = None

    @classmethod
    def of(cls, variant: str, **options: Any) -> "EnvOptions":
        known = [field.name for field in fields(cls)]
        for name in options:
            if name not in known:
                raise unknown("env argument", name, known)
        return cls(find_variant(variant), **options)

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if not isinstance(value := getattr(self, name), str) or value not in choices:
                raise unknown(name, value, choices)
        for name in ("mask_repeats", "reveal"):
            if not isinstance(value := getattr(self, name), bool | np.bool_):
                raise InputError(f"{name} must be True or False, not {quote(value)}")
        whole_number("max_steps", self.max_steps, 1, MAX_STEP_LIMIT)
        if self.patience is not None:
            whole_number("patience", self.patience, 1, MAX_STEP_LIMIT)

    def observation_space(self) -> spaces.Box:
        if self.observation == "board":
            return spaces.Box(0, BOARD_HIGH, (BOARD_SIZE,), np.int8)
        return spaces.Box(0, FLAT_HIGH, (FLAT_SIZE,), np.float32)

    def action_space(self) -> spaces.Space[np.int64]:
        return spaces.Discrete(action_count(self.variant))
