"""The settings of the solver's beam, which each family tunes for itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BeamShape:
    """How a pass of the beam spends its width.

    Attributes:
        patience: Levels without a cheaper position, after which a stage ends.
        last_patience: The same for the stage after the last deal.
        first_width: The width of the first pass.
        crowding: The penalty, in points, each time that the number of cheaper positions in a
            position's group doubles.
    """

    patience: int
    last_patience: int
    first_width: int
    crowding: int
