"""A position and its moves, as the page draws them. A view holds no hidden card.

A *spot* is a column's number, "w", "stock", or "f0" to "f7" for a foundation. A *mark* is a spot
with a number of its top cards.
"""

from typing import Any

from solitaire_gym.agents.dead_ends import is_dead_end
from solitaire_gym.agents.hints import auto_complete
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.cards import RANKS
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.positions import has_unknown_cards
from solitaire_gym.envs.engine.refusals import why_illegal
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.named_sets import daily_deal
from solitaire_gym.envs.game import Game, removed_runs, tables_of
from solitaire_gym.play.real import turns_unknown
from solitaire_gym.play.requests import (
    MAX_MOVES,
    TOO_LONG,
    GameRequest,
    MoveRequest,
    move_of,
    play_told,
)
from solitaire_gym.play.words import Position, move_words, pile_of, sentence


def view(request: GameRequest) -> dict[str, Any]:
    """All that the page shows and offers. A hidden card is None."""
    game, last = request.game(-1), None
    for text in request.moves[-1:]:
        before = game.to_dict()
        play_told(game, text)
        last = _last_move(before, game.to_dict(), move_of(text))
    position, finish = game.to_dict(), auto_complete(game)
    piles, is_full = position["tableau"], len(request.moves) == MAX_MOVES
    is_known = not has_unknown_cards(tables_of(game))

    def preference(move: Move) -> tuple[int, int]:
        """A click chooses a foundation, then the leftmost fitting pile, then an empty one."""
        if not isinstance(move.target, int):
            return 0, 0
        return 1 if piles[move.target] else 2, move.target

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
        "standing": _standing(game),
        "known": is_known,
        "real": request.is_real(),
        "full": is_full,
        "daily": _is_daily(request),
        "text": str(game),
        "last": last,
        "moves": [
            described(position, move) | {"asks": not is_known and turns_unknown(game, move)}
            for move in sorted(game.legal_moves(), key=preference)
        ],
        "finish": str(finish[0]) if finish and not is_full else None,
    }


def described(position: Position, move: Move) -> dict[str, Any]:
    """A legal move, with its words and the marks of its two ends."""
    count, marks = move.count or 1, [["stock", 1]]
    if move.source is not None:
        card = pile_of(position, move.source)[-1]
        marks = [[str(move.source), count], [_landing(position, move, card), 1]]
    return {
        "text": str(move),
        "source": move.source,
        "target": move.target,
        "count": count,
        "words": move_words(position, move),
        "marks": marks,
    }


def refusal(request: MoveRequest) -> dict[str, Any]:
    """Why the page cannot make a move."""
    return {"reason": sentence(_why_not(request))}


def _why_not(request: MoveRequest) -> str:
    game, source, target = request.game(), request.source, request.target
    if source == "f":
        return "a card that has gone home stays there"
    if target in ("stock", "w"):
        return "no card goes back to the stock or the waste"
    move = Move()
    if source != "stock":
        # A click is refused only if every column refuses it, so any other column will do.
        target = target or ("1" if source == "0" else "0")
        counted = request.count > 1 or "waste" not in game.to_dict()
        move = Move(_place(source), _place(target), request.count if counted else None)
    if move not in game.legal_moves():
        return why_illegal(tables_of(game)[0], move)
    return TOO_LONG if len(request.moves) == MAX_MOVES else "the rules allow that move"


def _standing(game: Game) -> str:
    if game.won or game.stuck:
        return "won" if game.won else "stuck"
    return "dead end" if is_dead_end(game) else f"score {game.score}"


def _last_move(before: Position, after: Position, move: Move) -> dict[str, Any]:
    """Its words, and the marks of the cards that it has put down."""
    made = described(before, move)
    removed_a_run = sum(map(len, after["tableau"])) < sum(map(len, before["tableau"]))
    if move.source is None:
        spots = ["w"] if "waste" in after else map(str, range(len(after["tableau"])))
        marks = [[spot, 1] for spot in spots]
    elif move.target != "f" and removed_a_run:
        marks = []
    else:
        marks = [[made["marks"][1][0], made["count"]]]
    return {"words": made["words"], "marks": marks}


def _landing(position: Position, move: Move, card: str) -> str:
    if move.target != "f":
        return str(move.target)
    suits, suit = list(position["foundations"]), card[1]
    return f"f{2 * suits.index(suit) + position['foundations'][suit].index(RANKS.index(card[0]))}"


def _place(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _is_daily(request: GameRequest) -> bool:
    try:
        return request.deal == str(daily_deal(find_variant(request.variant)))
    except InputError:  # The variant has no list of winnable deals.
        return False
