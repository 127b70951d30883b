"""What the page may send. Each request carries its whole game."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.positions import has_unknown_cards
from solitaire_gym.envs.game import Game, tables_of

MAX_MOVES = 5000
TOO_LONG = f"the page holds games of at most {MAX_MOVES:,} moves"
PLAYER = "page"
"""The agent of a record that a person played."""


def move_of(text: str) -> Move:
    """The page's text for a move goes on with the cards that it turned up, if they were told."""
    return Move.parse(text.partition(" ")[0])


def play_told(game: Game, text: str) -> None:
    game.play(move_of(text), text.split()[1:] or None)


class Request(BaseModel):
    """A request with nothing in it."""

    model_config = ConfigDict(extra="forbid", strict=True)


class DealRequest(Request):
    """A new game. `number` counts only for the kind "numbered"."""

    variant: str
    kind: Literal["random", "numbered", "winnable", "daily"]
    number: str = ""


class RecordRequest(Request):
    """One record from a file that the player opened."""

    text: str


class ShelfRequest(Request):
    """One of the records from the command line, by the id that the menus gave it."""

    id: str


class PositionRequest(Request):
    """A position as plain text, which may name its own variant unless the player has `chosen`."""

    text: str
    variant: str
    chosen: bool = False


class FacesRequest(Request):
    """A position, or else a variant's opening, and perhaps the cards that lie face up in it."""

    variant: str
    position: dict[str, Any] | None = None
    cards: list[str] | None = None


class GameRequest(Request):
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

    def game(self, moves: int | None = None) -> Game:
        """The game after its moves, or after so many of them."""
        game = self.start()
        for text in self.moves[:moves]:
            play_told(game, text)
        return game

    def is_real(self) -> bool:
        """Whether the game began with cards that were not known."""
        return has_unknown_cards(tables_of(self.start()))


class TurnedRequest(GameRequest):
    """A game, its next move, and the cards that have been told for that so far."""

    move: str
    cards: list[str]


class HintRequest(GameRequest):
    """A game, and which kind of hint is wanted."""

    fair: bool


class AgentRequest(GameRequest):
    """A game, and the menu's name for the agent that is to finish it."""

    agent: str


class SaveRequest(GameRequest):
    """A game, who played it, and how it ended."""

    agent: str = PLAYER
    end: str | None = None


class MoveRequest(GameRequest):
    """A game, and what the player tried. A click has no target."""

    source: Annotated[str, Field(pattern=r"^([0-9wf]|stock)$")]
    target: Annotated[str, Field(pattern=r"^([0-9wf]|stock)$")] | None = None
    count: Annotated[int, Field(ge=1, le=104)] = 1


class StretchRequest(GameRequest):
    """A game, and the moves after which a stretch of its positions begins."""

    first: Annotated[int, Field(ge=0)]
