"""The moves of hints that see no hidden card. They keep to one line, so they cannot loop.

No line crosses the game's past. One ends on a move that cannot be taken back or, in a game that
is as good as lost, is an *idle* walk to a position that has no new move left.
"""

from collections.abc import Iterable

import numpy as np

from solitaire_gym.agents import known_lines
from solitaire_gym.agents.dead_ends import fixed_counts
from solitaire_gym.agents.protocol import Agent
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import FACE_DOWN, NO_CARD
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.queries import cards_in_play, identity_of
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.game import Game, history_of, legal_actions, packed_moves, tables_of

_LONGEST_LINE = 300


def next_move(game: Game, agent: Agent, name: str) -> Move | None:
    """The agent's move, or None if each leads back. Its lines are kept under its `name`."""
    (seen, past), idle = _as_seen(game), f"{name} idle"
    for source in (name, idle):
        if (line := known_lines.recall(seen, source)) and _is_open(seen, line, past):
            return line[0]
    line, worthwhile = _line_of(agent, seen, past)
    if worthwhile:
        known_lines.remember(seen, name, line[:worthwhile])
    elif line and len(past) == 1:
        # For a position that comes with no past, the earlier walks stand in. A walk from any other
        # is not kept, since it may have been only that game's past that barred the way.
        if known_lines.recall(Game(outcomes(seen)[line[0]]), idle):
            return None
        known_lines.remember(seen, idle, line)
    return line[0] if line else None


def choice_of(agent: Agent, game: Game, allowed: dict[int, Move]) -> Move:
    mask = np.zeros_like(game.action_mask())
    mask[list(allowed)] = 1
    return allowed[agent.act(game.observe("board"), mask)]


def outcomes(game: Game) -> dict[Move, Array]:
    """Each legal move, with the table that it leads to. An unknown card comes up as NO_CARD."""
    found = {}
    for move, packed in packed_moves(game).items():
        found[move] = tables_of(game)
        rules.play(found[move][0], packed)
    return found


def _as_seen(game: Game) -> tuple[Game, set[bytes]]:
    """The position and those of the past, with the face of every hidden card wiped."""
    history = history_of(game)
    history["cards"] = np.minimum(history["cards"], FACE_DOWN)
    return Game(history[-1:]), set(map(identity_of, history[:, None]))


def _new_actions(game: Game, past: set[bytes]) -> dict[int, Move]:
    """The legal actions that lead to no position of the past."""
    after, actions = outcomes(game), legal_actions(game).items()
    return {action: move for action, move in actions if identity_of(after[move]) not in past}


def _is_open(game: Game, line: Iterable[Move], past: set[bytes]) -> bool:
    for move in line:
        after = outcomes(game).get(move)
        if after is None or identity_of(after) in past:
            return False
        game = Game(after)
    return True


def _line_of(agent: Agent, game: Game, past: set[bytes]) -> tuple[tuple[Move, ...], int]:
    """What the agent plays until a card comes up; and how much of it ends on a move for good."""
    line, worthwhile, past = list[Move](), 0, set(past)
    while len(line) < _LONGEST_LINE and (allowed := _new_actions(game, past)):
        line.append(choice_of(agent, game, allowed))
        after = outcomes(game)[line[-1]]
        if fixed_counts(after) != fixed_counts(tables_of(game)):
            worthwhile = len(line)
        if NO_CARD in cards_in_play(after):
            break
        game = Game(after)
        past.add(identity_of(after))
    return tuple(line), worthwhile
