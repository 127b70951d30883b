"""The visible position as text, in two of the forms that `envs/formats/layouts.py` reads."""

from itertools import zip_longest

from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.positions import removed_suits, table_to_dict
from solitaire_gym.envs.engine.table import Array

HIDDEN = "##"


def text_in_columns(tables: Array) -> str:
    """As the cards lie on a table, under the piles' numbers."""
    heading, piles = _parts(tables)
    columns = [[f"{number:>2}", *pile] for number, pile in enumerate(piles)]
    return _joined(heading + ["  ".join(row) for row in zip_longest(*columns, fillvalue="  ")])


def text_in_lines(tables: Array) -> str:
    """With a line for each pile, which needs no eye for alignment."""
    heading, piles = _parts(tables)
    return _joined(heading + [f"{number}: {' '.join(pile)}" for number, pile in enumerate(piles)])


def _parts(tables: Array) -> tuple[list[str], list[list[str]]]:
    position = table_to_dict(tables)
    score, stock = rules.score(tables[0]), len(position["stock"])
    heading = [f"{position['variant']}  score {score}  stock {stock}"]
    if "foundations" in position:
        built = (f"{suit} {high},{low}" for suit, (high, low) in position["foundations"].items())
        heading += [f"foundations  {'  '.join(built)}", f"waste  {' '.join(position['waste'])}"]
    elif suits := removed_suits(tables):
        heading += [f"removed  {' '.join(suits)}"]
    piles = zip(position["tableau"], position["face_down"], strict=True)
    return heading, [[HIDDEN] * hidden + pile[hidden:] for pile, hidden in piles]


def _joined(lines: list[str]) -> str:
    return "".join(f"{line.rstrip()}\n" for line in lines)
