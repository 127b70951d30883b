"""Agents that offer `act_batch`."""

import numpy as np
import pytest

import solitaire_gym
from solitaire_gym import InputError, load_agent
from tests.agents.helpers import records_of
from tests.helpers import FIXTURES


class OneByOne:
    """Passes on all that it lacks, `act_batch` included, and yet its own `act` must play."""

    def __init__(self, agent):
        self.agent, self.calls = agent, 0

    def __getattr__(self, name):
        return getattr(self.agent, name)

    def act(self, observation, mask):
        self.calls += 1
        return self.agent.act(observation, mask)


class SometimesIllegal:
    observation = "board"

    def act(self, observation, mask):
        return int(mask.argmax()) if observation[:104:7].sum() % 23 else 0


class OnlyBatches:
    observation = "board"

    def act_batch(self, observations, masks):
        assert masks.any(axis=1).all(), "a game that has ended is not shown"
        return list(map(SometimesIllegal().act, observations, masks))


def games(folder, variant, agent, deals="0-3"):
    return [
        each | {"seconds": 0, "agent": ""} for each in records_of(folder, variant, agent, deals)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["greedy", "ppo", FIXTURES / "run"])
def test_built_in_agents_play_the_same_games_either_way(name, tmp_path):
    single = OneByOne(load_agent(name, "spider1"))
    assert games(tmp_path, "spider1", name) == games(tmp_path, "spider1", single)
    assert single.calls > 100


def test_act_batch_takes_the_place_of_act(tmp_path, monkeypatch):
    monkeypatch.setattr("solitaire_gym.evaluation.games.Player.batch_games", 3)
    together = games(tmp_path, "maria", OnlyBatches())
    assert together == games(tmp_path, "maria", SometimesIllegal())
    assert any(game["illegal_actions"] for game in together)


class Remembering:
    """Each action depends on all that its game has shown."""

    observation = "board"

    def reset(self, seed):
        self.memory = {}

    def act_batch(self, observations, masks, games):
        actions = []
        for game, observation, mask in zip(games, observations, masks, strict=True):
            self.memory[game] = self.memory.get(game, 0) + int(observation.sum())
            actions.append(np.flatnonzero(mask)[self.memory[game] % mask.sum()])
        return actions


def test_an_agent_can_follow_each_game_of_a_batch(tmp_path, monkeypatch):
    together = games(tmp_path, "maria", Remembering(), "0-7")
    assert len({len(game["moves"]) for game in together}) > 4, "so the rows moved"
    monkeypatch.setattr("solitaire_gym.evaluation.games.Player.batch_games", 1)
    assert together == games(tmp_path, "maria", Remembering(), "0-7")
    monkeypatch.delattr(Remembering, "reset")
    with pytest.raises(InputError, match="needs reset"):
        solitaire_gym.evaluate("maria", Remembering(), 0)


@pytest.mark.parametrize("answer", [0, [0], [0.0, 1.0], [0, 122], [-1, 0], None, np.zeros((2, 1))])
def test_a_wrong_answer_is_named(answer):
    agent = OnlyBatches()
    agent.act_batch = lambda *_: answer
    message = "failed on deal 5 or a later one: act_batch must give 2 whole numbers from 0 to 121"
    with pytest.raises(InputError, match=message):
        solitaire_gym.evaluate("maria", agent, "5-6")
