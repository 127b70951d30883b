"""A game of the page as a record, and a record as a game of the page."""

import json
from typing import Any

from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import decode_json
from solitaire_gym.common.text import printable
from solitaire_gym.envs.engine.deals import parse_deal_id
from solitaire_gym.envs.formats.records import (
    ENDINGS,
    GameRecord,
    checked_record,
    end_of,
    make_record,
)
from solitaire_gym.envs.game import Game, history_of
from solitaire_gym.play import requests
from solitaire_gym.play.real import as_told
from solitaire_gym.play.requests import MAX_MOVES, PLAYER, TOO_LONG
from solitaire_gym.play.shelf import Shelf


def save_record(request: requests.SaveRequest) -> dict[str, Any]:
    """The text of a records file that holds this game. Its start has every card known by now."""
    deal = None if request.position is not None else parse_deal_id(request.deal)
    game, moves = request.game(), [str(requests.move_of(text)) for text in request.moves]
    record = make_record(Game(history_of(game)[:1]), deal, request.agent, moves, game.won, 0.0)
    if request.end:
        record["end"] = request.end
    if request.is_real():
        record["real"] = True
    return {"text": f"{json.dumps(record)}\n"}


def open_text(request: requests.RecordRequest) -> dict[str, Any]:
    """A record's game, in the form of a `GameRequest`, and who played it to what end."""
    values = decode_json("the record", 1, request.text)
    if len(values) != 1:
        raise InputError("send one record at a time")
    return _opened(values[0])


def open_from_shelf(shelf: Shelf, request: requests.ShelfRequest) -> dict[str, Any]:
    """Likewise, for a record from the command line."""
    return _opened(shelf.record(request.id))


def _opened(given: Any) -> dict[str, Any]:
    record = checked_record(given)
    start, moves = Game.from_dict(record), record["moves"]
    if len(moves) > MAX_MOVES:
        raise InputError(TOO_LONG)
    if record.get("real") is True:
        start, moves = as_told(start, moves)
        return {"variant": start.variant, "position": start.to_dict(), "moves": moves, "real": True}
    opened = {"variant": start.variant, "moves": moves} | _deal_or_position(start, record)
    agent, end = record.get("agent"), end_of(record)
    if agent and agent != PLAYER:
        opened["agent"] = printable(agent)
    if end == record.get("end"):
        opened["end"] = end
    if end in ENDINGS and ("agent" in opened or "end" in opened):
        opened["ending"] = ENDINGS[end]
    return opened


def _deal_or_position(start: Game, record: GameRecord) -> dict[str, Any]:
    try:
        number = str(parse_deal_id(record.get("deal")))
        if Game.deal(start.variant, number).to_dict() == start.to_dict():
            return {"deal": number}
    except InputError:
        pass
    return {"position": start.to_dict()}
