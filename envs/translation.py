"""From a `Game`'s moves to the envs' actions, with every input checked."""

from collections.abc import Iterable

from solitaire_gym.envs.engine.masks import NO_ACTION
from solitaire_gym.envs.engine.moves import Move, parsed
from solitaire_gym.envs.engine.rules import action_of
from solitaire_gym.envs.engine.table import first_empty_pile
from solitaire_gym.envs.game import Game, packed_moves, tables_of


def actions_for(game: Game, move: Move | str) -> list[int]:
    """The action that makes a move. A split onto a later empty column goes by way of the first."""
    move, tables = parsed(move), tables_of(game)
    game.copy().play(move)
    action = action_of(tables[0], packed_moves(game)[move])
    if action != NO_ACTION:
        return [action]
    stopover = first_empty_pile(tables[0])
    split, halfway = Move(move.source, stopover, move.count), game.copy()
    halfway.play(split)
    return actions_for(game, split) + actions_for(halfway, Move(stopover, move.target, move.count))


def line_actions(game: Game, moves: Iterable[Move | str]) -> list[int]:
    """The actions that make a line of moves from this position."""
    game, actions = game.copy(), []
    for move in moves:
        actions += actions_for(game, move)
        game.play(move)
    return actions
