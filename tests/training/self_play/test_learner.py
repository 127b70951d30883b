import numpy as np
import pytest

from solitaire_gym import InputError
from solitaire_gym.agents.planner.family import FEATURE_TABLES
from solitaire_gym.agents.planner.storing import network_from
from solitaire_gym.agents.weights import Weights
from solitaire_gym.training.self_play.backprop import factors_of_rows
from tests.release.stored import SECOND
from tests.training.helpers import SELF_PLAY, checkpoint_of, log_of, same_tensors, train

pytestmark = pytest.mark.slow


@pytest.mark.long
def test_a_short_run_from_nothing_learns_to_win(tmp_path):
    settings = {"nodes": 50, "final_nodes": 50, "games": 8, "learning_rate": 3e-4}
    settings |= {"final_learning_rate": 1e-4, "averaging": 0.5, "final_averaging": 0.2}
    overrides = SELF_PLAY | {"self_play": settings, "validation.every": 10**9}
    overrides |= {"validation.deals": "validation:60"}
    untrained, trained = (
        Weights.load(train(tmp_path / str(steps), overrides | {"steps": steps})).figures
        for steps in (1, 200_000)
    )
    assert trained["validation_wins"] >= untrained["validation_wins"] + 12


@pytest.mark.parametrize("variant", ["spider2", "maria"])
def test_the_threads_do_not_change_the_result(variant, tmp_path):
    overrides = SELF_PLAY | {"variant": variant, "steps": 1000}
    one, three = (train(tmp_path / str(n), overrides | {"threads": n}) for n in (1, 3))
    assert same_tensors(checkpoint_of(one), checkpoint_of(three))


def test_a_run_resumes_with_its_optimiser_and_its_count_of_games(tmp_path):
    train(tmp_path, SELF_PLAY | {"steps": 1000})
    before, rows = checkpoint_of(tmp_path).tensors, len(log_of(tmp_path))
    train(tmp_path, SELF_PLAY | {"steps": 2000}, resume=True)
    after = checkpoint_of(tmp_path).tensors
    games = [float(row["games"]) for row in log_of(tmp_path)]
    assert len(games) > rows and games == sorted(set(games))
    [updates] = (name for name in before if name.endswith("updates"))
    assert 0 < before[updates] < after[updates]
    assert (
        np.corrcoef(*(each["network/table/join"].ravel() for each in (before, after)))[0, 1] > 0.9
    )


def test_a_run_starts_from_the_shipped_network_but_not_from_one_of_another_kind(tmp_path):
    overrides = SELF_PLAY | {"start_from": "shipped:self-play-spider4", "steps": 500}
    overrides |= {"self_play.learning_rate": 1e-9, "self_play.final_learning_rate": 1e-9}
    start, end = Weights.find(overrides["start_from"]), Weights.load(train(tmp_path, overrides))
    assert np.array_equal(*(network_from(each)["rows"][0, 2:] for each in (start, end)))
    with pytest.raises(InputError, match=r"cannot start|not fit"):
        train(tmp_path / "no", overrides | {"start_from": SECOND / "planner-spider2.safetensors"})


@pytest.mark.parametrize("tables", FEATURE_TABLES.values())
def test_two_rows_share_a_factor_just_where_they_share_a_coordinate(tables):
    factors, taken = factors_of_rows(tables.values()), set()
    for first, *sizes in tables.values():
        own = factors[first : first + np.prod(sizes)]
        assert len(np.unique(own, axis=0)) == len(own)
        numbers = set(own.ravel().tolist()) - {0}
        assert len(numbers) == 1 + sum(sizes) and not numbers & taken
        taken |= numbers
