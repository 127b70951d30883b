"""A game that is played elsewhere, whose cards the player tells as they come into view.

A *question* has a slot for each such card, and counts the cards that are still unseen. A move keeps
the answer in its text, as in "3>7x1 QH".
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from solitaire_gym.common.errors import IllegalMoveError, InputError
from solitaire_gym.envs.engine.cards import FACE_DOWN, UNKNOWN, card_text
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.table import WASTE
from solitaire_gym.envs.engine.turning import (
    Turn,
    deck_of,
    match_cards,
    parse_cards,
    turns_of,
    unseen_cards,
    with_cards,
)
from solitaire_gym.envs.engine.variants import Variant, find_variant
from solitaire_gym.envs.game import Game, packed_moves, tables_of
from solitaire_gym.play.requests import FacesRequest, GameRequest, TurnedRequest, play_told
from solitaire_gym.play.words import sentence


def faces(request: FacesRequest) -> dict[str, Any]:
    """The question for the face-up cards of a position or an opening; or, given them, the start."""
    if request.position is None:
        variant = find_variant(request.variant)
        position, unseen = _blank_opening(variant), deck_of(variant)
    else:
        game = Game.from_dict(request.position)
        variant, position = find_variant(game.variant), game.to_dict()
        unseen = unseen_cards(tables_of(game))
    piles = dict(enumerate(position["tableau"])) | {WASTE: position.get("waste", [])}
    hidden = dict(enumerate(position["face_down"]))
    places = [(pile, at) for pile in piles for at in range(hidden.get(pile, 0), len(piles[pile]))]
    if request.cards is None:
        unseen += Counter(parse_cards([piles[pile][at] for pile, at in places if piles[pile][at]]))
        slots = [_slot(pile, piles[pile][at], known=False) for pile, at in places]
        return _question(variant, slots, unseen)
    if len(request.cards) != len(places):
        raise InputError(f"{len(places)} cards lie face up, not {len(request.cards)}")
    for (pile, at), card in zip(places, parse_cards(request.cards), strict=True):
        piles[pile][at] = card_text(card)
    return {"start": {"variant": variant.name, "position": Game.from_dict(position).to_dict()}}


def turned(request: TurnedRequest) -> dict[str, Any]:
    """The question for the cards that a move turns up, with those that are given filled in."""
    game, move = request.game(), Move.parse(request.move)
    if (packed := packed_moves(game).get(move)) is None:
        raise IllegalMoveError(f"{move} is illegal here")
    before = tables_of(game)
    told = with_cards(before, match_cards(before, packed, parse_cards(request.cards)))
    slots = [
        _slot(turn.shown_on, _face(turn.card_in(told)), known=turn.card_in(before) != FACE_DOWN)
        for turn in turns_of(told, packed)
    ]
    return _question(find_variant(game.variant), slots, unseen_cards(before))


def holding(request: GameRequest) -> dict[str, Any]:
    """How many of a game's moves still hold after a correction, and why the next does not."""
    game = request.start()
    for count, text in enumerate(request.moves):
        try:
            play_told(game, text)
        except IllegalMoveError:
            return {"count": count, "fault": "The next move is no longer allowed."}
        except InputError as error:
            return {"count": count, "fault": sentence(f"at the next move, {error}")}
    return {"count": len(request.moves), "fault": None}


def turns_unknown(game: Game, move: Move) -> bool:
    """Whether the page must ask what a legal move turns up."""
    tables = tables_of(game)
    turns = turns_of(tables, packed_moves(game)[move])
    return any(turn.card_in(tables) == FACE_DOWN for turn in turns)


def as_told(start: Game, moves: Sequence[str]) -> tuple[Game, list[str]]:
    """Take the cards that come up out of a record's start, and put them into its moves."""
    game, told, blanks = start.copy(), [], dict[Turn, int]()
    for move in moves:
        tables = tables_of(game)
        turns = turns_of(tables, packed_moves(game)[Move.parse(move)])
        told.append(" ".join([move, *(card_text(turn.card_in(tables)) for turn in turns)]))
        blanks |= dict.fromkeys(turns, FACE_DOWN)
        game.play(move)
    return Game(with_cards(tables_of(start), blanks)), told


def _blank_opening(variant: Variant) -> dict[str, Any]:
    """None stands for each face-up card."""
    heights = variant.opening_heights
    hidden = [(height - 1) * variant.family.hides_cards for height in heights]
    piles = zip(heights, hidden, strict=True)
    return {
        "variant": variant.name,
        "tableau": [[UNKNOWN] * down + [None] * (height - down) for height, down in piles],
        "face_down": hidden,
        "stock": [UNKNOWN] * variant.stock_size,
    }


def _face(card: int) -> str | None:
    return None if card == FACE_DOWN else card_text(card)


def _slot(pile: int, card: str | None, known: bool) -> dict[str, Any]:
    return {"place": "w" if pile == WASTE else str(pile), "card": card, "known": known}


def _question(variant: Variant, slots: list[Any], unseen: Counter[int]) -> dict[str, Any]:
    counts = {card_text(card): count for card, count in unseen.items()}
    return {"slots": slots, "unseen": counts, "suits": variant.suits}
