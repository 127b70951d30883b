"""The manual's examples work: its Python runs, its configs load, and its commands are accepted."""

import re
import shlex
from pathlib import Path

import pytest
import typer.main

from solitaire_gym.cli import app
from solitaire_gym.training.config.loading import load_config
from tests.helpers import ROOT, command_line

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WALKTHROUGHS = [ROOT / "README.md", ROOT / "docs" / "tutorial.md"]
SHORT_RUN = ["--set", "steps=1024", "--set", "ppo.envs=32", "--set", "validation.deals=0-1"]


def blocks(page):
    """The language and the text of each block of code."""
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands(script):
    """The arguments of each `solitaire-gym` line."""
    lines = script.replace("\\\n", " ").splitlines()
    return [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("solitaire-gym ")
    ]


def shortened(arguments):
    """The same command with little training, and one deal of each named set."""
    arguments = [re.sub(r"^(test|validation):\d+$", r"\1:1", word) for word in arguments]
    if "--gif" in arguments:  # The third agent wins, and so needs far fewer frames.
        arguments[arguments.index("--game") + 1] = "3"
    return arguments + SHORT_RUN if arguments[0] == "train" else arguments


def each_page(language):
    pages = [page for page in PAGES if language in dict(blocks(page))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@each_page("python")
def test_a_page_runs_from_top_to_bottom(page, monkeypatch, capsys):
    """Only a walkthrough makes every file that its commands need, so only those commands run."""
    names = {}
    for language, text in blocks(page):
        if language == "python":
            exec(text, names)
        elif language == "yaml":
            Path("first.yaml").write_text(text)
        elif language == "sh" and page in WALKTHROUGHS:
            for arguments in commands(text):
                if arguments[0] != "play":  # It serves until it is stopped.
                    status, _, errors = command_line(monkeypatch, capsys, *shortened(arguments))
                    assert status == 0, errors


@each_page("sh")
def test_the_command_line_takes_each_command_shown(page):
    known = typer.main.get_command(app).commands
    for language, text in blocks(page):
        for name, *arguments in commands(text) if language == "sh" else ():
            assert known[name].make_context(name, arguments).args == []


@each_page("yaml")
def test_each_config_shown_loads(page):
    for language, text in blocks(page):
        if language == "yaml":
            Path("shown.yaml").write_text(text)
            assert f"variant: {load_config('shown.yaml').variant}" in text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file(page):
    links = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
