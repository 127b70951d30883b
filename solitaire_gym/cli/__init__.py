"""The command line. Each command imports what it needs when it runs, so that --help is quick."""

import sys

import typer

from solitaire_gym.cli import evaluating, hinting, training, watching
from solitaire_gym.common.errors import InputError

app = typer.Typer(
    help="Spider and Maria solitaire for reinforcement learning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (
    training.train,
    training.sweep,
    training.export,
    evaluating.evaluate,
    evaluating.solve,
    evaluating.winnable,
    hinting.hint,
    watching.replay,
    watching.play,
):
    app.command()(_command)


def main() -> None:
    try:
        app(prog_name="solitaire-gym")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:  # Such as a full disk.
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
