"""A game in words, for language models."""

import re
import string
from typing import Any, SupportsFloat

import gymnasium
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs

from solitaire_gym.common.errors import IllegalMoveError, InputError, quote
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.refusals import rule_text, why_illegal
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant, find_variant
from solitaire_gym.envs.game import Game, legal_actions, tables_of
from solitaire_gym.envs.observations.text import text_in_lines
from solitaire_gym.envs.single import SolitaireEnv
from solitaire_gym.envs.translation import actions_for

_LONGEST_OBSERVATION, _LONGEST_REPLY = 8192, 100_000
_NEVER_LEGAL = 0
"""The action from pile 0 to pile 0."""
_DECORATION = re.compile(r"""[`*_#"'.!\u2018-\u201d]""")
_LEAD_IN = re.compile(r"^[-> ]*(?:[a-z ]{0,20}(?:move|action|answer)(?: is:?| *:))?", re.IGNORECASE)
_ARROW = re.compile(r"->|\N{RIGHTWARDS ARROW}")
_ENDS = {
    "won": "The game is won.",
    "stuck": "The game is lost: no card can move.",
    "repeats": "The game is lost: every move leads back to an earlier position.",
    "no_progress": "The game is lost: it has made no progress for too long.",
    "step_limit": "The game has reached its limit of steps.",
}


class TextPlay(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Observations and moves become text. No hidden card is shown, and no model is called.

    An observation has a line for each pile, and lists the legal moves. The last line of a reply is
    read as its move. A bad one acts as a masked action does, and the next observation opens with
    the reason. `info` gains `legal_moves`, a list of texts, and `refusal`, that reason or `""`.

    Args:
        env: A single solitaire env, which may already have wrappers.

    Attributes:
        instructions: The rules and the notation in a few sentences, for a prompt.

    Raises:
        InputError: The env is not a single solitaire env.
    """

    def __init__(self, env: gymnasium.Env[Array, Any]) -> None:
        if not isinstance(inner := getattr(env, "unwrapped", None), SolitaireEnv):
            raise InputError(f"TextPlay wraps a single solitaire env, not {quote(env)}")
        RecordConstructorArgs.__init__(self)
        super().__init__(env)
        self._inner: SolitaireEnv = inner
        self.observation_space = spaces.Text(_LONGEST_OBSERVATION, charset=string.printable)
        self.action_space = spaces.Text(_LONGEST_REPLY, min_length=0, charset=string.printable)
        self.instructions = _instructions(find_variant(inner.variant))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Start a game.

        Args:
            seed: As for the wrapped env.
            options: As for the wrapped env.

        Returns:
            The text and `info`.
        """
        return self._told(self.env.reset(seed=seed, options=options)[1], "")

    def step(self, action: str | Move) -> tuple[str, SupportsFloat, bool, bool, dict[str, Any]]:
        """Make the move that a reply ends with.

        Args:
            action: A reply such as `"3>7x2"`, or some reasoning and then a line `Move: deal`.

        Returns:
            The text, the reward, `terminated`, `truncated` and `info`.

        Raises:
            IllegalMoveError: The move is bad, and the env has `on_illegal="raise"`.
            InputError: The reply is not text, or the env has not been reset.
        """
        if not isinstance(action, str | Move):
            raise InputError(f"a move is text such as 3>7x2, not {quote(action)}")
        game, number, refusal = self._inner.game, _NEVER_LEGAL, ""
        try:
            number = _action_for(game, str(action), self._inner.action_masks())
        except InputError as error:
            refusal = str(error).encode("ascii", "backslashreplace").decode()
        try:
            _, reward, terminated, truncated, info = self.env.step(number)
        except IllegalMoveError:
            raise IllegalMoveError(refusal) from None
        text, info = self._told(info, refusal, "step_limit" if truncated else "")
        return text, reward, terminated, truncated, info

    def _told(
        self, info: dict[str, Any], refusal: str, cut: str = ""
    ) -> tuple[str, dict[str, Any]]:
        """`cut` is for Gymnasium's own time limit, of which `info` says nothing."""
        game, end, mask = self._inner.game, info["end"] or cut, self._inner.action_masks()
        moves = [str(move) for each, move in legal_actions(game).items() if mask[each] and not end]
        opening = f"Refused: {refusal}.\n" if refusal else ""
        closing = _ENDS[end] if end else f"Legal moves: {', '.join(moves)}"
        text = f"{opening}{text_in_lines(tables_of(game))}{closing}"
        return text, info | {"legal_moves": moves, "refusal": refusal}


def _action_for(game: Game, reply: str, mask: Array) -> int:
    """Raises InputError with the reason, if the reply's move is not one of those listed."""
    lines = _DECORATION.sub("", reply[-_LONGEST_REPLY:]).strip().splitlines()
    last = _LEAD_IN.sub("", lines[-1] if lines else "")
    move, legal = Move.parse(_ARROW.sub(">", last).strip()), game.legal_moves()
    alike = [each for each in legal if (each.source, each.target) == (move.source, move.target)]
    if len(alike) == 1 and move.count in (None, alike[0].count or 1):  # The count says nothing.
        move = alike[0]
    if move not in legal:
        raise InputError(f"{move} is illegal: {why_illegal(tables_of(game)[0], move)}")
    action, *others = actions_for(game, move)
    if others:
        raise InputError(f"a run is split onto the first empty pile: write {game.move_for(action)}")
    if not mask[action]:
        raise InputError(f"{move} leads back to an earlier position")
    return action


def _instructions(variant: Variant) -> str:
    notation = (
        f"You are playing the solitaire {variant.title}. A card is a rank from A23456789TJQK and a "
        "suit from CDHS. Each pile is listed from bottom to top, so its last card is the free one."
    )
    rules = rule_text(variant)
    return f"{notation} {rules} To deal, write deal. End your reply with one move, on its own line."
