"""The commands that make and convert runs."""

from pathlib import Path
from typing import Annotated

import typer

from solitaire_gym.cli.arguments import Settings


def train(
    config: Annotated[str, typer.Argument(help="A YAML file, or a shipped config's name.")],
    out: Annotated[
        Path | None, typer.Option(help="The run folder; runs/CONFIG by default.")
    ] = None,
    settings: Settings = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")] = False,
) -> None:
    """Train an agent from a config."""
    from solitaire_gym.agents.weights import Weights
    from solitaire_gym.training.config_file import load_config, parse_overrides

    overrides = parse_overrides(settings or [])
    load_config(config, overrides)  # Report a bad config before torch takes seconds to load.
    from solitaire_gym.training.run import train

    folder = train(config, out, overrides=overrides, resume=resume)
    best = Weights.load(folder).figures
    print(
        f"{folder}: the best weights won {best['validation_wins']:,} of "
        f"{best['validation_deals']:,} validation deals, "
        f"after {best['steps']:,} steps and {best['seconds']:.0f} s"
    )


def export(
    run: Annotated[str, typer.Argument(help="A run folder, or shipped:VARIANT.")],
    file: Annotated[Path, typer.Argument(help="The zip to write.")],
) -> None:
    """Write a run as a zip for MaskablePPO.load."""
    from solitaire_gym.training.export import export

    export(run, file)
    print(file)
