"""A game as text."""

import re
from itertools import zip_longest

from solitaire_gym.envs.engine.game import Game

_RED_CARD = re.compile(r"\b[A2-9TJQK][DH]\b")


def game_text(game: Game) -> str:
    position = game.to_dict()
    lines = [f"{game.variant}  score {game.score}  stock {len(position['stock'])}"]
    if "foundations" in position:
        built = (f"{suit} {high},{low}" for suit, (high, low) in position["foundations"].items())
        lines += [f"foundations  {'  '.join(built)}", f"waste  {' '.join(position['waste'])}"]
    columns = [
        [f"{number:>2}", *["##"] * hidden, *pile[hidden:]]
        for number, (pile, hidden) in enumerate(
            zip(position["tableau"], position["face_down"], strict=True)
        )
    ]
    lines += ["  ".join(row) for row in zip_longest(*columns, fillvalue="  ")]
    return "".join(f"{line.rstrip()}\n" for line in lines)


def coloured(text: str) -> str:
    """A game's text with terminal colours: red cards red, and hidden ones blue."""
    return _RED_CARD.sub("\x1b[91m\\g<0>\x1b[0m", text).replace("##", "\x1b[34m##\x1b[0m")
