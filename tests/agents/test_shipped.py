import numpy as np
import pytest

from solitaire_gym.agents.loading import row_for
from solitaire_gym.agents.weights import SHIPPED, Weights
from solitaire_gym.training.config.loading import load_config
from tests.agents.helpers import records_of

each_file = pytest.mark.parametrize("path", sorted(SHIPPED.iterdir()), ids=lambda path: path.stem)

PLANNER_NODES = 20
"""So small a search leans on its network. A large one plays well even with an untrained one."""

# The number of test deals, and the least mean of the cards that go home in them. Each bar lies
# about halfway between the shipped weights and the better of scrambled and untrained ones.
BARS = {
    "imitate-spider1": (16, 70),
    "imitate-spider2": (16, 40),
    "imitate-spider4": (40, 7),
    "maria": (40, 28),
    "planner-forty-thieves": (100, 37),
    "planner-maria": (40, 36),
    "planner-spider1": (16, 88),
    "planner-spider2": (16, 57),
    "planner-spider4": (40, 12),
    "planner-streets": (40, 52),
    "ppo-forty-thieves": (40, 35),
    "ppo-maria": (40, 42),
    "ppo-spider1": (200, 96),
    "ppo-spider2": (16, 63),
    "ppo-spider4": (40, 13),
    "ppo-streets": (40, 53),
    "primer": (16, 65),
    "self-play-forty-thieves": (30, 25),
    "self-play-maria": (30, 27),
    "self-play-spider1": (30, 94),
    "self-play-spider2": (30, 40),
    "self-play-spider4": (30, 12),
    "self-play-streets": (30, 41),
    "spider1": (16, 70),
    "spider2": (16, 40),
    "spider4": (40, 5),
}


@each_file
def test_shipped_weights_are_small_and_came_from_their_config(path):
    weights = Weights.load(path)
    assert path.stat().st_size < 5_000_000 and weights.figures["validation_deals"] >= 500
    assert load_config(weights.config) == load_config(path.stem)


def mean_cards_home(path, deals, folder):
    weights = Weights.load(path)
    searches = row_for(weights).setting == "planner_nodes"
    settings = {"planner_nodes": PLANNER_NODES} if searches else {}
    records = records_of(folder, weights.variant.name, path, f"test:{deals}", **settings)
    return np.mean([record["cards_home"] for record in records])


@pytest.mark.slow
@each_file
def test_shipped_weights_play_well(path, tmp_path):
    deals, bar = BARS[path.stem]
    assert mean_cards_home(path, deals, tmp_path) >= bar
