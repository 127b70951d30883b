import json
import time

import pytest

from solitaire_gym import InputError, evaluate
from tests.evaluation.test_text_agents import Homeward, games_in, text_agent
from tests.helpers import command_line, contents, maria

DEALS = [maria([["JS"], ["QS"], ["KS"]]), maria([["KH"]]), maria([["QD"], ["KD"]]), maria([["KC"]])]


class Flaky(Homeward):
    def __init__(self, turns=100):
        self.turns, self.asked = turns, 0

    def act(self, text, mask):
        if self.asked == self.turns:
            raise ConnectionError("the model is down")
        self.asked += 1
        return super().act(text, mask)


class FlakyInBatches(Flaky):
    def act_batch(self, texts, masks):
        return list(map(self.act, texts, masks))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "games.jsonl"


@pytest.fixture
def unfinished(path):
    with pytest.raises(InputError):
        evaluate("maria", Flaky(5), DEALS, records=path)
    return path


def figures(summary):
    return [each | {"mean_seconds": 0} for each in summary["agents"].values()]


@pytest.mark.parametrize(("kind", "turns_left"), [(Flaky, 3), (FlakyInBatches, 5)])
def test_no_finished_game_is_lost_or_played_again(kind, turns_left, path, tmp_path_factory):
    whole = tmp_path_factory.mktemp("whole") / "games.jsonl"
    wanted = evaluate("maria", ["random", kind()], DEALS, records=whole)
    with pytest.raises(InputError, match=r"the model is down.*--resume") as failure:
        evaluate("maria", ["random", kind(5)], DEALS, records=path)
    assert isinstance(failure.value.__cause__, ConnectionError) and len(games_in(path)) == 6
    for turns in (turns_left, 0):
        summary = evaluate("maria", ["random", kind(turns)], DEALS, records=path, resume=True)
        assert figures(summary) == figures(wanted) and games_in(path) == games_in(whole)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(("cut", "turns"), [(1, 3), (2, 4), (40, 4)])
def test_only_a_record_that_a_kill_cut_off_is_played_again(cut, turns, unfinished):
    unfinished.write_bytes(unfinished.read_bytes()[:-cut])
    with pytest.raises(InputError, match="failed on position 4"):
        evaluate("maria", Flaky(turns - 1), DEALS, records=unfinished, resume=True)
    assert len(games_in(unfinished)) == 3


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"resume": False}, "go on with --resume"),
        ({"resume": False, "agents": "greedy"}, "already exists"),
        ({"agents": Homeward()}, "line 1: cannot resume: this game is of another agent"),
        ({"deals": DEALS[:1]}, "line 2: cannot resume: this game is of another deal"),
        ({"agents": ["random", Flaky()], "seed": 1}, "other settings"),
        ({"records": None}, "needs the records file"),
    ],
)
def test_another_evaluation_leaves_the_games_alone(change, reason, unfinished):
    before = contents(unfinished.parent)
    arguments = {"agents": Flaky(), "deals": DEALS, "records": unfinished, "resume": True}
    with pytest.raises(InputError, match=reason):
        evaluate("maria", **arguments | change)
    assert contents(unfinished.parent) == before


@pytest.mark.parametrize("text", ["my notes", "[1]\n", json.dumps(DEALS[0])])
def test_another_file_is_not_resumed(text, path):
    path.write_text(text)
    with pytest.raises(InputError, match="cannot resume"):
        evaluate("maria", Flaky(), DEALS, records=path, resume=True)
    assert path.read_text() == text


def test_force_starts_afresh(unfinished):
    evaluate("maria", agent := Flaky(), DEALS, records=unfinished, force=True)
    assert agent.asked == 7 and len(games_in(unfinished)) == 4


def test_any_agent_resumes_from_the_command_line_and_with_more_deals(path, monkeypatch, capsys):
    def run(deals):
        arguments = ["--agent", "random", "--deals", deals, "--records", path, "--resume"]
        assert command_line(monkeypatch, capsys, "evaluate", "maria", *arguments)[0] == 0
        return path.read_text().splitlines()

    [first], [_, again, _] = run("1"), run("0-2")
    assert again == first


def test_other_weights_under_the_same_name_are_not_resumed(path):
    evaluate("spider1", {"mine": "ppo"}, "endgame1-test:1", records=path, resume=True)
    with pytest.raises(InputError, match="other settings"):
        evaluate("spider1", {"mine": "greedy"}, "endgame1-test:1", records=path, resume=True)


@pytest.mark.slow
def test_workers_keep_the_games_that_end_before_an_earlier_one_fails(path):
    def act(_, text, mask):
        if "JS" not in text:
            return Homeward().act(text, mask)
        deadline = time.monotonic() + 100
        while path.read_text().count("\n") < 3 and time.monotonic() < deadline:
            time.sleep(0.02)
        raise TimeoutError

    with pytest.raises(InputError, match="failed on position 1: TimeoutError"):
        evaluate("maria", text_agent(act=act), DEALS, records=path, jobs=2)
    assert len(games_in(path)) == 3
