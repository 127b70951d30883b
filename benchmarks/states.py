"""The time to save, load and sample 1,024 states, beside that of a batched step."""

import timeit
from functools import partial

import gymnasium as gym
import numpy as np

import solitaire_gym

GAMES, STEPS = 1024, 60


def measure(env_id: str, mask_repeats: bool) -> None:
    envs = gym.make_vec(env_id, GAMES, observation="board", mask_repeats=mask_repeats)
    random, (boards, info), steps = np.random.default_rng(0), envs.reset(seed=0), []
    for _ in range(STEPS):
        actions = (info["action_mask"] * random.random(info["action_mask"].shape)).argmax(axis=1)
        started = timeit.default_timer()
        boards, *_, info = envs.step(actions)
        steps.append(timeit.default_timer() - started)
    step = float(np.median(steps))
    calls = {
        "get_state": envs.get_state,
        "set_state": partial(envs.set_state, envs.get_state()),
        "sample_states": partial(solitaire_gym.sample_states, env_id, boards),
    }
    print(f"{env_id}, mask_repeats={mask_repeats}: a step takes {1e6 * step:.0f} microseconds")
    for name, call in calls.items():
        print(
            f"  {name}: {np.median(timeit.repeat(call, number=1, repeat=STEPS)) / step:.1f} steps"
        )


if __name__ == "__main__":
    for each in ("Spider4Suit-v0", "Maria-v0"):
        measure(each, mask_repeats=False)
        measure(each, mask_repeats=True)
