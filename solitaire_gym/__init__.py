"""Spider and Maria solitaire for reinforcement learning. Importing this registers the env ids."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium

from solitaire_gym.envs.engine.errors import IllegalMoveError, InputError
from solitaire_gym.envs.engine.variants import VARIANTS as _VARIANTS

if TYPE_CHECKING:
    from solitaire_gym.envs.engine.game import Game
    from solitaire_gym.envs.engine.moves import Move

__all__ = ["Game", "IllegalMoveError", "InputError", "Move"]

# Each name loads on first use, so that importing the package loads neither Numba nor torch.
_HOMES = {
    "Game": "envs.engine.game",
    "Move": "envs.engine.moves",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


for _variant in _VARIANTS:
    gymnasium.register(
        _variant.env_id,
        entry_point="solitaire_gym.envs.single:SolitaireEnv",
        vector_entry_point="solitaire_gym.envs.vector:SolitaireVectorEnv",
        kwargs={"variant": _variant.name},
    )
