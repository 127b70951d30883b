"""A run as an ordinary Stable-Baselines3 zip."""

from typing import Any

import torch

from solitaire_gym.agents.ppo.networks import load_tensors
from solitaire_gym.agents.weights import Weights, fitting
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.overwriting import check_outputs
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.writing import atomic_file
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.ppo.learner import build_model


def export(run: PathLike, path: PathLike) -> dict[str, Any]:
    """Write the best weights of a PPO run as a zip for `MaskablePPO.load`.

    Args:
        run: A run folder, a weights file, or `shipped:NAME`.
        path: The zip to write.

    Returns:
        The keywords for `gym.make` of the env in which the zip plays as the run does in `evaluate`.

    Raises:
        InputError: The weights are not PPO's or are damaged, or `path` would replace earlier work.
    """
    weights = Weights.find(run)
    config = load_config(weights.config, {"device": "cpu", "deals": None})
    if config.algorithm != "ppo":
        raise InputError(f"{weights.source} holds the planner's values, not a PPO policy")
    # With a seed, making the model and later loading it would both seed the user's generators.
    with torch.random.fork_rng(devices=[]):
        model = build_model(config, seed=None)
    with fitting(weights.source):
        load_tensors(model.policy, weights.tensors)
    check_outputs([path], [run])  # By now the module of a user's own policy is loaded.
    with atomic_file(path) as file:
        model.save(file)  # type: ignore[arg-type]
    observation = config.env.observation
    return {"id": weights.variant.env_id, "observation": observation, "mask_repeats": True}
