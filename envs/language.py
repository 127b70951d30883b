"""A game in words, for language models."""

import string
from typing import Any, SupportsFloat

import gymnasium
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs

from solitaire_gym.common.errors import IllegalMoveError, InputError, quote, whole_number
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.refusals import rule_text, why_illegal
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.turning import turns_of
from solitaire_gym.envs.formats.replies import LONGEST_REPLY, moves_in
from solitaire_gym.envs.game import Game, legal_actions, packed_moves, tables_of
from solitaire_gym.envs.observations.text import text_in_lines
from solitaire_gym.envs.runtime.options import MAX_STEP_LIMIT, EnvOptions
from solitaire_gym.envs.single import SolitaireEnv
from solitaire_gym.envs.translation import actions_for

_LONGEST_OBSERVATION = 8192
_NEVER_LEGAL = 0
"""The action from pile 0 to pile 0."""
_REFUSAL_COSTS = {"shaped": 0.1, "sparse": 0.1, "score": 2.0}
"""For each reward, more than its dearest move costs."""
_ENDS = {
    "won": "The game is won.",
    "stuck": "The game is lost: no card can move.",
    "repeats": "The game is lost: every move leads back to an earlier position.",
    "no_progress": "The game is lost: it has made no progress for too long.",
    "refusals": "The game is lost: too many replies in a row were refused.",
    "step_limit": "The game has reached its limit of steps.",
}


