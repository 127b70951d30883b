"""A position as plain text, with the hidden cards hidden."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any


def position_text(position: Mapping[str, Any], score: int) -> str:
    lines = [f"{position['variant']}  score {score}  stock {len(position['stock'])}"]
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
