"""The card scorer's input for a batch of positions."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from solitaire_gym.agents.features.choices import Choices
from solitaire_gym.envs.engine.table import Array


@dataclass(frozen=True)
class CardChoices(Choices):
    """Its summaries are views. Its `moves` have one row or more for each of its `actions`."""

    owners: Array
    """For each move, the place of its action, in rising order."""
    rows: Array
    position_bags: Array
    move_bags: Array
    is_allowed: Array
    """Masked moves are described too, for a value that no mask changes: PPO asks without one."""
    is_valued: Array
    """False for a move that is on offer only because the mask leaves no other."""

    def part(self, games: slice) -> Self:
        rows = self.rows_of(games)
        moves = slice(*self.owners.searchsorted([rows.start, rows.stop]))
        return replace(
            super().part(games),
            moves=self.moves[moves],
            owners=self.owners[moves] - rows.start,
            position_bags=self.position_bags[games],
            move_bags=self.move_bags[moves],
            is_allowed=self.is_allowed[rows],
            is_valued=self.is_valued[rows],
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The reverse of `part`, for parts that each have their own rows."""
        moved, games, actions, rows = [], 0, 0, 0
        for part in parts:
            bags = {"position_bags": part.position_bags + rows, "move_bags": part.move_bags + rows}
            places = {"positions": part.positions + games, "owners": part.owners + actions}
            moved.append(replace(part, **places, **bags))
            games, actions = games + len(part.summaries), actions + len(part.actions)
            rows += len(part.rows)
        return cls(*(np.concatenate([vars(p)[each.name] for p in moved]) for each in fields(cls)))
