"""What the page can ask. Each request carries its whole game."""

import json
import secrets
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from solitaire_gym.agents.hints import auto_complete, hint
from solitaire_gym.agents.loading import make_agent
from solitaire_gym.agents.ppo.scoring_agent import ScoringAgent
from solitaire_gym.agents.registry import AGENTS
from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.common.errors import InputError, unknown
from solitaire_gym.common.reading import decode_json
from solitaire_gym.envs.data.named_sets import daily_deal, named_deals
from solitaire_gym.envs.data.records import checked_record, make_record
from solitaire_gym.envs.engine.deals import FIRST_RANDOM_DEAL, parse_deal_id
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import VARIANTS, find_variant
from solitaire_gym.envs.game import Game, legal_actions, removed_runs
from solitaire_gym.evaluation.games import Player

MAX_MOVES = 5000
SOLVER_LIMITS = Limits(seconds=5)
_TOP_MOVES = 5


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class DealRequest(_Request):
    """A new game. `number` counts only for the kind "numbered"."""

    variant: str
    kind: Literal["random", "numbered", "winnable", "daily"]
    number: str = ""


class RecordRequest(_Request):
    """One record from a file that the player opened."""

    text: str


class GameRequest(_Request):
    """A game so far. Deal numbers travel as text, because JavaScript would round them."""

    variant: str
    deal: str | None = None
    position: dict[str, Any] | None = None
    moves: Annotated[list[str], Field(max_length=MAX_MOVES)] = []

    def start(self) -> Game:
        """The game before its first move."""
        if self.position is not None:
            return Game.from_dict(self.position)
        return Game.deal(self.variant, self.deal or "")

    def game(self) -> Game:
        """The game after its moves."""
        game = self.start()
        for move in self.moves:
            game.play(move)
        return game


class HintRequest(GameRequest):
    """A game, and which kind of hint is wanted."""

    fair: bool


class AgentRequest(GameRequest):
    """A game, and the name of the built-in agent that is to finish it."""

    agent: str


def menus(request: _Request) -> dict[str, Any]:
    """Every variant, with the agents that can play it. Trained agents come first."""
    rows = sorted(AGENTS.values(), key=lambda row: not row.weights)
    return {
        "variants": [
            {
                "name": variant.name,
                "title": variant.title,
                "agents": [
                    {"name": row.name, "title": row.title + ("" if row.fair else " (sees all)")}
                    for row in rows
                    if row.plays(variant)
                ],
            }
            for variant in VARIANTS
        ]
    }


def new_deal(request: DealRequest) -> dict[str, Any]:
    """A game with no moves yet, in the form of a `GameRequest`."""
    variant = find_variant(request.variant)
    draw: dict[str, Callable[[], object]] = {
        "random": lambda: secrets.randbelow(FIRST_RANDOM_DEAL),
        "numbered": lambda: parse_deal_id(request.number),
        "winnable": lambda: secrets.choice(named_deals(variant, "winnable")),
        "daily": lambda: daily_deal(variant),
    }
    return {"variant": variant.name, "deal": str(draw[request.kind]()), "moves": []}


def view(request: GameRequest) -> dict[str, Any]:
    """All that the page shows and offers. A hidden card is None."""
    game = request.game()
    position, legal, finish = game.to_dict(), game.legal_moves(), auto_complete(game)
    piles = position["tableau"]

    def preference(move: Move) -> tuple[int, int]:
        """A click chooses a foundation, then the leftmost fitting pile, then an empty one."""
        return (
            (1 if piles[move.target] else 2, move.target)
            if isinstance(move.target, int)
            else (0, 0)
        )

    return {
        "tableau": [
            [None] * hidden + pile[hidden:]
            for pile, hidden in zip(piles, position["face_down"], strict=True)
        ],
        "stock": len(position["stock"]),
        "waste": position.get("waste"),
        "foundations": position.get("foundations"),
        "runs": removed_runs(game),
        "score": game.score,
        "won": game.won,
        "stuck": game.stuck,
        "moves": [_described(move) for move in sorted(legal, key=preference)],
        "finish": [str(move) for move in finish or []],
    }


def give_hint(request: HintRequest) -> dict[str, Any]:
    """The move that `hint` suggests, and its reason."""
    advice = hint(request.game(), fair=request.fair)
    return {"move": _described(advice.move), "reason": advice.reason}


def hand_over(request: AgentRequest) -> dict[str, Any]:
    """The agent plays the game out as it would in `evaluate`; the page shows it move by move."""
    if request.agent not in AGENTS:  # A request must never name a path or a module.
        raise unknown("agent", request.agent, AGENTS)
    game = request.game()
    agent = make_agent(request.agent, find_variant(game.variant), SOLVER_LIMITS, None)
    player, outputs = Player(agent, game.variant), list[dict[str, Any]]()

    def note_policy_output(observation: Array, mask: Array) -> None:
        if isinstance(agent, ScoringAgent):
            output, moves = agent.policy_output(observation, mask), legal_actions(player.env.game)
            likeliest = list(output.probabilities.items())[:_TOP_MOVES]
            odds = [[str(moves[action]), probability] for action, probability in likeliest]
            outputs.append({"odds": odds, "value": output.value})

    outcome = player.play(game, secrets.randbits(32), note_policy_output)
    steps = [{"move": move} for move in outcome.moves]
    for step, output in zip(steps, outputs, strict=False):
        step |= output
    return {"steps": steps, "end": outcome.end}


def open_record(request: RecordRequest) -> dict[str, Any]:
    """A record's game, in the form of a `GameRequest`."""
    values = decode_json("the record", 1, request.text)
    if len(values) != 1:
        raise InputError("send one record at a time")
    record = checked_record(values[0])
    position = Game.from_dict(record).to_dict()
    try:
        deal = str(parse_deal_id(record.get("deal")))
        matches = Game.deal(record["variant"], deal).to_dict() == position
    except InputError:
        matches = False
    start = {"deal": deal} if matches else {"position": position}
    return {"variant": record["variant"], "moves": record["moves"]} | start


def save_record(request: GameRequest) -> dict[str, Any]:
    """The text of a records file that holds this game."""
    deal = None if request.position is not None else parse_deal_id(request.deal)
    record = make_record(request.start(), deal, "page", request.moves, request.game().won, 0.0)
    return {"text": f"{json.dumps(record)}\n"}


def _described(move: Move) -> dict[str, Any]:
    return {
        "text": str(move),
        "source": move.source,
        "target": move.target,
        "count": move.count or 1,
    }


class Endpoint(NamedTuple):
    """A route under /api/. One that `thinks` may take seconds, and waits for its turn."""

    request: type[BaseModel]
    answer: Callable[[Any], dict[str, Any]]
    thinks: bool = False


ENDPOINTS = {
    "menus": Endpoint(_Request, menus),
    "deal": Endpoint(DealRequest, new_deal),
    "view": Endpoint(GameRequest, view),
    "hint": Endpoint(HintRequest, give_hint, thinks=True),
    "agent": Endpoint(AgentRequest, hand_over, thinks=True),
    "open": Endpoint(RecordRequest, open_record),
    "save": Endpoint(GameRequest, save_record),
}
