import json
from functools import partial
from itertools import product

import numpy as np
import pytest

import solitaire_gym
from solitaire_gym import Game, InputError, demonstrations, evaluate, solve_deals
from solitaire_gym.envs.formats.records import read_records
from solitaire_gym.evaluation.reports.page import report_html
from solitaire_gym.evaluation.reports.words import percent, points
from solitaire_gym.evaluation.statistics import method_difference, paired_difference, rate
from tests.helpers import almost_won

NODES = 400_000


def untimed(path):
    return [json.loads(line) | {"seconds": 0} for line in path.read_text().splitlines()]


def test_intervals_match_known_values():
    assert (rate(8, 10)["low"], rate(8, 10)["high"]) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    first, second = np.arange(100) < 60, (np.arange(100) >= 20) & (np.arange(100) < 65)
    pair = paired_difference(first, second)
    assert (pair["only_first"], pair["only_second"], pair["difference"]) == (20, 5, 0.15)
    assert pair["p_value"] == pytest.approx(0.0041, abs=1e-4)
    draw = partial(np.random.default_rng(0).beta, size=400_000)
    low = np.quantile(draw(25, 76) * (2 * draw(20, 6) - 1), 0.025)
    high = np.quantile(draw(26, 75) * (2 * draw(21, 5) - 1), 0.975)
    assert (pair["low"], pair["high"]) == pytest.approx((low, high), abs=1e-3)


@pytest.mark.parametrize("deals", [1, 6, 14, 10_000])
def test_the_interval_and_the_p_value_agree(deals):
    place = np.arange(deals)
    for ahead, behind in product(range(15), range(5)):
        first, second = place < ahead, (ahead <= place) & (place < ahead + behind)
        pair = paired_difference(first, second)
        assert -1 <= pair["low"] <= pair["difference"] <= pair["high"] <= 1
        assert (pair["low"] > 0 or pair["high"] < 0) == (pair["p_value"] < 0.05)
        for runs in (1, 3):
            lead = method_difference(np.tile(first, (runs, 1)), second[None])
            assert (lead["low"] > 0) == (pair["low"] > 0)


def test_a_share_reads_as_all_or_none_only_when_it_is():
    assert percent(rate(9995, 10_000)) == "99.95% (99.9% to 99.98%)"
    assert percent(rate(9999, 10_000)).startswith("99.99% ")
    assert percent(rate(0, 10_000)) == "0.0% (0.0% to 0.04%)"
    assert percent(rate(999_999, 10**6)).startswith("99.9999% ")
    assert percent(rate(10, 10)) == "100.0% (72.2% to 100.0%)"
    assert points({"difference": 0, "low": -1e-4, "high": 0.02}) == "0.0 (-0.01 to +2.0)"


def test_the_summary_follows_from_records_that_replay(tmp_path):
    path = tmp_path / "games.jsonl"
    summary = evaluate("spider1", ["greedy", "solver"], "0-7", records=path, max_nodes=NODES)
    records = list(read_records(path))
    assert [(r["agent"], r["deal"]) for r in records] == [
        (a, d) for a in summary["agents"] for d in range(8)
    ]
    greedy, solver = summary["agents"].values()
    wins = sum(record["won"] for record in records[:8])
    assert 0 < wins == greedy["wins"]["count"] == greedy["of_solver_wins"]["count"] < 8
    assert sum(greedy["losses"]["end"].values()) == 8 - wins
    assert solver["mean_score"] == 1300 - solver["mean_moves"]
    assert (greedy["sees_all"], solver["sees_all"], records[8]["verdict"]) == (
        False,
        True,
        "winnable",
    )
    assert summary["pairs"][0]["difference"] == 1 - wins / 8


@pytest.mark.slow
def test_records_depend_on_neither_jobs_nor_order(tmp_path):
    one, two, back = (tmp_path / name for name in "abc")
    evaluate("maria", ["random", "ppo"], [0, 1, 2], records=one)
    evaluate("maria", ["random", "ppo"], [0, 1, 2], records=two, jobs=2)
    evaluate("maria", ["ppo", "random"], [2, 1, 0], records=back)
    assert untimed(one) == untimed(two) == untimed(back)[::-1]


def test_a_fair_agent_gets_only_observations_and_masks():
    class Spy:
        def __init__(self):
            self.given = []

        def reset(self, seed):
            self.given.append(seed)

        def study(self, game):
            self.given.append(game)

        def act(self, *arguments):
            self.given += arguments
            return 0  # Never legal.

    spy = Spy()
    result = evaluate("spider4", {"spy": spy}, 7)["agents"]["spy"]
    assert (result["losses"]["end"], result["mean_moves"]) == ({"step_limit": 1}, 0)
    assert result["illegal_actions"] == 1000
    assert spy.given[0] != 7 and {type(each) for each in spy.given} == {int, np.ndarray}


