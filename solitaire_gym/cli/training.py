"""The commands that make and convert runs."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from solitaire_gym.cli.arguments import Deals, Force, Jobs, Ray, Settings
from solitaire_gym.common.text import printable


def train(
    config: Annotated[str, typer.Argument(help="A YAML file, or a shipped config's name.")],
    out: Annotated[
        Path | None, typer.Option(help="The run folder; runs/CONFIG by default.")
    ] = None,
    settings: Settings = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")] = False,
    ray: Ray = None,
) -> None:
    """Train an agent from a config."""
    from solitaire_gym.agents.weights import Weights
    from solitaire_gym.training.config.loading import parse_overrides
    from solitaire_gym.training.runs.train import train

    folder = train(config, out, overrides=parse_overrides(settings or []), resume=resume, ray=ray)
    best = Weights.load(folder).figures
    if "validation_wins" in best:
        print(
            f"{printable(folder)}: the best weights won {best['validation_wins']:,} of "
            f"{best['validation_deals']:,} validation deals, "
            f"after {best['steps']:,} steps and {best['seconds']:.0f} s"
        )


def export(
    run: Annotated[str, typer.Argument(help="A run folder, or shipped:NAME.")],
    file: Annotated[Path, typer.Argument(help="The zip to write.")],
    force: Force = False,
) -> None:
    """Write a run as a zip for MaskablePPO.load."""
    from solitaire_gym.training.runs.export import export

    env = ", ".join(f"{key}={value!r}" for key, value in export(run, file, force=force).items())
    print(printable(file))
    print(f"Play it with action masks, in gym.make({env})", file=sys.stderr)


def sweep(
    config: Annotated[str, typer.Argument(help="A YAML file, or a shipped config's name.")],
    out: Annotated[Path, typer.Option(help="The folder for all the runs.")],
    seeds: Annotated[str, typer.Option(help="Training seeds, separated by commas.")] = "0,1,2",
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=A,B", help="Values to try, as in ppo.gamma=0.99,0.999."),
    ] = None,
    settings: Settings = None,
    deals: Deals = "validation",
    resume: Annotated[bool, typer.Option("--resume", help="Go on with --out.")] = False,
    jobs: Jobs = 1,
    ray: Ray = None,
) -> None:
    """Train one config over several seeds and values, and compare the settings."""
    from rich.console import Console

    from solitaire_gym.evaluation.reports.tables import sweep_table
    from solitaire_gym.training.config.loading import parse_lists, parse_overrides
    from solitaire_gym.training.runs.sweep import sweep

    summary = sweep(
        config,
        out,
        seeds=parse_lists([f"seeds={seeds}"])["seeds"],
        vary=parse_lists(vary or []),
        overrides=parse_overrides(settings or []),
        deals=deals,
        resume=resume,
        jobs=jobs,
        ray=ray,
        progress=True,
    )
    Console().print(sweep_table(summary))
