"""The planner's chance of winning along a game, and what moves and cards each did to it."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.planner.agent import PlannerAgent
from solitaire_gym.agents.registry import AGENTS
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.rules import action_of
from solitaire_gym.envs.engine.turning import turns_of
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.game import Game, packed_moves, tables_of

SMALLEST_MISTAKE = 0.05
"""The planner's own moves seldom seem to cost more, so a smaller cost may be its error."""


class Change(NamedTuple):
    """What became of the chance at one move."""

    before: float
    blind: float | None
    """The chance after the move, with its cards not yet seen. None if it turns up no card."""
    after: float

    @property
    def cost(self) -> float:
        """What the move itself lost, against the best that the planner saw."""
        return self.before - (self.after if self.blind is None else self.blind)

    @property
    def luck(self) -> float:
        """What the cards that came up gained."""
        return 0.0 if self.blind is None else self.after - self.blind


def cause_of(cost: float, luck: float) -> str:
    """Of a fall: "move", "cards", or "neither" if it is within the planner's own error."""
    if cost >= max(SMALLEST_MISTAKE, -luck):
        return "move"
    return "cards" if luck < 0 else "neither"


def chances_along(games: Sequence[Game]) -> list[float]:
    """The planner's fair chance of winning from each position; none if it lacks the variant."""
    planner = _planner(games[0].variant)
    return [planner.win_chance(game.observe("board")) for game in games] if planner else []


def blind_chance(game: Game, move: Move) -> float | None:
    """The chance after a legal move, before its cards are seen; None if it turns up no card."""
    planner, tables, packed = _planner(game.variant), tables_of(game), packed_moves(game)[move]
    if not planner or not turns_of(tables, packed):
        return None
    return planner.blind_chance(game.observe("board"), action_of(tables[0], packed))


@cache
def _planner(name: str) -> PlannerAgent | None:
    variant = find_variant(name)
    plays = AGENTS["planner"].plays(variant)
    return PlannerAgent(shipped_weights("planner", variant)) if plays else None
