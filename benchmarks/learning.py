"""How fast `quickstart` learns, beside stock MaskablePPO on one default env."""

import cProfile
import csv
import pstats
import resource
import tempfile
import time
from pathlib import Path

import gymnasium as gym
import torch
import typer
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sb3_contrib import MaskablePPO

import solitaire_gym
from solitaire_gym.common.outputs import check_outputs
from solitaire_gym.common.writing import write_file
from solitaire_gym.evaluation.kinds import text_kind
from solitaire_gym.evaluation.reports.words import percent
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.ppo.learner import PPOLearner
from solitaire_gym.training.runs.curve import PICTURE, save_picture

app = typer.Typer(help=__doc__)
CURVE = text_kind("a learning curve", r"steps,seconds,.*\n([-+.,e0-9]+\n)*")


@app.command()
def quickstart(curve: Path, seed: int = 0, force: bool = False) -> None:
    """Train and test `quickstart`, and write its curve as CSV."""
    check_outputs([(curve, CURVE)], [], force)
    with tempfile.TemporaryDirectory() as scratch:
        run = solitaire_gym.train("quickstart", scratch, overrides={"seed": seed}, progress=False)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        write_file(curve, (run / "progress.csv").read_text())
        wins = solitaire_gym.evaluate("spider1", {"run": run}, "test:2000")["agents"]["run"]["wins"]
    rows = _rows(curve)
    steps, seconds = rows[-1]["steps"], rows[-1]["seconds"]
    print(f"{steps:,.0f} steps in {seconds:.0f} s: {steps / seconds:,.0f} a second, {peak:.0f} MB")
    for row in rows:
        if "validation_win_rate" in row:
            print(f"after {row['seconds']:.0f} s: {row['validation_win_rate']:.1%} in validation")
    print(f"seed {seed} wins {percent(wins)} of {wins['of']:,} test deals")


@app.command()
def stock(curve: Path, steps: int = 1_000_000, force: bool = False) -> None:
    """Train MaskablePPO with its defaults, test it, and write its curve."""
    check_outputs([(curve, CURVE)], [], force)
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # Faster, and no different.
    env = gym.make("Spider1Suit-v0")
    model, started, lines = MaskablePPO("MlpPolicy", env, seed=0), time.process_time(), []
    while model.num_timesteps < steps:
        model.learn(10 * model.n_steps, reset_num_timesteps=False)
        won = sum(model.ep_success_buffer) / max(len(model.ep_success_buffer), 1)
        lines.append(f"{model.num_timesteps},{time.process_time() - started:.1f},{won}\n")
        write_file(curve, "".join(["steps,seconds,win_rate\n", *lines]))
    wins = solitaire_gym.evaluate("spider1", {"run": model}, "test:1000")["agents"]["run"]["wins"]
    print(f"after {model.num_timesteps:,} steps: {percent(wins)} of {wins['of']:,}")


@app.command()
def plot(quickstart_curve: Path, stock_curve: Path, picture: Path, force: bool = False) -> None:
    """Draw both curves against time."""
    check_outputs([(picture, PICTURE)], [quickstart_curve, stock_curve], force)
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for label, path in (("quickstart", quickstart_curve), ("stock MaskablePPO", stock_curve)):
        rows = [row for row in _rows(path) if "win_rate" in row]
        axes.plot([row["seconds"] for row in rows], [row["win_rate"] for row in rows], label=label)
    axes.set(
        xscale="log", xlabel="seconds of training", ylabel="recent training games won", ylim=(0, 1)
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend(title="one-suit Spider")
    save_picture(figure, picture)


@app.command()
def profile() -> None:
    """Where the time of a `quickstart` step goes, once the agent has learned to play."""
    torch.set_num_threads(1)
    learner = PPOLearner(load_config("quickstart"), 0)
    for _ in range(30):
        learner.learn(0)
    with cProfile.Profile() as profiler:
        for _ in range(15):
            learner.learn(0.5)
    spent = dict.fromkeys(("learn", "step_wait", "describe", "judge", "backward"), 0.0)
    for (*_, name), (*_, cumulative, _) in pstats.Stats(profiler).stats.items():
        if name in spent:
            spent[name] = max(spent[name], cumulative)
    parts = {
        "stepping the games": spent["step_wait"],
        "describing the moves": spent["describe"],
        "networks, forward": spent["judge"],
        "networks, backward": spent["backward"],
    }
    parts["the rest: buffer, loss, optimiser"] = spent["learn"] - sum(parts.values())
    for name, seconds in parts.items():
        print(f"{name:36} {seconds / spent['learn']:.0%}")


def _rows(path: Path) -> list[dict[str, float]]:
    rows = csv.DictReader(path.read_text().splitlines())
    return [{key: float(value) for key, value in row.items() if value} for row in rows]


if __name__ == "__main__":
    app()
