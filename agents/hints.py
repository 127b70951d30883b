"""Help for a person at play: hints, and finishing a game that can no longer be lost."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from solitaire_gym.agents import known_lines
from solitaire_gym.agents.baselines.greedy import GreedyAgent
from solitaire_gym.agents.heuristics.family import heuristics_of
from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.planner.agent import PlannerAgent
from solitaire_gym.agents.registry import AGENTS
from solitaire_gym.agents.solver.limits import Limits, Verdict, proof_nodes
from solitaire_gym.agents.solver.search import solve
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN, RANKS
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.positions import require_all_cards
from solitaire_gym.envs.engine.rules import action_count
from solitaire_gym.envs.engine.table import Array, Table
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.game import Game, history_of, legal_actions, packed_moves, tables_of
from solitaire_gym.envs.observations.board import BOARD_SIZE, write_board

_REASONS = {
    "winnable": "it starts a winning line, found by seeing all cards",
    "unwinnable": "the solver proved that the game cannot be won",
    "unknown": "the solver found no win within its limits",
}
_MOST_REPLAYED = 64
"""The positions that a fair hint goes through again. Each may cost a search."""


@dataclass(frozen=True)
class Hint:
    """A suggested move.

    Attributes:
        move: The move to make.
        source: The agent that chose it. Only "solver" has seen the hidden cards.
        verdict: What the solver says of the position. A fair hint does not ask, and says "unknown".
        line: The whole winning line, which starts with `move`. Empty if none is known.
        fair: Whether the hint was given without a look at any hidden card.
        win_chance: The planner's estimate, from 0 to 1, that it would win from the position. None
            unless the hint is the planner's.
    """

    move: Move
    source: str
    verdict: Verdict = "unknown"
    line: tuple[Move, ...] = ()
    fair: bool = False
    win_chance: float | None = None

    @property
    def reason(self) -> str:
        """Who chose the move and on what grounds, in a few words."""
        grounds = "it saw no hidden card" if self.fair else _REASONS[self.verdict]
        if self.win_chance is not None:
            grounds += f", and puts the chance of a win at {self.win_chance:.0%}"
        return f"{self.source}: {grounds}"


def hint(
    game: Game, *, fair: bool = False, seconds: float | None = None, max_nodes: int | None = None
) -> Hint:
    """Suggest a move: the first of a winning line if one is known, otherwise the greedy agent's.

    Once a hint has a winning line, later hints with the same limits keep to it, so following them
    wins. The default limit counts nodes, and so does not depend on the machine's speed.

    Args:
        game: The game so far. It is left unchanged.
        fair: Ask the planner, which sees no hidden card. Its move never leads back to a position
            that this `Game` has been through. Only this works with cards that are not known.
        seconds: The solver's time limit, in place of the default limit.
        max_nodes: The solver's node limit, in place of the default limit.

    Returns:
        The move, who chose it, and the winning line if there is one.

    Raises:
        InputError: If the game is over, a limit is out of range, or a fair hint is asked for when
            every move leads back to an earlier position.
    """
    if not isinstance(game, Game):
        raise InputError(f"hint needs a Game, not {quote(game)}")
    if game.won or game.stuck:
        raise InputError(f"the game is {'won' if game.won else 'stuck'}: there is no move to hint")
    limits = Limits(seconds, max_nodes)
    if fair:
        if limits != Limits():
            warnings.warn("a fair hint does not use the solver's seconds or nodes", stacklevel=2)
        return _fair_hint(game)
    require_all_cards(tables_of(game), "a hint from the solver")
    if line := known_lines.recall(game, limits):
        return Hint(line[0], "solver", "winnable", line)
    verdict, line = _search(game, limits)
    if line:
        known_lines.remember(game, limits, line)
        return Hint(line[0], "solver", verdict, line)
    return Hint(_ask_greedy(game, _new_actions(game) or legal_actions(game)), "greedy", verdict)


def auto_complete(game: Game) -> list[Move] | None:
    """Finish a Maria-family game whose stock is empty and whose piles are all in order.

    A pile is in order when no card lies on one of lower rank. The lowest card left is then always
    on top of some pile, and all below it are home, so it can go.

    Args:
        game: A game of any variant. It is left unchanged.

    Returns:
        The moves that win it, or None if it is not such a game.
    """
    position = game.to_dict()
    if "waste" not in position or position["stock"]:
        return None
    for pile in (*position["tableau"], position["waste"]):
        ranks = [RANKS.index(card[0]) for card in pile]
        if ranks != sorted(ranks, reverse=True):
            return None
    game, moves = game.copy(), []
    while not game.won:
        moves.append(next(move for move in game.legal_moves() if move.target == "f"))
        game.play(moves[-1])
    return moves


def _fair_hint(game: Game) -> Hint:
    allowed, variant = _new_actions(game), find_variant(game.variant)
    if not allowed:
        raise InputError("every move leads back to an earlier position: there is no move to hint")
    if not AGENTS["planner"].plays(variant):
        return Hint(_ask_greedy(game, allowed), "greedy", fair=True)
    planner = PlannerAgent(shipped_weights("planner", variant))
    *earlier, board = _recent_boards(game)
    for seen in earlier:
        planner.act(seen, _mask(game, range(action_count(variant))))
    move = allowed[planner.act(board, _mask(game, allowed))]
    return Hint(move, "planner", fair=True, win_chance=planner.win_chance(board))


def _recent_boards(game: Game) -> Array:
    """The observations since a card was last turned or dealt.

    A planner that is shown these takes up the plan of the earlier hints. If it began afresh in
    the middle of a plan, it could undo what they had started.
    """
    history = history_of(game)
    hidden = np.count_nonzero(history["cards"][:, :DECK_SIZE] >= FACE_DOWN, axis=1)
    history = history[hidden == hidden[-1]]
    history = history[(len(history) - 1) // _MOST_REPLAYED * _MOST_REPLAYED :]
    boards = np.zeros((len(history), BOARD_SIZE), np.int8)
    for table, board in zip(history, boards, strict=True):
        write_board(table, False, board)
    return boards


def _search(game: Game, limits: Limits) -> tuple[Verdict, tuple[Move, ...]]:
    """The solver's verdict and line; if it finds none, a way back to a known line."""
    variant = find_variant(game.variant)
    # A larger budget takes other beam widths, and could miss a line. So the default starts with
    # the very search that proved the `winnable` deals.
    defaults = [proof_nodes(variant), heuristics_of(variant).HINT_NODES]
    for nodes in defaults if limits == Limits() else [limits.max_nodes]:
        solution = solve(game, seconds=limits.seconds, max_nodes=nodes)
        if solution.verdict != "unknown":
            return solution.verdict, solution.moves
    line = _way_back(game, limits)
    return "winnable" if line else "unknown", line


