"""The summary of a position of any variant."""

from solitaire_gym.agents.features import maria, spider
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.envs.engine.compiled import inlined
from solitaire_gym.envs.engine.table import Array, Table
from solitaire_gym.envs.engine.variants import SPIDER, Variant


@inlined
def summarise(table: Table, summary: Array) -> None:
    """Write the features of the visible position."""
    for index in range(SUMMARY_SIZE):
        summary[index] = 0
    if table.family == SPIDER:
        spider.describe(table, summary)
    else:
        maria.describe(table, summary)


def summary_scale(variant: Variant) -> Array:
    """The factors that bring each feature to a size of about 1."""
    return (spider if variant.family == SPIDER else maria).LAYOUT.scale
