"""The envs' speed beside other libraries' games. It needs `pip install open_spiel pgx`.

Each env first plays random legal actions, which are recorded. The timed passes replay them, so
choosing an action is counted for nobody. A figure is the best of several passes, taken in turns.
On a processor with AVX-512, set NUMBA_CPU_NAME=haswell and NUMBA_CPU_FEATURES= to time AVX2 alone.
"""

import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import pyspiel

import solitaire_gym  # noqa: F401
from benchmarks.random_play import random_actions

Pass = Callable[[], float]
"""Runs once, and returns steps a second."""

IDS = ("Spider4Suit-v0", "Maria-v0")
PASSES = 5


def klondike(steps: int = 10_000) -> Pass:
    game, chance, games, moves = pyspiel.load_game("solitaire"), random.Random(0), [], 0
    while moves < steps:
        state = game.new_initial_state()
        while not state.is_terminal():
            moves += not state.is_chance_node()
            state.apply_action(chance.choice(state.legal_actions()))
        games.append(state.history())

    def run() -> float:
        started = time.perf_counter()
        for history in games:
            state = game.new_initial_state()
            for action in history:
                if not state.is_chance_node():
                    state.observation_tensor(0)
                    state.legal_actions()
                state.apply_action(action)
        return moves / (time.perf_counter() - started)

    return run


def pgx_2048(games: int = 1024, steps: int = 300) -> Pass:
    """Another game, as the fastest batched peer: jitted, with resets, and called step by step."""
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make("2048")
    step, chance = jax.jit(jax.vmap(auto_reset(env.step, env.init))), np.random.default_rng(0)
    first_keys, *keys = jax.random.split(jax.random.key(0), (steps + 1, games))
    state = first = jax.jit(jax.vmap(env.init))(first_keys)
    actions = []
    for key in keys:
        masks = np.array(state.legal_action_mask, np.int8)
        actions.append(jax.numpy.asarray(random_actions(masks, chance)))
        state = step(state, actions[-1], key)

    def run() -> float:
        state, started = first, time.perf_counter()
        for action, key in zip(actions, keys, strict=True):
            state = step(state, action, key)
        jax.block_until_ready(state)
        return games * steps / (time.perf_counter() - started)

    return run


def single(env_id: str, steps: int = 30_000) -> Pass:
    env, actions = gym.make(env_id), []
    env.action_space.seed(0)
    _, info = env.reset(seed=0)
    for _ in range(steps):
        actions.append(int(env.action_space.sample(info.get("action_mask"))))
        _, _, terminated, truncated, info = env.step(actions[-1])
        if terminated or truncated:
            _, info = env.reset()

    def run() -> float:
        env.reset(seed=0)
        started = time.perf_counter()
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps / (time.perf_counter() - started)

    return run


def batched(env_id: str, games: int, steps: int, **options: object) -> Pass:
    envs = gym.make_vec(env_id, games, **{"observation": "board"} | options)
    chance, actions = np.random.default_rng(0), []
    _, info = envs.reset(seed=0)
    for _ in range(steps):
        actions.append(random_actions(info["action_mask"], chance).astype(np.uint8))
        *_, info = envs.step(actions[-1])

    def run() -> float:
        envs.reset(seed=0)
        started = time.perf_counter()
        for action in actions:
            envs.step(action)
        return games * steps / (time.perf_counter() - started)

    return run


def _one_copy(env_id: str, barrier: Any) -> list[float]:
    run, speeds = batched(env_id, 8192, 150), []
    for _ in range(PASSES):
        barrier.wait()
        speeds.append(run())
    return speeds


def two_processes(env_id: str) -> float:
    """What the machine's second core can add at best."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, context.Pool(2) as pool:
        first, second = pool.starmap(_one_copy, [(env_id, manager.Barrier(2))] * 2, chunksize=1)
    return max(2 * min(pair) for pair in zip(first, second, strict=True))


def bytes_per_game(env_id: str, games: int = 100_000) -> float:
    tracemalloc.start()
    envs = gym.make_vec(env_id, games, observation="board")
    envs.reset(seed=0)
    observations, *_ = envs.step(np.zeros(games, np.int64))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return (peak - observations.nbytes) / games


def seconds(*command: str, **environment: str) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    return time.perf_counter() - started


def main() -> None:
    passes = {"OpenSpiel Klondike": klondike(), "CartPole-v1": single("CartPole-v1")}
    passes["Pgx's 2048, 1,024 games, on all cores that it takes"] = pgx_2048()
    for name in IDS:
        passes |= {
            f"{name}, gym.make": single(name),
            f"{name}, 1,024 games": batched(name, 1024, 1200),
            f"{name}, 1,024 games, default observation": batched(
                name, 1024, 1200, observation="flat"
            ),
            f"{name}, 1,024 games, repeats allowed": batched(name, 1024, 1200, mask_repeats=False),
            f"{name}, 1,024 games, default observation, repeats allowed": batched(
                name, 1024, 1200, observation="flat", mask_repeats=False
            ),
            f"{name}, 100,000 games, first 150 steps": batched(name, 100_000, 150),
            f"{name}, 8,192 games, one thread": batched(name, 8192, 150),
            f"{name}, 8,192 games, two threads": batched(name, 8192, 150, threads=2),
        }
    speeds = dict.fromkeys(passes, 0.0)
    for turn in range(PASSES):
        for name, run in passes.items():
            if turn < 2 or "100,000" not in name:
                speeds[name] = max(speeds[name], run())
    speeds |= {f"{name}, 8,192 games in each of two processes": two_processes(name) for name in IDS}
    for name, speed in speeds.items():
        print(f"{name:68} {speed:12,.0f} steps/s {speed / speeds['OpenSpiel Klondike']:8.1f}x")
    for name in IDS:
        print(f"{name}: {bytes_per_game(name):,.0f} bytes a game beside its observation")

    code = "import gymnasium as g; e = g.make('solitaire_gym:Spider4Suit-v0'); e.reset(); e.step(0)"
    with tempfile.TemporaryDirectory() as cache:
        cold, *warm = (seconds(sys.executable, "-c", code, NUMBA_CACHE_DIR=cache) for _ in range(4))
    print(f"import, make and first step: {min(warm):.2f} s, and {cold:.1f} s the very first time")
    command = str(Path(sys.executable).with_name("solitaire-gym"))
    print(f"solitaire-gym --help: {min(seconds(command, '--help') for _ in range(PASSES)):.2f} s")


if __name__ == "__main__":
    main()
