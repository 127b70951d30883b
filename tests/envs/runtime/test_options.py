from dataclasses import fields
from functools import partial

import gymnasium as gym
import numpy as np
import pytest

from solitaire_gym import InputError, SolitaireVecEnv
from solitaire_gym.envs.runtime.options import EnvOptions
from solitaire_gym.envs.single import SolitaireEnv
from solitaire_gym.envs.vector import SolitaireVectorEnv

MAKERS = [SolitaireEnv, SolitaireVectorEnv, partial(SolitaireVecEnv, num_envs=1)]


@pytest.mark.parametrize("make", MAKERS)
def test_every_env_passes_on_every_option(make):
    _, *options = fields(EnvOptions)
    given = ("board", "score", False, True, "raise", 7, 5, "test:2")
    keywords = {option.name: value for option, value in zip(options, given, strict=True)}
    kept = vars(make("maria", **keywords)._batch.options)
    assert {name: kept[name] for name in keywords} == keywords
    with pytest.raises(InputError, match="did you mean 'max_steps'"):
        make("maria", max_step=5)


def test_numpys_numbers_act_as_pythons():
    def masks(max_steps):
        env = gym.make("Spider1Suit-v0", max_steps=max_steps, mask_repeats=np.True_, deals=7)
        _, info = env.reset()
        for _ in range(30):
            *_, info = env.step(info["action_mask"].argmax())
            yield info["action_mask"].tolist()

    assert list(masks(np.uint8(255))) == list(masks(np.array(255))) == list(masks(255))


def test_a_million_games_mask_repeats_whatever_their_step_limit():
    envs = gym.make_vec("Maria-v0", np.int32(10**6), observation="board", max_steps=10**9)
    assert envs._batch.histories.nbytes < 2**29
