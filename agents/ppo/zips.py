"""A model that Stable-Baselines3 saved, as an agent. A zip does not say its algorithm."""

import zipfile
from pathlib import Path

import torch
from stable_baselines3.common.save_util import load_from_zip_file

from solitaire_gym.agents.origins import Origin
from solitaire_gym.agents.ppo.models import PolicyAgent
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.rules import action_count
from solitaire_gym.envs.engine.variants import Variant, find_variant
from solitaire_gym.envs.observations.reading import boards_of


def zip_agent(path: Path, variant: Variant) -> PolicyAgent:
    """Raises `InputError` if the file is no such model, or cannot play this variant."""
    if not path.is_file():
        raise InputError(f"there is no model at {path}")
    if not zipfile.is_zipfile(path):
        raise InputError(f"{path} is cut off, or is not a zip")
    try:
        data, parameters, _ = load_from_zip_file(path, device="cpu")
        if data is None or "policy" not in parameters:
            raise InputError("it holds no model of Stable-Baselines3")
        keywords, spaces = data["policy_kwargs"], (data["observation_space"], data["action_space"])
        with torch.random.fork_rng(devices=[]):  # Its first weights are drawn only to be replaced.
            policy = data["policy_class"](*spaces, lambda _: 0.0, **keywords)
        policy.load_state_dict(parameters["policy"])
    except Exception as error:  # Pickles can raise anything.
        raise InputError(f"cannot load {path}: {error}") from error

    if (own := find_variant(keywords.get("variant", variant.name))) != variant:
        raise InputError(f"{path} was trained for {own.name}, not {variant.name}")
    agent = PolicyAgent(policy, variant)
    agent.origin = Origin.of_zip(path)
    try:
        if (seen := data.get("_last_obs")) is not None:
            boards_of(seen)
    except InputError:
        raise InputError(
            f"{path} was trained on scaled observations, and needs its VecNormalize; load both in "
            "Python, and give evaluate() the model"
        ) from None
    if (count := policy.action_space.n) != action_count(variant):
        raise InputError(
            f"{path} has {count} actions, and {variant.name} has {action_count(variant)}"
        )
    return agent
