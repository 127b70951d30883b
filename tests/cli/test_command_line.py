import io
import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from PIL import Image

from solitaire_gym.cli.watching import _page_through
from tests.helpers import COMMAND, FIXTURES, command_line

pytestmark = pytest.mark.slow

RECORD = FIXTURES / "record.jsonl"


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    return partial(command_line, monkeypatch, capsys)


def test_train_then_evaluate(run, tmp_path):
    name = "[bold]mon essai"
    status, output, progress = run(
        "train", "quickstart", "--out", name, "--set", "steps=1e3", "--set", "validation.deals=0-1"
    )
    assert status == 0 and "of 2 validation deals" in output and "100%" in progress
    status, output, _ = run(
        *("evaluate", "Spider-1", "--agent", name, "--agent", "solver", "--deals", "0-1"),
        *("--max-nodes", "1e6", "--json", "s.json", "--records", "r.jsonl", "--report", "r.html"),
    )
    assert status == 0 and name in output and "solver (sees all cards)" in output
    assert "100.0% (34.2% to 100.0%)" in output
    assert json.loads((tmp_path / "s.json").read_text())["agents"]["solver"]["wins"]["count"] == 2
    assert "--max-nodes 1e6" in (tmp_path / "r.html").read_text()
    assert run("solve", "spider1", "--deals", "r.jsonl")[1].split("winnable")[1].split()[0] == "2"


def test_runs_are_grouped_as_a_method_and_written_as_tables(run, tmp_path, tiny_run):
    for seed, source in enumerate([FIXTURES / "run", tiny_run]):
        shutil.copy(source / "weights.safetensors", tmp_path / f"seed-{seed}")
    line = "evaluate spider1 --method mine=seed-* --agent greedy --deals 0-2"
    status, output, _ = run(*line.split(), "--table", "t.csv", "--table", "t.MD")
    assert status == 0 and "Departs" in output and "over runs and deals" in output
    assert '"method","mine"' in (tmp_path / "t.csv").read_text()
    assert "| mine | 2 |" in (tmp_path / "t.MD").read_text()
    for wrong, message in [("mine=none-*", "no run matches"), ("seed-0", "NAME=RUN")]:
        assert message in run("evaluate", "spider1", "--method", wrong, "--deals", "0")[2]


def test_an_agent_of_ones_own_is_found_in_the_working_folder(run, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "mine.py").write_text(
        "class First:\n  def act(self, o, mask): return mask.argmax()\n"
    )
    status, output, _ = run("evaluate", "maria", "--agent", "mine:First", "--deals", "0")
    assert status == 0 and "mine:First" in output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate spidr4 --agent random --deals 0", "did you mean 'spider4'"),
        ("evaluate maria --agent gredy --deals 0", "did you mean 'greedy'"),
        ("evaluate maria --agent nowhere:Agent --deals 0", "cannot load"),
        ("evaluate maria --agent random --deals missing.txt", "nor a file"),
        ("evaluate maria --agent random --deals test --json no/such/s.json", "cannot write"),
        ("evaluate maria --agent random --deals 0 --json a --records a", "already used"),
        (
            "evaluate spider1 --agent random --deals taken/r.jsonl --records taken/r.jsonl",
            "already used",
        ),
        ("evaluate maria --agent random --deals 0 --jobs -1", "jobs"),
        ("solve maria --deals 0 --seconds 0", "seconds"),
        ("solve maria --deals 0 --max-nodes many", "max-nodes"),
        ("solve maria --deals 0 --records taken/r.jsonl", "already exists"),
        ("solve maria --deals 0 --ray nowhere", "HOST:PORT"),
        ("train missing.yaml", "no config file"),
        ("train quickstart --set stepz=5", "did you mean 'steps'"),
        ("train quickstart --set steps=many", "valid integer"),
        ("train quickstart --set steps", "KEY=VALUE"),
        ("train quickstart --out taken", "already exists"),
        ("train quickstart --out taken/r.jsonl/run", "cannot write"),
        ("sweep quickstart --out s --vary ppo.gamma=0.5,7", "ppo.gamma"),
        ("export taken agent.zip", "no weights"),
        ("replay missing.jsonl", "cannot read"),
        ("replay taken/r.jsonl --game 2", "no record number 2"),
        ("play klondike", "unknown variant"),
    ],
)
def test_bad_input_gets_one_message_and_status_two(run, tmp_path, line, message):
    (tmp_path / "taken").mkdir()
    kept = shutil.copy(RECORD, tmp_path / "taken" / "r.jsonl")
    status, output, error = run(*line.split())
    assert (status, output) == (2, "") and message in error
    assert sorted(tmp_path.rglob("*")) == [kept.parent, kept]
    assert kept.read_bytes() == RECORD.read_bytes()


