"""Between a `Game`'s moves and the envs' actions, with every input checked."""

from collections.abc import Iterable

from solitaire_gym.common.errors import IllegalMoveError
from solitaire_gym.envs.actions import NO_ACTION, action_of
from solitaire_gym.envs.engine.game import Game, packed_moves, tables_of
from solitaire_gym.envs.engine.moves import Move, parsed
from solitaire_gym.envs.engine.table import first_empty_pile


def legal_actions(game: Game) -> dict[int, Move]:
    """Each legal action, with the move that it makes."""
    tables = tables_of(game)
    actions = {action_of(tables[0], packed): move for move, packed in packed_moves(game).items()}
    actions.pop(NO_ACTION, None)
    return actions


def move_for(game: Game, action: int) -> Move:
    """The move that an action makes. An illegal one raises IllegalMoveError."""
    move = legal_actions(game).get(action)
    if move is None:
        raise IllegalMoveError(f"action {action} is illegal here")
    return move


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
