"""What the page can ask, and the table of routes."""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

import anyio.from_thread

from solitaire_gym.agents.hints import hint
from solitaire_gym.agents.ppo.scoring_agent import ScoringAgent
from solitaire_gym.envs.engine.deals import FIRST_RANDOM_DEAL, parse_deal_id
from solitaire_gym.envs.engine.positions import require_all_cards
from solitaire_gym.envs.engine.refusals import rule_list
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import VARIANTS, find_variant
from solitaire_gym.envs.formats.layouts import NoVariantError
from solitaire_gym.envs.formats.named_sets import daily_deal, named_deals
from solitaire_gym.envs.formats.records import ENDINGS
from solitaire_gym.envs.game import Game, legal_actions, tables_of
from solitaire_gym.evaluation.games import Player
from solitaire_gym.evaluation.jobs import running_agent
from solitaire_gym.play import graph, real, requests, saving
from solitaire_gym.play.requests import MAX_MOVES, GameRequest, Request
from solitaire_gym.play.shelf import Shelf
from solitaire_gym.play.views import described, refusal, view
from solitaire_gym.play.words import hint_words

_TOP_MOVES = 5


def menus(shelf: Shelf, request: Request) -> dict[str, Any]:
    """Every variant, with its rules in words and which of the agents can play it."""
    variants = [
        {
            "name": variant.name,
            "title": variant.title,
            "rules": rule_list(variant),
            "agents": [
                {
                    "name": name,
                    "title": offer.title,
                    "note": offer.note_for(variant),
                    "plays": variant in offer.variants,
                }
                for name, offer in shelf.offers.items()
            ],
        }
        for variant in VARIANTS
    ]
    return {"variants": variants, "opening": shelf.variant.name, "records": shelf.labels}


def new_deal(request: requests.DealRequest) -> dict[str, Any]:
    """A game with no moves yet, in the form of a `GameRequest`."""
    variant = find_variant(request.variant)
    draw: dict[str, Callable[[], object]] = {
        "random": lambda: secrets.randbelow(FIRST_RANDOM_DEAL),
        "numbered": lambda: parse_deal_id(request.number),
        "winnable": lambda: secrets.choice(named_deals(variant, "winnable")),
        "daily": lambda: daily_deal(variant),
    }
    return {"variant": variant.name, "deal": str(draw[request.kind]()), "moves": []}


def read_position(request: requests.PositionRequest) -> dict[str, Any]:
    """A pasted position, in the form of a `GameRequest`."""
    try:
        game = Game.from_text(request.text, request.variant if request.chosen else None)
    except NoVariantError:
        game = Game.from_text(request.text, request.variant)
    return {"variant": game.variant, "position": game.to_dict(), "moves": []}


def give_hint(request: requests.HintRequest) -> dict[str, Any]:
    """The move that `hint` suggests, and its reason."""
    advice = hint(game := request.game(), fair=request.fair)
    move = described(game.to_dict(), advice.move)
    return {"move": move, "reason": advice.reason, "words": hint_words(advice)}


def hand_over(shelf: Shelf, request: requests.AgentRequest) -> dict[str, Any]:
    """The agent plays the game out as it would in `evaluate`; the page shows it move by move."""
    game, outputs = request.game(), list[dict[str, Any]]()
    require_all_cards(tables_of(game), "an agent")

    def watch(observation: Array, mask: Array) -> None:
        anyio.from_thread.check_cancelled()  # The page may have stopped waiting.
        if isinstance(agent, ScoringAgent):
            output, moves = agent.policy_output(observation, mask), legal_actions(player.env.game)
            likeliest = list(output.probabilities.items())[:_TOP_MOVES]
            odds = [[str(moves[action]), probability] for action, probability in likeliest]
            outputs.append({"odds": odds, "value": output.value})

    with running_agent():
        agent = shelf.agent(request.agent, find_variant(game.variant))
        player = Player(agent, game.variant)
        outcome = player.play(game, secrets.randbits(32), watch)
    room = MAX_MOVES - len(request.moves)
    steps = [{"move": move} for move in outcome.moves[:room]]
    for step, output in zip(steps, outputs, strict=False):
        step |= output
    end = outcome.end if len(outcome.moves) <= room else "step_limit"
    return {"steps": steps, "ending": ENDINGS.get(end)}


Lane = Literal["thinking", "graph"]


class Endpoint(NamedTuple):
    """A route under /api/. One that may take seconds waits for its turn in a lane."""

    request: type[Request]
    answer: Callable[[Any], dict[str, Any]]
    lane: Lane | None = None


def endpoints(shelf: Shelf) -> dict[str, Endpoint]:
    return {
        "menus": Endpoint(Request, partial(menus, shelf)),
        "deal": Endpoint(requests.DealRequest, new_deal),
        "position": Endpoint(requests.PositionRequest, read_position),
        "view": Endpoint(GameRequest, view),
        "refusal": Endpoint(requests.MoveRequest, refusal),
        "faces": Endpoint(requests.FacesRequest, real.faces),
        "turned": Endpoint(requests.TurnedRequest, real.turned),
        "holding": Endpoint(GameRequest, real.holding),
        "hint": Endpoint(requests.HintRequest, give_hint, "thinking"),
        "agent": Endpoint(requests.AgentRequest, partial(hand_over, shelf), "thinking"),
        "chances": Endpoint(requests.StretchRequest, graph.chances, "graph"),
        "second-opinion": Endpoint(GameRequest, graph.second_opinion, "graph"),
        "open": Endpoint(requests.RecordRequest, saving.open_text),
        "record": Endpoint(requests.ShelfRequest, partial(saving.open_from_shelf, shelf)),
        "save": Endpoint(requests.SaveRequest, saving.save_record),
    }
