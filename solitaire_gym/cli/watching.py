"""The commands that show games."""

import sys
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from solitaire_gym.cli.arguments import Force
from solitaire_gym.common.errors import InputError

MAX_GIF_FRAMES = 2500
_KEYS = "Enter or right: next   b or left: back   e: end   q: quit"
_BACK = ("b", "\x1b[D", "\x1bOD", "\xe0K", "\x00K")
"""The left arrow comes in two forms from terminals, and on Windows in two more."""


def replay(
    file: Annotated[Path, typer.Argument(help="A records file.")],
    gif: Annotated[Path | None, typer.Option(help="Write an animation instead.")] = None,
    game: Annotated[int, typer.Option(min=1, max=10**9, help="Which record, from 1.")] = 1,
    scale: Annotated[float, typer.Option(min=0.25, max=1, help="The size of the GIF.")] = 0.75,
    force: Force = False,
) -> None:
    """Step through a recorded game in the terminal, or write it as a GIF."""
    from solitaire_gym.common.outputs import Kind, check_outputs
    from solitaire_gym.envs.drawing.picture import is_game_gif, write_gif
    from solitaire_gym.envs.drawing.text import coloured
    from solitaire_gym.envs.formats.records import read_records, replay

    check_outputs([(gif, Kind("a GIF from replay", is_game_gif))], [file], force)
    record = next(islice(read_records(file), game - 1, None), None)
    if record is None:
        raise InputError(f"{file} has no record number {game}")
    games, moves = list(replay(record)), record["moves"]
    if gif:
        if len(games) > MAX_GIF_FRAMES or not 0 < scale <= 1:
            raise InputError(f"a GIF has at most {MAX_GIF_FRAMES:,} frames, and a scale up to 1")
        write_gif(games, gif, scale, frame_seconds=0.2)
        print(gif)
        return
    steps = ["start", *(f"move {n} of {len(moves)}: {move}" for n, move in enumerate(moves, 1))]
    steps[-1] += ", won" if games[-1].won else ", stuck" if games[-1].stuck else ""
    pages = [f"{step}\n{coloured(str(each))}" for step, each in zip(steps, games, strict=True)]
    if sys.stdin.isatty() and sys.stdout.isatty():
        _page_through(pages)
    else:
        typer.echo("\n".join(pages))  # It drops the colours unless it writes to a terminal.


def _page_through(pages: list[str]) -> None:
    place = 0
    while place < len(pages):
        typer.echo(f"\x1b[H\x1b[J{pages[place]}\n{_KEYS}")
        key = typer.getchar()
        if key in ("q", "\x1b"):
            return
        place = max(place - 1, 0) if key in _BACK else place + 1
        place = len(pages) - 1 if key == "e" else place


def play(
    variant: Annotated[
        str | None,
        typer.Argument(
            help="The game to open with; else that of the records or agent, or spider1."
        ),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8765,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    agent: Annotated[
        list[str] | None,
        typer.Option(help="Add a run folder, a weights file or module:name to the menu."),
    ] = None,
    records: Annotated[Path | None, typer.Option(help="Offer the games of this file.")] = None,
) -> None:
    """Play in the browser, ask for hints, and watch the agents."""
    try:
        from solitaire_gym.play.server import serve
    except ModuleNotFoundError as error:
        if error.name not in ("starlette", "uvicorn", "anyio"):
            raise
        raise InputError(
            'play needs the [play] extra: run pip install ".[play]" in a clone'
        ) from None
    from solitaire_gym.play.shelf import Shelf

    serve(Shelf(variant, agent or (), records), port, browser)
