"""The command line. Each command imports what it needs when it runs, so that --help is quick."""

import io
import sys
import warnings
from collections import Counter
from typing import Any

import typer
from typer.core import TyperCommand

from solitaire_gym.cli import converting, evaluating, hinting, training, watching
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.text import printable


class _Command(TyperCommand):
    """Warns of a repeated option, of which Typer would silently keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple:
                _say("warning", f"{option.opts[0]} is given {times} times; only the last counts")
        return super().parse_args(ctx, args)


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
    evaluating.review,
    evaluating.solve,
    evaluating.winnable,
    converting.transcripts,
    hinting.hint,
    watching.replay,
    watching.play,
):
    app.command(cls=_Command)(_command)


def main() -> None:
    """Run the command in `sys.argv`. Bad input gives one message and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack a letter of some name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say("warning", message)
            app(prog_name="solitaire-gym")
    except InputError as error:
        _say("error", error)
        sys.exit(2)
    except OSError as error:  # Such as a full disk.
        _say("error", error)
        sys.exit(1)


def _say(kind: str, message: object) -> None:
    print(f"{kind}: {printable(message)}", file=sys.stderr)
