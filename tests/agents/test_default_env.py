"""Every agent plays in the env that `gym.make` gives, as it does with its own observation."""

import gymnasium as gym
import pytest
from sb3_contrib import MaskablePPO

from solitaire_gym import InputError, ModelAgent, load_agent
from solitaire_gym.agents.registry import AGENTS
from solitaire_gym.envs.engine.variants import find_variant
from tests.helpers import FIXTURES

SPIDER1 = find_variant("spider1")
FAIR = [row.name for row in AGENTS.values() if row.fair and row.plays(SPIDER1)]


def opening(act, env_id="Spider1Suit-v0", **options):
    env = gym.make(env_id, on_illegal="raise", **options)
    observation, info = env.reset(options={"deal": 7})
    for _ in range(12):
        yield (action := int(act(observation, info["action_mask"])))
        observation, *_, info = env.step(action)


@pytest.mark.parametrize(
    "name", [*FAIR, *(FIXTURES / name for name in ("run", "mlp-run", "exported.zip"))], ids=str
)
def test_an_agent_takes_either_observation(name):
    variant = "maria" if name == FIXTURES / "mlp-run" else "spider1"
    options = {"planner_nodes": 20} if name == "planner" else {}
    flat, board = (
        list(opening(load_agent(name, variant, **options).act, find_variant(variant).env_id, **env))
        for env in ({}, {"observation": "board"})
    )
    assert flat == board


def test_an_exported_policy_takes_either_observation():
    model = MaskablePPO.load(FIXTURES / "exported.zip", device="cpu")

    def act(observation, mask):
        return model.predict(observation, action_masks=mask, deterministic=True)[0]

    assert list(opening(act)) == list(opening(act, observation="board"))


def test_a_model_that_cannot_take_a_board_says_what_it_needs():
    agent = ModelAgent(MaskablePPO("MlpPolicy", gym.make("Spider1Suit-v0"), device="cpu"))
    with pytest.raises(InputError, match='observation="flat"'):
        list(opening(agent.act, observation="board"))
