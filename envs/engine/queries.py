"""What Python asks the compiled rules about an array of one table."""

from collections.abc import Iterable

import numpy as np

from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.moves import MAX_MOVES, Move, to_move
from solitaire_gym.envs.engine.positions import has_unknown_cards
from solitaire_gym.envs.engine.sampling import draw_unknown_cards
from solitaire_gym.envs.engine.survey import SURVEY
from solitaire_gym.envs.engine.table import HOME, Array, Record
from solitaire_gym.envs.engine.variants import VARIANTS


def cards_in_play(tables: Array) -> bytes:
    return bytes(tables["cards"][0, : tables["start"][0, HOME]].tobytes())


def identity_of(tables: Array) -> bytes:
    """Equal for equal positions. The other cards imply those at home, unless some are unknown."""
    fields = (tables[name].tobytes() for name in ("start", "foundations", "runs"))
    return b"".join([VARIANTS[tables["variant"][0]].name.encode(), *fields, cards_in_play(tables)])


def survey_of(tables: Array) -> Record:
    rules.survey(tables[0], found := np.zeros(1, SURVEY)[0])
    return found


def is_stuck(tables: Array) -> bool:
    if has_unknown_cards(tables):  # Which cards are in the stock counts, and not their order.
        tables = tables.copy()
        draw_unknown_cards(tables[0], np.uint64(0))
    return rules.is_stuck(tables[0], survey_of(tables))


def unpacked(tables: Array, line: Iterable[int]) -> tuple[Move, ...]:
    """The Moves that packed moves stand for in this game."""
    counted = VARIANTS[tables["variant"][0]].family.moves_runs
    return tuple(to_move(packed, counted) for packed in line)


def moves_from(tables: Array) -> dict[Move, int]:
    """Each legal move, with its packed form."""
    moves = np.empty(MAX_MOVES, np.int16)
    legal = moves[: rules.legal_moves(tables[0], moves)].tolist()
    return dict(zip(unpacked(tables, legal), legal, strict=True))


def tables_along(tables: Array, line: list[int]) -> Array:
    """The table before a line of packed legal moves, and after each."""
    tables = tables.repeat(len(line) + 1)
    for number, move in enumerate(line, 1):
        tables[number] = tables[number - 1]
        rules.play(tables[number], move)
    return tables
