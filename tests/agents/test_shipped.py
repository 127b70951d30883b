import numpy as np
import pytest

from solitaire_gym.agents.loading import row_for
from solitaire_gym.agents.registry import AGENTS
from solitaire_gym.agents.weights import SHIPPED, Weights
from solitaire_gym.envs.engine.variants import VARIANTS
from tests.agents.helpers import records_of

PLANNER_NODES = 20
"""So small a search leans on its network. A large one plays well even with an untrained one."""

# The number of test deals, and the least mean of the cards that go home in them. Each bar lies
# about halfway between the shipped weights and the better of scrambled and untrained ones.
BARS = {
    "drilled-spider1": (30, 94),
    "drilled-spider2": (30, 40),
    "plain-maria": (30, 23),
    "plain-spider1": (20, 62),
    "plain-spider2": (20, 30),
    "plain-spider4": (60, 6),
    "ppo-forty-thieves": (40, 35),
    "ppo-maria": (40, 42),
    "ppo-spider1": (200, 96),
    "ppo-spider2": (16, 63),
    "ppo-spider4": (40, 13),
    "ppo-streets": (40, 53),
    "refined-maria": (30, 27),
    "refined-spider1": (30, 94),
    "refined-spider2": (30, 40),
    "refined-spider4": (30, 12),
    "self-play-forty-thieves": (30, 25),
    "self-play-maria": (30, 27),
    "self-play-spider1": (30, 94),
    "self-play-spider2": (30, 40),
    "self-play-spider4": (30, 12),
    "self-play-streets": (30, 41),
}


@pytest.mark.parametrize(
    "agent", [row for row in AGENTS.values() if row.name in ("ppo", "planner")]
)
def test_every_variant_has_weights_of_its_own_and_a_bar_to_pass(agent):
    for variant in VARIANTS:
        path = agent.weights_file(variant)
        assert Weights.load(path).variant == variant and path.stem in BARS
        assert path.stat().st_size < 5_000_000


def mean_cards_home(path, deals, folder):
    weights = Weights.load(path)
    searches = row_for(weights).setting == "planner_nodes"
    settings = {"planner_nodes": PLANNER_NODES} if searches else {}
    records = records_of(folder, weights.variant.name, path, f"test:{deals}", **settings)
    return np.mean([record["cards_home"] for record in records])


@pytest.mark.slow
@pytest.mark.parametrize("name", BARS)
def test_shipped_weights_play_well(name, tmp_path):
    path, (deals, bar) = SHIPPED / f"{name}.safetensors", BARS[name]
    assert mean_cards_home(path, deals, tmp_path) >= bar
