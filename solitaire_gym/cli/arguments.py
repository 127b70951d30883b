"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from solitaire_gym.envs.engine.variants import VARIANTS


def count(text: str) -> int:
    """A whole number, also written like 1e6 or 1_000_000."""
    number = float(text)
    if not number.is_integer():
        raise ValueError(text)
    return int(text) if str(text).isdecimal() else int(number)


Variant = Annotated[str, typer.Argument(help=f"{', '.join(variant.name for variant in VARIANTS)}.")]
Deals = Annotated[
    str,
    typer.Option(
        help="7, 0-999, test, test:200, validation, winnable, daily, daily:2026-12-25, "
        "pysol:1-100, a file of deal numbers or of positions, or - for standard input."
    ),
]
Records = Annotated[Path | None, typer.Option(help="Write each game to this JSON Lines file.")]
Summary = Annotated[Path | None, typer.Option("--json", help="Write the summary to this file.")]
Force = Annotated[
    bool,
    typer.Option("--force", help="Let an output replace a file that this command did not write."),
]
Seconds = Annotated[float | None, typer.Option(help="The solver's time for a deal.")]
MaxNodes = Annotated[
    int | None,
    typer.Option(parser=count, metavar="N", help="The solver's nodes for a deal; reproducible."),
]
Megabytes = Annotated[int, typer.Option(help="The solver's memory in each process.")]
Jobs = Annotated[int, typer.Option(help="Processes to use; 0 for one on each core.")]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Ray cluster.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a config key, as in ppo.envs=64."),
]
