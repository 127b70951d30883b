"""Plays envs and agents and notes what happens, for comparison with the same from a release."""

import hashlib
import random

import gymnasium as gym
import numpy as np

import solitaire_gym
from solitaire_gym.agents.features.choices import describe_choices
from solitaire_gym.envs.engine.variants import find_variant

RELEASED_DEFAULTS = {"mask_repeats": False}


def digest(*arrays):
    parts = (f"{array.dtype}{array.shape}".encode() + array.tobytes() for array in arrays)
    return hashlib.sha256(b"".join(parts)).hexdigest()[:8]


def playthrough(env_id, options, reset, actions=None):
    """One line for each step. With no actions given, it draws 40, a few of them masked."""
    env, chance = gym.make(env_id, **RELEASED_DEFAULTS | options), random.Random(0)
    observation, info = env.reset(**reset)
    lines = [f"{env.observation_space} {env.action_space}"]
    lines.append(f"deal {info['deal']} {digest(observation, info['action_mask'])}")
    for step, action in enumerate(actions or [None] * 40):
        if action is None:
            choices = np.flatnonzero(info["action_mask"] == (step % 13 != 12))
            action = int(choices[int(chance.random() * len(choices))])
        observation, reward, terminated, truncated, info = env.step(action)
        move = "illegal" if info["illegal_action"] else env.unwrapped.last_move
        seen = digest(observation, info["action_mask"])
        lines.append(f"{action} {move} {reward:.3f} {info['score']} {seen}")
        if terminated or truncated:
            lines.append(f"{info['end']} {terminated=} {truncated=} {info['is_success']}")
            break
    lines.append(f"next deal {env.reset()[1]['deal']}")
    return lines


def batched_playthrough(env_id):
    """Three seeded games through the vector env and the VecEnv, past their automatic resets."""
    envs = gym.make_vec(env_id, num_envs=3, max_steps=3, **RELEASED_DEFAULTS)
    _, info = envs.reset(seed=5)
    vec_env = solitaire_gym.SolitaireVecEnv(env_id, 3, max_steps=3, **RELEASED_DEFAULTS)
    vec_env.seed(5)
    vec_env.reset()
    lines = []
    for _ in range(6):
        *arrays, info = envs.step(info["action_mask"].argmax(axis=1))
        *vec_arrays, _ = vec_env.step(vec_env.action_masks().argmax(axis=1))
        lines.append(f"{info['deal'].tolist()} {digest(*arrays)} {digest(*vec_arrays)}")
    return lines


def opening(agent, variant, **options):
    """The first 60 actions of an agent on deal 7."""
    agent = solitaire_gym.load_agent(agent, variant, **options)
    env = gym.make(
        find_variant(variant).env_id, observation=agent.observation, mask_repeats=True, max_steps=60
    )
    observation, info = env.reset(options={"deal": 7})
    actions = []
    while not info["end"]:
        actions.append(int(agent.act(observation, info["action_mask"])))
        observation, *_, info = env.step(actions[-1])
    return actions


def features(position):
    """The networks' input for a position: its summary, and a row for each action."""
    variant = find_variant(position["variant"])
    env = gym.make(variant.env_id, observation="board", **RELEASED_DEFAULTS)
    observation, info = env.reset(options={"position": position})
    choices = describe_choices(variant, observation, info["action_mask"])
    return {"summary": choices.summaries[0], "actions": choices.actions, "moves": choices.moves}
