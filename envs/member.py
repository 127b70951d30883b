"""One game of a batch, with the methods and attributes that a single env offers besides playing."""

import operator
from typing import Any

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import VARIANTS
from solitaire_gym.envs.game import Game
from solitaire_gym.envs.runtime.batch import Batch
from solitaire_gym.envs.translation import actions_for


class BatchMember:
    """The game at `_index` in `_batch`."""

    _batch: Batch
    _index = 0

    @property
    def variant(self) -> str:
        """The variant's name, such as `"spider4"`."""
        return VARIANTS[int(self._batch.episodes["table"]["variant"][self._index])].name

    @property
    def game(self) -> Game:
        """A copy of the game as it stands. It shows the hidden cards."""
        return self._batch.game(self._index)

    @property
    def last_move(self) -> Move | None:
        """The move that the latest legal action made, or None before the first."""
        return self._batch.last_move(self._index)

    def action_masks(self) -> Array:
        """Give the mask in the form that sb3-contrib asks for.

        Returns:
            A bool for each action. `action_space.sample` needs `info["action_mask"]` instead,
            which is int8.

        Raises:
            InputError: The env has not been reset.
        """
        mask: Array = self._batch.masks(slice(self._index, self._index + 1))[0]
        return mask

    def move_for(self, action: int) -> Move:
        """Translate an action.

        Args:
            action: An action that the rules allow now.

        Returns:
            The move that it would make.

        Raises:
            InputError: The action is illegal or outside the space.
        """
        return self.game.move_for(self._checked(action))

    def actions_for(self, move: Move | str) -> list[int]:
        """Translate a move.

        Args:
            move: A legal `Move`, or its text.

        Returns:
            The action that makes it, or the two for a split onto a later empty column.

        Raises:
            InputError: The move is illegal, or the text is not a move.
        """
        return actions_for(self.game, move)

    def get_state(self) -> Array:
        """Save the game, with its hidden cards, repeat history, score and step count.

        Returns:
            An array of one state, which a batch can load too.

        Raises:
            InputError: The env has not been reset.
        """
        return self._batch.get_states([self._index])

    def _checked(self, action: Any) -> int:
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < self._batch.action_count:
            last = self._batch.action_count - 1
            raise InputError(f"an action is a whole number from 0 to {last}, not {quote(action)}")
        return number
