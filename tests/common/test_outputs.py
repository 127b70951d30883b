import json
import shutil
import sys
from functools import partial

import pytest
from PIL import Image

import solitaire_gym
from solitaire_gym import InputError
from tests.helpers import FIXTURES, command_line, contents
from tests.release.stored import SECOND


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
    shutil.copytree(SECOND / "outputs", "old")
    saved = json.loads((FIXTURES / "record.jsonl").read_text())
    saved = {key: saved[key] for key in saved.keys() - {"cards_home", "cards_hidden"}}
    (tmp_path / "saved.json").write_text(json.dumps(saved, indent=2))
    (tmp_path / "mixed").write_text((tmp_path / "evaluation.jsonl").read_text() + json.dumps(saved))
    (tmp_path / "paper.md").write_text(f"# Mine\n\n{(tmp_path / 'old/table.md').read_text()}")
    (tmp_path / "mine.csv").write_text("kind,name\n")
    Image.new("RGB", (224, 176)).save("mine.gif", duration=2500)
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
        (f"{PLAY} random --json soft --force", "already used"),
        ("solve maria --deals soft --records hard --resume", "already used"),
        ("export run run/weights.safetensors --force", "already used"),
        ("export best ~/best", "already used"),
        ("solve maria --deals 0-3 --records evaluation.jsonl --resume", "not a record written by"),
        *(
            (line, "--force")
            for line in (
                f"{PLAY} guarded:A --report guarded.py",
                f"{PLAY} random --records door/checkpoint.safetensors",
                f"{PLAY} random --records journal.jsonl",
                f"{PLAY} random --records mixed",
                *(f"{PLAY} random --json {path}" for path in ("best", "saved.json", "mixed")),
                *(f"{PLAY} random --json {path}" for path in ("sweep/sweep.json", "run/run.json")),
                *(f"{PLAY} random --json old/{name}.json" for name in ("solve", "review")),
                *(f"{PLAY} random --table {path}" for path in ("paper.md", "mine.csv")),
                "solve maria --deals 0 --json old/evaluate.json",
                "solve maria --deals 0 --records saved.json",
                "review journal.jsonl --json old/evaluate.json",
                *(f"replay journal.jsonl --gif {path}" for path in ("mine.gif", "best")),
            )
        ),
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
        lambda: solitaire_gym.solve_deals("spider1", ["deals.txt"], records="hard", resume=True),
    ):
        with pytest.raises(InputError, match="already used"):
            call()
    assert contents(work) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "released"),
    [
        (f"{PLAY} random --records", "records.jsonl"),
        (f"{PLAY} random --json", "evaluate.json"),
        (f"{PLAY} random --report", "report.html"),
        (f"{PLAY} random --agent greedy --table", "table.csv"),
        (f"{PLAY} random --agent greedy --table", "table.md"),
        ("solve spider1 --deals 0 --max-nodes 10 --json", "solve.json"),
        ("review journal.jsonl --json", "review.json"),
        ("replay old/records.jsonl --scale 0.3 --gif", "game.gif"),
    ],
)
def test_an_output_replaces_its_own_kind_and_others_by_force(
    work, monkeypatch, capsys, line, released
):
    def status(*more):
        return command_line(monkeypatch, capsys, *line.split(), path, *more)[0]

    path = work / "old" / released
    before = path.read_bytes()
    assert (status(), status()) == (0, 0) and path.read_bytes() != before
    path.write_text("mine")
    assert (status(), path.read_text(), status("--force")) == (2, "mine", 0)
    assert path.read_bytes() != b"mine"


def test_solve_starts_afresh_only_by_force(work):
    solve = partial(solitaire_gym.solve_deals, "spider1", 5, records="journal.jsonl", max_nodes=10)
    with pytest.raises(InputError, match=r"--resume.*--force"):
        solve()
    solve(force=True)
    assert json.loads((work / "journal.jsonl").read_text())["deal"] == 5
