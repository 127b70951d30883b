import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import VectorEnv

from solitaire_gym import InputError

MAKERS = {"single": lambda: gym.make("Maria-v0"), "batch": lambda: gym.make_vec("Maria-v0", 3)}
every_env = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


def deals(env, seed=None):
    """The deals of the next three resets."""
    return [np.ravel(env.reset(seed=each)[1]["deal"]).tolist() for each in (seed, None, None)]


@pytest.mark.parametrize("base", [gym.Env, VectorEnv])
def test_gymnasium_still_keeps_its_generator_where_we_put_ours(base):
    changed = f"Gymnasium {gym.__version__} has changed what envs/runtime/seeding.py leans on"
    env = base()
    env.reset(seed=7)
    assert set(vars(env)) == {"_np_random", "_np_random_seed"}, changed
    assert env.np_random.random() == np.random.default_rng(7).random(), changed
    env.np_random = np.random.default_rng()
    assert env.np_random_seed == -1, changed


@every_env
def test_the_seed_that_an_env_reports_replays_its_deals(make):
    env = make()
    assert deals(env) == deals(make(), env.np_random_seed) != deals(make())
    assert deals(env, np.uint8(7)) == deals(make(), 7) and env.np_random_seed == 7
    assert env.np_random.random() == np.random.default_rng(7).random()


@every_env
def test_setting_the_generator_decides_the_deals(make):
    def given(generator):
        env = make()
        env.np_random = generator
        assert env.np_random is generator and env.np_random_seed == -1
        return deals(env)

    shared = np.random.default_rng(7)
    assert given(shared) == deals(make(), 7)
    used = copy.deepcopy(shared)
    assert given(shared) == given(used) != deals(make(), 7)
    twisters = [np.random.Generator(np.random.MT19937(seed)) for seed in (1, 1, 2)]
    assert given(twisters[0]) == given(twisters[1]) != given(twisters[2])
    assert given(make().np_random.spawn(1)[0]) != given(shared)


@every_env
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_saved_generator_brings_back_the_deals_that_followed(make, duplicate):
    env = duplicate(make())
    deals(env)
    saved, expected = duplicate(env.np_random), deals(env)
    for other in (env, make()):
        other.np_random = duplicate(saved)
        assert deals(other) == expected


def test_a_list_of_seeds_acts_as_in_gymnasiums_own_vector_env():
    native, sync = gym.make_vec("Maria-v0", 2), gym.make_vec("Maria-v0", 2, "sync")
    assert deals(native, np.array([1, 2])) == deals(sync, [1, 2])
    assert native.np_random_seed == sync.np_random_seed
    assert deals(native, [3, None]) == deals(sync, [3, None])


@every_env
@pytest.mark.parametrize("seed", [-1, 1.5, "123", [1, 2], [1, 2, -3]])
def test_a_wrong_seed_is_refused(make, seed):
    with pytest.raises(InputError, match="seed must be"):
        make().reset(seed=seed)
