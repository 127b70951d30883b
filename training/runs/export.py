"""A run as an ordinary Stable-Baselines3 zip."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import torch

from solitaire_gym.agents.origins import LEAKS, Origin
from solitaire_gym.agents.ppo.networks import load_tensors
from solitaire_gym.agents.weights import RequiredNetworks, Weights, fitting
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.outputs import Kind, check_outputs
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.writing import write_file
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.ppo.learner import build_model

_MARK = b"solitaire-gym export"
"""The zip's comment. Stable-Baselines3 drops it when it saves a model that was trained further."""


def export(run: PathLike, path: PathLike, *, force: bool = False) -> dict[str, Any]:
    """Write the best weights of a PPO run as a zip for `MaskablePPO.load`.

    Args:
        run: A run folder, a weights file, or `shipped:NAME`.
        path: The zip to write.
        force: Let it replace a file that is not an export.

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
    origin = Origin.of_weights(weights)
    kind = Kind("an export", lambda earlier: _is_export(earlier, origin))
    check_outputs([(path, kind)], [weights.source], force)
    setattr(model, LEAKS, list(origin.leaks))
    if weights.reads:
        vars(model)["solitaire_gym_reads"] = RequiredNetworks(weights.reads)
    model.save(content := io.BytesIO())
    with zipfile.ZipFile(content, "a") as archive:
        archive.comment = _MARK
    write_file(path, content.getvalue())
    observation = config.env.observation
    return {"id": weights.variant.env_id, "observation": observation, "mask_repeats": True}


def _is_export(path: Path, origin: Origin) -> bool:
    """A zip with no mark is one too if it has never run, and holds the very same network."""
    with zipfile.ZipFile(path) as archive:
        if archive.comment == _MARK:
            return True
        steps = json.loads(archive.read("data"))["num_timesteps"]
    return steps == 0 and Origin.of_zip(path).digest == origin.digest
