"""A run as an ordinary Stable-Baselines3 zip."""

from solitaire_gym.agents.ppo.networks import load_tensors
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.writing import atomic_file, check_writable
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.learners.ppo import build_model


def export(run: PathLike, path: PathLike) -> None:
    """Write the best weights of a run folder, or `shipped:NAME`, for `MaskablePPO.load`."""
    check_writable(path)
    weights = Weights.find(run)
    config = load_config(weights.config, {"device": "cpu", "deals": None})
    if config.algorithm != "ppo":
        raise InputError(f"{weights.source} holds the planner's values, not a PPO policy")
    model = build_model(config, config.seed)
    with weights.fitting():
        load_tensors(model.policy, weights.tensors)
    model.seed = None  # Or loading the zip would seed the user's generators.
    with atomic_file(path) as file:
        model.save(file)  # type: ignore[arg-type]
