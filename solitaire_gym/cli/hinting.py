"""The command that suggests a move."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from solitaire_gym.cli.arguments import Deals, MaxNodes, Seconds, Variant
from solitaire_gym.common.errors import InputError

if TYPE_CHECKING:
    from solitaire_gym.envs.engine.moves import Move
    from solitaire_gym.envs.game import Game

# Spaces, commas and the like part two moves, except around the signs inside one.
_BETWEEN_MOVES = re.compile(r"""[\s,;\[\]"']+""")
_INSIDE_A_MOVE = re.compile(r" ?([>xX\N{MULTIPLICATION SIGN}]) ?")


def hint(
    variant: Variant,
    deals: Deals,
    moves: Annotated[
        list[str] | None,
        typer.Option(help='The moves played so far, in quotes: "3>7x2 deal". Repeatable.'),
    ] = None,
    line: Annotated[bool, typer.Option("--line", help="Print the whole winning line.")] = False,
    fair: Annotated[bool, typer.Option("--fair", help="Ask the planner, not the solver.")] = False,
    seconds: Seconds = None,
    max_nodes: MaxNodes = None,
) -> None:
    """Suggest a move for each deal or position, and say who chose it."""
    from solitaire_gym.agents.hints import hint
    from solitaire_gym.envs.engine.variants import find_variant
    from solitaire_gym.envs.formats.deal_sets import read_deals, start_table
    from solitaire_gym.envs.game import Game

    if fair and line:
        raise InputError("a fair hint sees no hidden card, so it has no winning line for --line")
    chosen, played = find_variant(variant), _split(" ".join(moves or []))
    starts = read_deals(chosen, deals, unknown_cards=True)
    if played and len(starts) != 1:
        raise InputError(f"--moves needs one deal or position, and --deals gives {len(starts):,}")
    typed = {id(layout.tables): layout for layout in starts.typed}
    for deal in starts:
        if layout := typed.get(id(deal)):
            print(layout.as_read(), end="\n\n")
        game = Game(start_table(chosen, deal))
        for number, move in enumerate(played, 1):
            try:
                game.play(move)
            except InputError as error:
                raise InputError(f"move {number} of --moves: {error}") from None
        advice = hint(game, fair=fair, seconds=seconds, max_nodes=max_nodes)
        if layout and layout.first_pile and advice.move.source is not None:
            print(f"{_in_words(game, advice.move, layout.first_pile)}  ({advice.reason})")
            print(f"In --moves and --line, which count the piles from 0, that is {advice.move}.")
        else:
            print(f"{advice.move}  ({advice.reason})  {_in_words(game, advice.move, 0)}")
        if line and advice.line:
            print(*advice.line)


def _in_words(game: "Game", move: "Move", first_pile: int) -> str:
    """A move with its cards, all of which are face up."""
    position = game.to_dict()
    if move.source is None:
        return "Deal from the stock"
    if isinstance(move.source, int):
        pile, source = position["tableau"][move.source], f"pile {move.source + first_pile}"
    else:
        pile, source = position["waste"], "the waste"
    if not isinstance(move.target, int):
        target = "to a foundation"
    elif below := position["tableau"][move.target]:
        target = f"onto {below[-1]} in pile {move.target + first_pile}"
    else:
        target = f"to the empty pile {move.target + first_pile}"
    return f"Move {' '.join(pile[-(move.count or 1) :])} from {source} {target}"


def _split(text: str) -> list[str]:
    return _INSIDE_A_MOVE.sub(r"\1", _BETWEEN_MOVES.sub(" ", text)).split()
