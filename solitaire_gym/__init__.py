"""Spider and Maria solitaire for reinforcement learning. Importing this registers the env ids."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium

from solitaire_gym.common.errors import IllegalMoveError, InputError
from solitaire_gym.envs.engine.variants import VARIANTS as _VARIANTS

if TYPE_CHECKING:
    from solitaire_gym.agents.hints import auto_complete, hint
    from solitaire_gym.agents.loading import load_agent
    from solitaire_gym.agents.ppo.cards.policy import CardScorerPolicy
    from solitaire_gym.agents.ppo.models import ModelAgent
    from solitaire_gym.agents.ppo.plain_policy import PlainPolicy
    from solitaire_gym.agents.ppo.policy import MoveScorerPolicy
    from solitaire_gym.agents.protocol import Agent
    from solitaire_gym.agents.solver.search import solve
    from solitaire_gym.envs.engine.moves import Move
    from solitaire_gym.envs.formats.minari_export import export_minari
    from solitaire_gym.envs.formats.trajectories import demonstrations, trajectories
    from solitaire_gym.envs.formats.transcripts import transcripts
    from solitaire_gym.envs.game import Game
    from solitaire_gym.envs.language import TextPlay
    from solitaire_gym.envs.observations.cards import cards_by_pile, moved_cards
    from solitaire_gym.envs.runtime.samples import sample_states
    from solitaire_gym.envs.wrappers import MaskInObservation
    from solitaire_gym.evaluation.evaluate import evaluate
    from solitaire_gym.evaluation.solving import solve_deals
    from solitaire_gym.training.ppo.vec_env import SolitaireVecEnv
    from solitaire_gym.training.runs.export import export
    from solitaire_gym.training.runs.sweep import sweep
    from solitaire_gym.training.runs.train import train
    from solitaire_gym.training.self_play.samples import self_play_samples

__all__ = [
    "Agent",
    "CardScorerPolicy",
    "Game",
    "IllegalMoveError",
    "InputError",
    "MaskInObservation",
    "ModelAgent",
    "Move",
    "MoveScorerPolicy",
    "PlainPolicy",
    "SolitaireVecEnv",
    "TextPlay",
    "auto_complete",
    "cards_by_pile",
    "demonstrations",
    "evaluate",
    "export",
    "export_minari",
    "hint",
    "load_agent",
    "moved_cards",
    "sample_states",
    "self_play_samples",
    "solve",
    "solve_deals",
    "sweep",
    "train",
    "trajectories",
    "transcripts",
]

# Each name loads on first use, so that importing the package loads neither Numba nor torch.
_HOMES = {
    "Agent": "agents.protocol",
    "CardScorerPolicy": "agents.ppo.cards.policy",
    "Game": "envs.game",
    "MaskInObservation": "envs.wrappers",
    "ModelAgent": "agents.ppo.models",
    "Move": "envs.engine.moves",
    "MoveScorerPolicy": "agents.ppo.policy",
    "PlainPolicy": "agents.ppo.plain_policy",
    "SolitaireVecEnv": "training.ppo.vec_env",
    "TextPlay": "envs.language",
    "auto_complete": "agents.hints",
    "cards_by_pile": "envs.observations.cards",
    "demonstrations": "envs.formats.trajectories",
    "evaluate": "evaluation.evaluate",
    "export": "training.runs.export",
    "export_minari": "envs.formats.minari_export",
    "hint": "agents.hints",
    "load_agent": "agents.loading",
    "moved_cards": "envs.observations.cards",
    "sample_states": "envs.runtime.samples",
    "self_play_samples": "training.self_play.samples",
    "solve": "agents.solver.search",
    "solve_deals": "evaluation.solving",
    "sweep": "training.runs.sweep",
    "train": "training.runs.train",
    "trajectories": "envs.formats.trajectories",
    "transcripts": "envs.formats.transcripts",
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
