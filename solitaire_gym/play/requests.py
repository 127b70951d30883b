"""What the page may send. Each request carries its whole game."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from solitaire_gym.envs.game import Game

MAX_MOVES = 5000
TOO_LONG = f"the page holds games of at most {MAX_MOVES:,} moves"

Count = Annotated[int, Field(ge=0)]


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
    """One of the records from the command line, counted from 0."""

    index: Count


class PositionRequest(Request):
    """A position as plain text. The variant counts unless the text names its own."""

    text: str
    variant: str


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
        for move in self.moves[:moves]:
            game.play(move)
        return game


class HintRequest(GameRequest):
    """A game, and which kind of hint is wanted."""

    fair: bool


class AgentRequest(GameRequest):
    """A game, and the menu's name for the agent that is to finish it."""

    agent: str


class SaveRequest(GameRequest):
    """A game, and who played it."""

    agent: str = "page"


class MoveRequest(GameRequest):
    """A game, and what the player tried. A click has no target."""

    source: Annotated[str, Field(pattern=r"^([0-9wf]|stock)$")]
    target: Annotated[str, Field(pattern=r"^([0-9wf]|stock)$")] | None = None
    count: Annotated[int, Field(ge=1, le=104)] = 1


class StretchRequest(GameRequest):
    """A game, and the moves after which a stretch of its positions begins."""

    first: Count
