"""A win rate is over exactly the games that were asked for, or there is none."""

import json
import sys

import pytest

from solitaire_gym import Game, InputError, evaluate
from solitaire_gym.evaluation.reports.page import report_html
from tests.helpers import command_line

KINDS = [StopIteration, SystemExit, GeneratorExit, EOFError, OSError, AttributeError, InputError]


class Failing:
    """Raises in one of its methods, in its third game."""

    def __init__(self, kind, method):
        self.kind, self.method, self.games = kind, method, 0
        self.sees_all = method == "study"

    def fail_in(self, method):
        if method == self.method and self.games == 3:
            raise self.kind

    def reset(self, seed):
        self.games += 1
        self.fail_in("reset")

    def study(self, game):
        self.fail_in("study")

    def act(self, observation, mask):
        self.fail_in("act")
        return mask.argmax()


class Masked:
    """Takes a masked action twice in each game."""

    def reset(self, seed):
        self.left = 2

    def act(self, observation, mask):
        self.left -= 1
        return mask.argmin() if self.left >= 0 else mask.argmax()


def exits():
    sys.exit(0)


@pytest.mark.parametrize("method", ["reset", "study", "act"])
@pytest.mark.parametrize("kind", KINDS)
def test_an_exception_names_the_agent_and_the_deal(tmp_path, kind, method):
    with pytest.raises(InputError, match="the agent mine failed on deal 12: ") as caught:
        evaluate("maria", {"mine": Failing(kind, method)}, "10-19", records=tmp_path / "games")
    assert type(caught.value.__cause__) is kind and not list(tmp_path.iterdir())


def test_a_position_is_named_by_its_place_and_the_error_by_its_line():
    with pytest.raises(InputError, match=r"position 3: KeyError \(test_failing_agents.py, line"):
        evaluate(
            "maria", Failing(KeyError, "act"), [Game.deal("maria", n).to_dict() for n in range(4)]
        )


def test_an_agent_that_fails_before_its_first_game_is_named(monkeypatch, capsys):
    class Blind(Masked):
        observation = property(lambda _: next(iter([])))

    with pytest.raises(InputError, match="Blind failed to load: StopIteration"):
        evaluate("maria", Blind(), 0)
    line = f"evaluate maria --deals 0 --agent {__name__}:exits"
    status, output, error = command_line(monkeypatch, capsys, *line.split())
    assert (status, output) == (2, "") and f"{__name__}:exits" in error


@pytest.mark.parametrize("action", [None, 1.0, -1, 10**6, "deal"])
def test_what_is_no_action_stops_the_evaluation(action):
    agent = type("Odd", (), {"act": lambda *_: action})()
    with pytest.raises(InputError, match="Odd failed on deal 5: an action is a whole number"):
        evaluate("maria", agent, 5)


@pytest.mark.slow
def test_an_exit_in_a_worker_is_named_too():
    agent = type("Leaver", (), {"act": lambda *_: sys.exit(0)})()
    with pytest.raises(InputError, match="Leaver failed on deal 4: SystemExit: 0"):
        evaluate("maria", agent, 4, jobs=2)


def test_illegal_actions_are_counted_everywhere(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    name = f"{__name__}:Masked"
    line = f"evaluate maria --deals 0-6 --agent {name} --agent random --records r --json s"
    _, output, _ = command_line(monkeypatch, capsys, *line.split())
    summary = json.loads((tmp_path / "s").read_text())
    assert [agent["illegal_actions"] for agent in summary["agents"].values()] == [14, 0]
    records = map(json.loads, (tmp_path / "r").read_text().splitlines())
    assert [record["illegal_actions"] for record in records] == [2] * 7 + [0] * 7
    row = next(row for row in output.split("Illegal actions")[1].splitlines() if name in row)
    assert row.split()[4] == "14" and ">14</td>" in report_html(summary, "")
