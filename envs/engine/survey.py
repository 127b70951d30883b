"""What can move in a position, at a glance. Masks and observations are written from it.

Its size is fixed, so it is filled and read with hardly a branch. A list of moves is not.
"""

import numpy as np

from solitaire_gym.envs.engine.table import CHUNK

SURVEY = np.dtype(
    [
        # By pile. Each depends on its pile alone, so a move changes only two.
        ("tops", np.int8, CHUNK),
        ("movable", np.int8, CHUNK),  # The most cards that one move could take.
        ("beneath", np.int8, CHUNK),  # The card under those.
        ("seated", np.int8, CHUNK),  # Whether they fit on it.
        ("hidden", np.int8, CHUNK),
        # By pile, the bit set of the piles, and HOME, that would take some of its cards.
        ("targets", np.int16, CHUNK),
        # Bit sets of piles.
        ("empty", np.int16),  # In the tableau.
        ("to_card", np.int16),  # A top card would take all that can move from them.
        ("taking", np.int16),  # Theirs are those top cards.
        ("can_move", np.bool_),  # Whether any pile has a target.
        ("can_deal", np.bool_),
    ],
    align=True,
)
