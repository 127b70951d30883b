"""What can move in a position, as bit sets. Masks and observations are written from it.

Its size is fixed, so it is filled and read with hardly a branch. A list of moves is not.
"""

import numpy as np

from solitaire_gym.envs.engine.table import CHUNK

SURVEY = np.dtype(
    [
        # By pile.
        ("targets", np.int16, CHUNK),  # The piles, and HOME, that would take some of its cards.
        ("tops", np.int8, CHUNK),
        ("movable", np.int8, CHUNK),  # The most cards that one move could take.
        # Bit sets of piles.
        ("empty", np.int64),  # In the tableau.
        ("to_card", np.int64),  # A top card would take all that can move from them.
        ("taking", np.int64),  # Theirs are those top cards.
        ("can_move", np.bool_),  # Whether any pile has a target.
        ("can_deal", np.bool_),
    ],
    align=True,
)
