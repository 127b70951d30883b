import shutil
import sys
from functools import partial
from importlib.resources import files

import pytest

import solitaire_gym
from solitaire_gym import InputError
from solitaire_gym.common.overwriting import check_outputs
from tests.helpers import FIXTURES, command_line, contents


@pytest.fixture
def work(tmp_path, monkeypatch):
    """A working folder, which is also the home folder, with something of every kind in it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for name in ("run", "sweep"):
        shutil.copytree(FIXTURES / name, name)
    for name in ("journal.jsonl", "evaluation.jsonl", "run/weights.safetensors"):
        shutil.copy(FIXTURES / name, ".")
    (tmp_path / "weights.safetensors").rename("best")
    (tmp_path / "deals.txt").write_text("0\n")
    (tmp_path / "guarded.py").write_text("class A:\n  def act(self, o, mask): return mask.argmax()")
    (tmp_path / "soft").symlink_to("deals.txt")
    (tmp_path / "hard").hardlink_to("deals.txt")
    (tmp_path / "door").symlink_to("run")
    (tmp_path / "log").hardlink_to("run/progress.csv")
    yield tmp_path
    sys.modules.pop("guarded", None)


PLAY = "evaluate spider1 --deals deals.txt --agent"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        *(
            (f"{PLAY} random --json {path}", "already used")
            for path in ("./deals.txt", "~/deals.txt", "run/../deals.txt", "soft", "hard")
        ),
        (f"{PLAY} random --json new --report door/../new", "already used"),
        (f"{PLAY} run --json run/weights.safetensors", "already used"),
        (f"{PLAY} run --report log", "already used"),
        (f"{PLAY} guarded:A --report guarded.py", "already used"),
        (f"{PLAY} random --records door/checkpoint.safetensors", "belongs to the training"),
        (f"{PLAY} random --json run/result.json", "belongs to the training"),
        (f"{PLAY} random --json sweep/plan.json", "belongs to the training"),
        (f"{PLAY} random --json best", "trained weights"),
        (f"{PLAY} random --records journal.jsonl", "solver's journal"),
        (f"{PLAY} random --json evaluation.jsonl", "records of an evaluation"),
        ("solve maria --deals 0-3 --records evaluation.jsonl --resume", "records of an evaluation"),
        ("solve maria --deals 0 --json journal.jsonl", "solver's journal"),
        ("solve maria --deals soft --records hard --resume", "already used"),
        ("replay journal.jsonl --gif run/curve.png", "belongs to the training"),
        ("export run run/weights.safetensors", "already used"),
        ("export best ~/best", "already used"),
        ("export best journal.jsonl", "solver's journal"),
    ],
)
def test_no_command_replaces_earlier_work(work, monkeypatch, capsys, line, message):
    before = contents(work)
    status, _, error = command_line(monkeypatch, capsys, *line.split())
    assert status == 2 and message in error and contents(work) == before


def test_nor_does_a_function(work):
    before, play = contents(work), partial(solitaire_gym.evaluate, "spider1")
    for call in (
        lambda: play({"mine": work / "best"}, 0, records="best"),
        lambda: play("random", [7, work / "soft"], records="deals.txt"),
        lambda: play("guarded:A", 0, records="guarded.py"),
        lambda: solitaire_gym.solve_deals("spider1", ["deals.txt"], records="hard", resume=True),
    ):
        with pytest.raises(InputError, match="already used"):
            call()
    assert contents(work) == before


def test_the_packages_own_files_are_inputs():
    with pytest.raises(InputError, match=r"already used|cannot write"):
        check_outputs([files("solitaire_gym.seeds") / "test.txt"])


def test_results_replace_their_own_kind_and_may_lie_in_a_run_folder(work, monkeypatch, capsys):
    line = f"{PLAY} run --records evaluation.jsonl --json run/summary.json --report config.yaml"
    assert [command_line(monkeypatch, capsys, *line.split())[0] for _ in range(2)] == [0, 0]
    assert len((work / "evaluation.jsonl").read_text().splitlines()) == 1