def test_an_interrupted_evaluation_leaves_earlier_records(tmp_path):
    class Impatient:
        def act(self, observation, mask):
            raise KeyboardInterrupt

    path = tmp_path / "games.jsonl"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        evaluate("maria", ["random", Impatient()], 0, records=path, force=True)
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


def test_solving_resumes_after_a_torn_line(tmp_path):
    whole, torn = tmp_path / "whole.jsonl", tmp_path / "torn.jsonl"
    summary = solve_deals("spider1", "0-3", records=whole, max_nodes=NODES)
    torn.write_bytes(whole.read_bytes()[: whole.stat().st_size * 5 // 8])
    resumed = solve_deals("spider1", "0-3", records=torn, max_nodes=NODES, resume=True)
    assert untimed(torn) == untimed(whole) and resumed["winnable"] == summary["winnable"]
    for deals, options, message in [
        ("0-3", {"max_nodes": NODES}, "already exists"),
        ("1-4", {"max_nodes": NODES, "resume": True}, "another deal"),
        ("0-3", {"max_nodes": 5, "resume": True}, "other limits"),
    ]:
        with pytest.raises(InputError, match=message):
            solve_deals("spider1", deals, records=torn, **options)
    assert untimed(torn) == untimed(whole)


def test_records_become_arrays_for_imitation(tmp_path):
    path = tmp_path / "games.jsonl"
    solve_deals("spider2", "0-1", records=path, max_nodes=NODES)
    observations, masks, actions = demonstrations(path, observation="board")
    count = sum(len(record["moves"]) for record in read_records(path))
    assert (observations.shape, masks.shape) == ((count, 128), (count, 211)) and count > 200
    assert masks[np.arange(count), actions].all()
    with pytest.raises(InputError, match="mix"):
        demonstrations([almost_won("maria"), almost_won("streets")])


def test_a_position_that_is_already_over_counts_as_it_stands():
    game = Game.from_dict(almost_won("maria"))
    game.play("0>f")
    summary = solitaire_gym.evaluate("maria", ["random", "solver"], game.to_dict())
    assert [agent["wins"]["count"] for agent in summary["agents"].values()] == [1, 1]


def test_names_stay_text_in_the_report():
    name = "<script>alert(1)</script>"
    page = report_html(evaluate("spider1", {name: "random", "s": "solver"}, "0-1"), f"run {name}")
    assert "<script" not in page and page.count("&lt;script&gt;") == 5 and "http" not in page
    assert (
        page.index("Fair agents") < page.index("<td>&lt;script") < page.index("All-seeing agents")
    )


def test_numpy_numbers_act_as_pythons(tmp_path):
    given = {"max_nodes": np.int64(1000), "megabytes": np.uint8(200), "seconds": np.float32(64)}
    summary = solve_deals("spider1", np.arange(2), records=tmp_path / "solved", **given)
    plain = {"max_nodes": 1000, "megabytes": 200, "seconds": 64}
    assert untimed(tmp_path / "solved")[1]["limits"] == summary["settings"] == plain
    given |= {"planner_nodes": np.int8(9), "seed": np.uint8(255), "jobs": np.int64(1)}
    summary = json.loads(json.dumps(evaluate("spider1", ["planner", "solver"], 0, **given)))
    assert summary["settings"] == plain | {"planner_nodes": 9, "seed": 255}


@pytest.mark.parametrize("option", ["seconds", "max_nodes", "megabytes", "planner_nodes"])
def test_an_option_that_no_agent_uses_gets_a_warning(option):
    with pytest.warns(UserWarning, match=f"none of these agents uses {option}$"):
        assert evaluate("maria", "random", 0, **{option: 10})["settings"] == {"seed": 0}


def test_a_file_without_a_last_newline_is_not_taken_for_a_torn_record(tmp_path):
    path, options = tmp_path / "file", {"max_nodes": 1000, "resume": True}
    for deal in (0, 1):
        path.write_text(position := json.dumps(Game.deal("spider1", deal).to_dict()))
        with pytest.raises(InputError, match="not a record written by solve"):
            solve_deals("spider1", "0-1", records=path, **options)
        assert path.read_text() == position
    path.unlink()
    solve_deals("spider1", 0, records=path, **options)
    path.write_text(first := path.read_text().rstrip())
    solve_deals("spider1", "0-1", records=path, **options)
    assert path.read_text().startswith(f"{first}\n") and len(untimed(path)) == 2
