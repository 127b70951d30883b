"""Help for a person at play: hints, and finishing a game that can no longer be lost."""

import warnings
from dataclasses import dataclass

from solitaire_gym.agents import fair_lines, known_lines
from solitaire_gym.agents.baselines.greedy import GreedyAgent
from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.planner.agent import PlannerAgent
from solitaire_gym.agents.registry import AGENTS
from solitaire_gym.agents.solver.limits import Limits, Verdict, hint_nodes
from solitaire_gym.agents.solver.search import solve
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine.cards import RANKS
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.positions import require_all_cards
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.game import Game, history_of, legal_actions, tables_of

_REASONS = {
    "winnable": "it starts a winning line, found by seeing all cards",
    "unwinnable": "the solver proved that the game cannot be won",
    "unknown": "the solver found no win within its limits",
}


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
    wins. Fair hints keep to their line too, even if each position is given afresh. The default
    limit counts nodes, and so does not depend on the machine's speed.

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
    _require_game(game, "hint")
    if game.won or game.stuck:
        raise InputError(f"the game is {'won' if game.won else 'stuck'}: there is no move to hint")
    limits = Limits(seconds, max_nodes)
    if fair:
        if limits != Limits():
            warnings.warn("a fair hint does not use the solver's seconds or nodes", stacklevel=2)
        return _fair_hint(game)
    require_all_cards(tables_of(game), "a hint from the solver")
    if line := _known_win(game, limits):
        return Hint(line[0], "solver", "winnable", line)
    verdict, line = _search(game, limits)
    if line:
        known_lines.remember(game, _solver_with(limits), line)
        return Hint(line[0], "solver", verdict, line)
    return Hint(_guess(game), "greedy", verdict)


def auto_complete(game: Game) -> list[Move] | None:
    """Finish a Maria-family game whose stock is empty and whose piles are all in order.

    A pile is in order when no card lies on one of lower rank. The lowest card left is then always
    on top of some pile, and all below it are home, so it can go.

    Args:
        game: A game of any variant. It is left unchanged.

    Returns:
        The moves that win it, or None if it is not such a game.

    Raises:
        InputError: If `game` is not a `Game`.
    """
    _require_game(game, "auto_complete")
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


def _require_game(game: object, function: str) -> None:
    if not isinstance(game, Game):
        raise InputError(f"{function} needs a Game, not {quote(game)}")


def _fair_hint(game: Game) -> Hint:
    variant, planner = find_variant(game.variant), None
    if AGENTS["planner"].plays(variant):
        planner = PlannerAgent(shipped_weights("planner", variant))
    source = "planner" if planner else "greedy"
    move = fair_lines.next_move(game, planner or GreedyAgent(variant), source)
    if move is None:
        raise InputError("every move leads back to an earlier position: there is no move to hint")
    chance = planner.win_chance(game.observe("board")) if planner else None
    return Hint(move, source, fair=True, win_chance=chance)


def _guess(game: Game) -> Move:
    """The greedy agent's move. It goes back only if every move would."""
    agent = GreedyAgent(find_variant(game.variant))
    move = fair_lines.next_move(game, agent, "greedy")
    return move or fair_lines.choice_of(agent, game, legal_actions(game))


def _solver_with(limits: Limits) -> str:
    return f"solver {float(limits.seconds or 0)} {limits.max_nodes}"


def _known_win(game: Game, limits: Limits) -> tuple[Move, ...]:
    """The rest of a line that was found with these limits, if it replays to a win; else nothing."""
    line, game = known_lines.recall(game, _solver_with(limits)), game.copy()
    try:
        for move in line:
            game.play(move)
    except InputError:
        return ()
    return line if game.won else ()


def _search(game: Game, limits: Limits) -> tuple[Verdict, tuple[Move, ...]]:
    """The solver's verdict and line; if it finds none, a way back to a known line."""
    variant = find_variant(game.variant)
    for nodes in hint_nodes(variant) if limits == Limits() else [limits.max_nodes]:
        solution = solve(game, seconds=limits.seconds, max_nodes=nodes)
        if solution.verdict != "unknown":
            return solution.verdict, solution.moves
    line = _way_back(game, limits)
    return "winnable" if line else "unknown", line


def _way_back(game: Game, limits: Limits) -> tuple[Move, ...]:
    """Reverse the latest moves, as far as the rules allow, until a known line is met."""
    history, game, line = history_of(game), game.copy(), list[Move]()
    for earlier in history[-2::-1, None]:
        outcomes = fair_lines.outcomes(game).items()
        back = [move for move, after in outcomes if Game(after) == Game(earlier)]
        if not back:
            break
        line.append(back[0])
        game.play(back[0])
        if rest := _known_win(game, limits):
            return (*line, *rest)
    return ()
