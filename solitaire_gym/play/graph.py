"""The graph of the planner's chance of winning, and what it says of a fall."""

from typing import Any

from solitaire_gym.agents.hints import hint
from solitaire_gym.common.errors import InputError
from solitaire_gym.evaluation.chances import (
    SMALLEST_MISTAKE,
    Change,
    blind_chance,
    cause_of,
    chances_along,
)
from solitaire_gym.play.requests import GameRequest, StretchRequest, move_of, play_told
from solitaire_gym.play.views import described

_STRETCH = 16
"""The positions in one answer about chances, so that the graph grows as it is worked out."""


def chances(request: StretchRequest) -> dict[str, Any]:
    """For a few positions from the `first` on: the chance, and that before new cards were seen."""
    begin = max(request.first - 1, 0)
    game = request.game(begin)
    games = [game.copy()] if request.first == 0 else []
    blinds: list[float | None] = [None] * len(games)
    for text in request.moves[begin:][:_STRETCH]:
        blinds.append(blind_chance(game, move_of(text)))
        play_told(game, text)
        games.append(game.copy())
    pairs = zip(chances_along(games), blinds, strict=False)
    return {"chances": [{"chance": chance, "blind": blind} for chance, blind in pairs]}


def second_opinion(request: GameRequest) -> dict[str, Any]:
    """What a game's last move cost, what its cards did, and the move that the planner prefers."""
    if not request.moves:
        raise InputError("the game has no move yet")
    before, move = request.game(-1), move_of(request.moves[-1])
    if not (ends := chances_along([before, request.game()])):
        raise InputError("no planner plays this game")
    position, change = before.to_dict(), Change(ends[0], blind_chance(before, move), ends[1])
    try:
        preferred = described(position, hint(before, fair=True).move)
    except InputError:  # Every move leads back to an earlier position.
        preferred = None
    played, cost = described(position, move), change.cost
    if not preferred or preferred["text"] == played["text"]:
        verdict, cost = "The planner has no better move.", 0.0
    elif cost < SMALLEST_MISTAKE:
        verdict = f"It was about as good as the planner's move, {preferred['words']}."
    else:
        verdict = f"That cost {_points(cost)}: the planner prefers {preferred['words']}."
    words = f"Played: {played['words']}. {verdict}"
    if round(100 * change.luck):
        words += f" The cards that came up {'gained' if change.luck > 0 else 'lost'} "
        words += f"{_points(change.luck)} by luck."
    cause = cause_of(cost, change.luck)
    return {"words": words, "preferred": preferred, "cost": cost, "cause": cause}


def _points(share: float) -> str:
    count = round(100 * abs(share))
    return f"{count} point{'s' * (count != 1)}"
