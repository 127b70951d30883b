"""The command that turns records into data for language models."""

import json
from pathlib import Path
from typing import Annotated

import typer

from solitaire_gym.cli.arguments import Force
from solitaire_gym.common.errors import InputError

_KEYS = {"messages", "won", "variant", "deal", "agent", "sees_all"}


def transcripts(
    file: Annotated[Path, typer.Argument(help="A records file.")],
    out: Annotated[Path, typer.Argument(help="The JSON Lines file to write.")],
    force: Force = False,
) -> None:
    """Write each recorded game as a chat, in the form that TRL reads."""
    from solitaire_gym.common.outputs import Kind, check_outputs
    from solitaire_gym.common.reading import read_json
    from solitaire_gym.common.writing import atomic_file
    from solitaire_gym.envs.formats.transcripts import transcripts

    kind = Kind("transcripts", lambda path: all(set(chat) == _KEYS for _, chat in read_json(path)))
    check_outputs([(out, kind)], [file], force)
    chats = unfair = 0
    with atomic_file(out) as output:
        for chat in transcripts(file):
            output.write(f"{json.dumps(chat)}\n".encode())
            chats, unfair = chats + 1, unfair + chat["sees_all"]
        if not chats:
            raise InputError(f"{file} holds no moves")
    print(f"{out}: {chats:,} chat{'s' * (chats > 1)}, of which {unfair:,} saw hidden cards")
