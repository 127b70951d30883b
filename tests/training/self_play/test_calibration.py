from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from solitaire_gym import Game, InputError, load_agent
from solitaire_gym.agents.planner.chance import Fit, fit_of
from solitaire_gym.agents.weights import Weights
from solitaire_gym.training.runs import loop
from solitaire_gym.training.self_play.calibration import Outlooks, fitted, outlooks
from tests.agents.helpers import records_of
from tests.training.helpers import SELF_PLAY, train

pytestmark = pytest.mark.slow

SHIPPED = Weights.find("shipped:self-play-forty-thieves")


def made_up(truth, games):
    random = np.random.default_rng(0)
    log_odds, unseen = random.normal(0, 2, games), random.random(games)
    won = random.random(games) < expit(truth.corrected(log_odds, unseen))
    return Outlooks(log_odds, unseen, won, np.zeros(games), np.arange(games))


def test_many_games_give_the_true_fit_and_few_stay_near_the_usual_one():
    truth, usual = Fit(0.5, -2.0, 1.0), Fit(1.0, 0.0, 0.0)
    assert fitted(made_up(truth, 20_000), usual) == pytest.approx(truth, abs=0.1)
    assert fitted(made_up(truth, 2), usual) == pytest.approx(usual, abs=0.9)
    assert fitted(made_up(truth, 0), usual) == usual


def test_a_fit_follows_a_value_that_pays_for_progress_in_lost_games():
    seen, random = made_up(Fit(), 20_000), np.random.default_rng(1)
    progress = 0.1
    true_chance = np.maximum(expit(seen.log_odds) - progress, 0) / (1 - progress)
    seen = seen._replace(won=random.random(len(true_chance)) < true_chance)
    said = expit(fitted(seen, Fit()).corrected(seen.log_odds, seen.unseen))
    assert np.abs(said - true_chance).mean() < 0.017


def test_a_fit_is_not_misled_by_luck_that_it_is_told_of():
    truth = Fit(1.0, 0.0, 0.0)
    seen = made_up(truth._replace(offset=1.0), 2000)
    luck = seen.won - expit(seen.log_odds)
    assert fitted(seen, truth).offset > 0.7
    assert fitted(seen._replace(luck=luck), truth) == pytest.approx(truth, abs=0.01)


def test_a_poor_estimate_of_the_luck_in_sure_positions_does_not_flatten_the_fit():
    truth = Fit(1.0, 0.0, 0.0)
    seen = made_up(truth, 2000)
    is_sure = seen.games % 2 == 0
    log_odds = np.where(is_sure, 12, seen.log_odds)
    seen = seen._replace(log_odds=log_odds, won=seen.won | is_sure, luck=0.02 * is_sure)
    assert fitted(seen, truth).slope == pytest.approx(1, abs=0.15)


def test_luck_explains_most_of_a_result_and_is_zero_on_average(tmp_path):
    records = records_of(tmp_path, "spider4", "planner", "0-23", planner_nodes=20)
    seen = outlooks(load_agent("planner", "spider4"), records, share=0.02)
    firsts = np.unique(seen.games, return_index=True)[1]
    surprise, luck = (seen.won - expit(seen.log_odds))[firsts], seen.luck[firsts]
    assert (surprise - luck).var() < surprise.var() / 2
    assert abs(luck.mean()) < 3 * luck.std() / np.sqrt(len(luck))


def test_a_run_ends_with_a_fit_of_its_own_which_its_agent_uses(tmp_path, monkeypatch):
    """An untrained network gives even odds, and loses every game."""
    monkeypatch.setattr(loop, "_FITTING_SHARE", 1e9)
    overrides = {"variant": "forty-thieves", "steps": 1, "validation.deals": "validation:12"}
    weights = Weights.load(train(tmp_path, SELF_PLAY | overrides))
    agent, board = load_agent(tmp_path, "forty-thieves"), Game.deal("forty-thieves", 0).observe()
    assert weights.figures["chance_games"] >= 8
    assert agent.win_chance(board) == fit_of(weights).chance(*agent.outlook(board))
    assert agent.win_chance(board) < 0.15 < fit_of(SHIPPED).chance(*agent.outlook(board))


def test_weights_without_a_fit_take_the_shipped_one_and_a_damaged_fit_is_refused():
    assert fit_of(replace(SHIPPED, figures={})) == fit_of(SHIPPED) != Fit()
    with pytest.raises(InputError, match="chance of a win"):
        fit_of(replace(SHIPPED, figures=SHIPPED.figures | {"chance_offset": "high"}))
    with pytest.raises(InputError, match="chance of a win"):
        fit_of(replace(SHIPPED, figures={"chance_slope": 1.0}))