def _way_back(game: Game, limits: Limits) -> tuple[Move, ...]:
    """Reverse the latest moves, as far as the rules allow, until a known line is met."""
    history, game, line = history_of(game), game.copy(), list[Move]()
    for earlier in history[-2::-1]:
        back = [move for move, key in _outcomes(game).items() if key == _key(earlier)]
        if not back:
            break
        line.append(back[0])
        game.play(back[0])
        if rest := known_lines.recall(game, limits):
            return (*line, *rest)
    return ()


def _new_actions(game: Game) -> dict[int, Move]:
    """The legal actions that lead to no position of the game so far."""
    past, outcomes = set(map(_key, history_of(game))), _outcomes(game)
    actions = legal_actions(game).items()
    return {action: move for action, move in actions if outcomes[move] not in past}


def _outcomes(game: Game) -> dict[Move, int]:
    """Each legal move, with the key of the position that it leads to."""
    outcomes = {}
    for move, packed in packed_moves(game).items():
        tables = tables_of(game)
        rules.play(tables[0], packed)
        outcomes[move] = _key(tables[0])
    return outcomes


def _key(table: Table) -> int:
    return int(fingerprint(table, True, 0))


def _ask_greedy(game: Game, allowed: dict[int, Move]) -> Move:
    agent = GreedyAgent(find_variant(game.variant))
    return allowed[agent.act(_recent_boards(game)[-1], _mask(game, allowed))]


def _mask(game: Game, actions: Iterable[int]) -> Array:
    mask = np.zeros(action_count(find_variant(game.variant)), np.int8)
    mask[list(actions)] = 1
    return mask