@pytest.mark.parametrize(
    ("module", "line"), [("ray", "solve maria --deals 0 --ray auto"), ("uvicorn", "play")]
)
def test_a_missing_extra_is_named(run, monkeypatch, module, line):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "solitaire_gym.play.server", raising=False)
    status, _, error = run(*line.split())
    assert status == 2 and "] extra" in error


def test_help_loads_nothing_heavy():
    code = "import sys, solitaire_gym.cli; sys.exit(bool({'numba', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_hint(run):
    assert "(solver: " in run("hint", "spider1", "--deals", "7")[1]
    assert "(planner: " in run("hint", "spider1", "--deals", "7", "--fair")[1]


def test_replay_prints_every_step_or_writes_a_gif(run, tmp_path):
    moves = json.loads(RECORD.read_text())["moves"]
    _, output, _ = run("replay", RECORD)
    assert f"move {len(moves)} of {len(moves)}: {moves[-1]}, won" in output and "\x1b" not in output
    run("replay", RECORD, "--gif", "game.gif", "--scale", "0.25")
    with Image.open(tmp_path / "game.gif") as gif:
        assert (gif.n_frames, gif.size) == (len(moves) + 1, (224, 176))


def test_replay_steps_by_keys_in_a_terminal():
    ours, theirs = pty.openpty()
    process = subprocess.Popen([*COMMAND, "replay", RECORD], stdin=theirs, stdout=theirs)
    os.close(theirs)
    try:
        for expected, key in [(b"start", b" "), (b"move 1 of", b"b"), (b"start", b"q")]:
            page = b""
            while b"quit" not in page:
                page += os.read(ours, 4096)
            assert expected in page and b"\x1b[34m##" in page
            time.sleep(0.5)  # A key pressed before the terminal turns raw is dropped.
            os.write(ours, key)
        assert process.wait(30) == 0
    finally:
        process.kill()
        os.close(ours)


@pytest.mark.parametrize("left", ["\x1b[D", "\x1bOD", "\xe0K", "\x00K"])
def test_the_left_arrow_goes_back_on_every_system(monkeypatch, capsys, left):
    monkeypatch.setattr("typer.getchar", iter([" ", left, "q"]).__next__)
    _page_through(["first", "second", "third"])
    assert re.findall("first|second|third", capsys.readouterr().out) == ["first", "second", "first"]


def test_ctrl_c_stops_a_long_solve_and_keeps_its_records(tmp_path):
    records = tmp_path / "solved.jsonl"
    deals = "pysol:1,pysol:14934"
    arguments = ["solve", "spider4", "--deals", deals, "--seconds", "600", "--jobs", "2"]
    process = subprocess.Popen([*COMMAND, *arguments, "--records", records], stderr=subprocess.PIPE)
    try:
        while not (records.exists() and records.read_text().endswith("\n")):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=60)[1] and process.returncode != 0
    finally:
        process.kill()
    assert json.loads(records.read_text())["deal"] == "pysol:1"


def test_control_characters_and_latin_1_names_stay_text(run, tmp_path):
    name = os.fsdecode(b"\x1b[31mcaf\xe9")
    shutil.copytree(FIXTURES / "run", name)
    line = ["evaluate", "spider1", "--deals", "0", "--agent", name]
    status, output, progress = run(*line, "--report", f"{name}.html", "--json", f"{name}.json")
    page, error = (tmp_path / f"{name}.html").read_text(), run(*line, "--agent", name)[2]
    assert status == 0
    for text in (output, progress, page, error):
        assert "\x1b" not in text and r"\x1b[31mcaf\udce9" in text


def test_a_repeated_or_unused_option_gets_a_warning(run):
    line = "evaluate maria --agent random --deals 0 --deals=1 --seconds 3"
    status, _, error = run(*line.split())
    assert status == 0 and "warning: --deals is given 2 times" in error
    assert "warning: none of these agents uses seconds" in error


def test_a_name_that_the_outputs_encoding_lacks_is_escaped(run, monkeypatch):
    shutil.copytree(FIXTURES / "run", "\N{BLACK SPADE SUIT}")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
        status, *_ = run("evaluate", "spider1", "--deals", "0", "--agent", "\N{BLACK SPADE SUIT}")
    assert status == 0 and rb"\u2660" in stream.buffer.getvalue()