class TextPlay(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Observations and moves become text. No hidden card is shown, and no model is called.

    An observation has a line for each pile, and lists the legal moves. A reply's answer is one
    move or several. A refused one acts as a masked action does and costs more, and the next
    observation opens with the reason. `info` gains `legal_moves` and `played`, two lists of texts,
    and `refusal`, that reason or `""`.

    Args:
        env: A single solitaire env, which may already have wrappers.
        max_refusals: So many refusals with no move between them lose the game. None is no limit.

    Attributes:
        instructions: The rules in force and the notation, for a prompt.

    Raises:
        InputError: The env is not a single solitaire env, or `max_refusals` is wrong.
    """

    def __init__(self, env: gymnasium.Env[Array, Any], max_refusals: int | None = 3) -> None:
        if not isinstance(inner := getattr(env, "unwrapped", None), SolitaireEnv):
            raise InputError(f"TextPlay wraps a single solitaire env, not {quote(env)}")
        if max_refusals is not None:
            max_refusals = whole_number("max_refusals", max_refusals, 1, MAX_STEP_LIMIT)
        RecordConstructorArgs.__init__(self, max_refusals=max_refusals)
        super().__init__(env)
        self._inner: SolitaireEnv = inner
        self._max_refusals, self._refusals = max_refusals, 0
        self._info: dict[str, Any] = {}
        self.observation_space = spaces.Text(_LONGEST_OBSERVATION, charset=string.printable)
        self.action_space = spaces.Text(LONGEST_REPLY, min_length=0, charset=string.printable)
        options, time_limit = inner._batch.options, env.spec and env.spec.max_episode_steps
        steps = min(options.max_steps, time_limit or options.max_steps)
        self.instructions = _instructions(options, steps, max_refusals)
        self._refusal_cost = _REFUSAL_COSTS[options.reward]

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
        self._info, self._refusals = self.env.reset(seed=seed, options=options)[1], 0
        return self._told([], "")

    def step(self, action: str | Move) -> tuple[str, SupportsFloat, bool, bool, dict[str, Any]]:
        """Make the moves of a reply's answer, until one is refused or a hidden card turns up.

        Args:
            action: A reply such as `"3>7x2"`, or some reasoning and then a line `Move: deal`.

        Returns:
            The text, the sum of the rewards, `terminated`, `truncated` and `info`.

        Raises:
            IllegalMoveError: A move is refused, and the env has `on_illegal="raise"`.
            InputError: The reply is not text, or the env has not been reset.
        """
        if not isinstance(action, str | Move):
            raise InputError(f"a move is text such as 3>7x2, not {quote(action)}")
        if self._refusals == self._max_refusals:  # The wrapped env does not know of this end.
            text, info = self._told([], "")
            return text, 0.0, True, False, info
        game, played, reward, refusal, note = self._inner.game, list[str](), 0.0, "", ""
        try:
            moves = moves_in(str(action))
        except InputError as error:
            moves, refusal = [], str(error)
        terminated = truncated = False
        for written in moves:
            try:
                move, number = _allowed(game, Move.parse(written), self._inner.action_masks())
            except InputError as error:
                refusal = str(error)
                break
            _, gain, terminated, truncated, self._info = self.env.step(number)
            reward, self._refusals = reward + float(gain), 0
            played.append(str(move))
            if terminated or truncated:
                break
            if len(played) < len(moves) and turns_of(tables_of(game), packed_moves(game)[move]):
                note = f"A card turned up, so the moves after {move} were not played.\n"
                break
            game = self._inner.game
        if refusal := refusal.encode("ascii", "backslashreplace").decode():
            gain, terminated, truncated = self._refuse(refusal)
            reward, note = reward + gain, f"Refused: {refusal}.\n"
        text, info = self._told(played, refusal, truncated)
        return note + text, reward, terminated, truncated, info

    def _refuse(self, reason: str) -> tuple[float, bool, bool]:
        """Use up a step. Returns the reward, `terminated` and `truncated`."""
        was_over = self._info.get("end")
        try:
            _, gain, terminated, truncated, self._info = self.env.step(_NEVER_LEGAL)
        except IllegalMoveError:
            raise IllegalMoveError(reason) from None
        if was_over:
            return float(gain), terminated, truncated
        self._refusals += 1
        if self._refusals == self._max_refusals:
            self._info, terminated, truncated = self._info | {"end": "refusals"}, True, False
        return float(gain) - self._refusal_cost, terminated, truncated

    def _told(
        self, played: list[str], refusal: str, truncated: bool = False
    ) -> tuple[str, dict[str, Any]]:
        """`truncated` is for Gymnasium's own time limit, of which `info` says nothing."""
        game, mask = self._inner.game, self._inner.action_masks()
        end = self._info["end"] or "step_limit" * truncated
        moves = [str(move) for each, move in legal_actions(game).items() if mask[each] and not end]
        closing = _ENDS[end] if end else f"Legal moves: {', '.join(moves)}"
        told = {"legal_moves": moves, "played": played, "refusal": refusal}
        return text_in_lines(tables_of(game)) + closing, self._info | told


def _allowed(game: Game, move: Move, mask: Array) -> tuple[Move, int]:
    """The move in full, and its action. Raises InputError with the reason, if it is not listed."""
    legal = game.legal_moves()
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
    return move, action


def _instructions(options: EnvOptions, steps: int, max_refusals: int | None) -> str:
    variant = options.variant
    sentences = [
        f"You are playing the solitaire {variant.title}. A card is a rank from A23456789TJQK and a "
        "suit from CDHS. Each pile is listed from bottom to top, so its last card is the free one.",
        rule_text(variant),
        "To deal, write deal.",
        variant.family.moves_runs and "A part of a run may go to no empty pile but the first.",
        options.mask_repeats and "No move may repeat an earlier position.",
        f"The game is lost when no card can move, and it ends after {steps:,} moves and refusals.",
        options.patience
        and f"It is also lost after {options.patience:,} of them in a row in which no card turns "
        "up, leaves the waste or leaves the table.",
        "An illegal or unclear answer is refused, which costs more than a move.",
        max_refusals and f"You lose when refusals in a row reach {max_refusals:,}.",
        "Several moves, with commas between them, are played in order until one is refused or a "
        "card turns up. End your reply with a line that has 'Move:' and then your move.",
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str))
