"""Help for a person at play: hints, and finishing a game that can no longer be lost."""

from dataclasses import dataclass

from solitaire_gym.agents.loading import load_agent
from solitaire_gym.agents.protocol import observation_of
from solitaire_gym.agents.solver.search import Verdict, solve
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.cards import RANKS
from solitaire_gym.envs.engine.game import Game, tables_of
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.runtime.batch import Batch
from solitaire_gym.envs.runtime.options import EnvOptions
from solitaire_gym.envs.translation import move_for

HINT_SECONDS = 2.0
_REASONS = {
    ("solver", "winnable"): "it starts a winning line, found by seeing all cards",
    ("greedy", "unwinnable"): "the solver proved that the game cannot be won",
    ("greedy", "unknown"): "the solver found no win within its limits",
    ("planner", "unknown"): "it saw no hidden card",
}


@dataclass(frozen=True)
class Hint:
    move: Move
    source: str
    """The agent that chose the move. Only "solver" has seen the hidden cards."""
    verdict: Verdict = "unknown"

    @property
    def reason(self) -> str:
        return f"{self.source}: {_REASONS[self.source, self.verdict]}"


def hint(
    game: Game, *, fair: bool = False, seconds: float | None = None, max_nodes: int | None = None
) -> Hint:
    """The first move of a winning line if the solver finds one, otherwise the greedy agent's.

    A `fair` hint comes from the planner, which sees no hidden card.
    """
    if game.won or game.stuck:
        raise InputError(f"the game is {'won' if game.won else 'stuck'}: there is no move to hint")
    if fair:
        return Hint(_fair_move("planner", game), "planner")
    if seconds is None and max_nodes is None:
        seconds = HINT_SECONDS
    solution = solve(game, seconds=seconds, max_nodes=max_nodes)
    if solution.moves:
        return Hint(solution.moves[0], "solver", solution.verdict)
    return Hint(_fair_move("greedy", game), "greedy", solution.verdict)


def auto_complete(game: Game) -> list[Move] | None:
    """The moves that finish a Maria-family game in which only ordered piles remain, or None.

    A pile is ordered when no card lies on one of lower rank. The lowest card left is then always
    on top of some pile, and all below it are home, so it can go.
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


def _fair_move(name: str, game: Game) -> Move:
    agent = load_agent(name, game.variant)
    options = EnvOptions(find_variant(game.variant), observation_of(agent))
    observations, masks, _ = Batch(options, 1).start([tables_of(game)])
    return move_for(game, agent.act(observations[0], masks[0]))
