"""A game's text in a terminal."""

import re

from solitaire_gym.envs.observations.text import HIDDEN

_RED_CARD = re.compile(r"\b[A2-9TJQK][DH]\b")


def coloured(text: str) -> str:
    """A game's text with terminal colours: red cards red, and hidden ones blue."""
    red = _RED_CARD.sub("\x1b[91m\\g<0>\x1b[0m", text)
    return red.replace(HIDDEN, f"\x1b[34m{HIDDEN}\x1b[0m")
