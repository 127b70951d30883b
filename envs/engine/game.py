"""Where a `Game` that release 0.1.0 pickled looks for its class."""

from solitaire_gym.envs.game import Game

__all__ = ["Game"]
