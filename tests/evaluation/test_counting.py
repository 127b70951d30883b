"""A deal or a run counts once, and a run that has met test deals is marked."""

import json
import shutil

import pytest
from rich.console import Console
from sb3_contrib import MaskablePPO

from solitaire_gym import Game, ModelAgent, evaluate, export, load_agent, solve_deals
from solitaire_gym.envs.engine.variants import VARIANTS
from solitaire_gym.envs.formats.deal_identity import among
from solitaire_gym.envs.formats.deal_sets import read_deals
from solitaire_gym.envs.formats.named_sets import named_deals
from solitaire_gym.evaluation.reports.tables import evaluation_tables
from tests.helpers import FIXTURES
from tests.training.helpers import train


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_position_is_the_deal_that_it_was_dealt_as(variant):
    deals = read_deals(variant, [Game.deal(variant.name, deal).to_dict() for deal in (1, 2)])
    assert among(variant, deals, [2, 3]) == [False, True]


def test_the_records_of_two_agents_are_as_many_deals_as_those_of_one(tmp_path):
    first = evaluate("spider1", ["random", "greedy"], "0-3", records=tmp_path / "games")
    with pytest.warns(UserWarning, match="these 9 deals are 4"):
        again = evaluate("spider1", "greedy", [tmp_path / "games", 2])
    assert again["agents"]["greedy"]["wins"] == first["agents"]["greedy"]["wins"]


def test_a_journal_with_a_deal_twice_resumes_and_counts_it_once(tmp_path):
    lines = (FIXTURES / "journal.jsonl").read_text().splitlines(keepends=True)
    (journal := tmp_path / "journal").write_text(lines[0] * 2 + lines[1])
    with pytest.warns(UserWarning, match="counts once"):
        summary = solve_deals("spider1", [0, 0, 1], records=journal, max_nodes=200_000, resume=True)
    assert summary["winnable"]["of"] == 2 and journal.read_text() == lines[0] * 2 + lines[1]


@pytest.mark.slow
def test_a_run_counts_once_under_any_name(tiny_run, tmp_path):
    export(tiny_run, tmp_path / "a.zip")
    copy, model = shutil.copytree(tiny_run, tmp_path / "copy"), MaskablePPO.load(tmp_path / "a.zip")
    runs = [
        tiny_run,
        f"{tiny_run}/.",
        copy / "weights.safetensors",
        model,
        tmp_path / "a.zip",
        FIXTURES / "run",
    ]
    with pytest.warns(UserWarning, match="is the same run as"):
        summary = evaluate("spider1", {"m": runs}, 0)
    assert summary["methods"]["m"]["runs"] == [str(tiny_run), str(FIXTURES / "run")]


@pytest.mark.slow
def test_test_deals_mark_a_run_and_all_that_comes_from_it(tiny_run, tmp_path):
    position = Game.deal("spider1", named_deals(VARIANTS[0], "test")[-1]).to_dict()
    (deals := tmp_path / "deals.json").write_text(json.dumps(position))
    first = train(tmp_path / "first", {"steps": 256, "deals": deals})
    more = {"steps": 256, "start_from": first, "validation.deals": "test:1"}
    second = train(tmp_path / "second", more)
    shutil.rmtree(first)
    train(second, more | {"steps": 512}, resume=True)
    export(second, tmp_path / "a.zip")
    agents = {"clean": tiny_run, "run": second, "model": MaskablePPO.load(tmp_path / "a.zip")}
    agents |= {"zip": tmp_path / "a.zip", "sampled": ModelAgent(agents["model"], sampled=True)}
    agents |= {f"loaded {name}": load_agent(agents[name], "spider1") for name in ("run", "zip")}
    assert evaluate("spider1", agents, "test:1")["protocol"]["departures"][1:] == [
        f"{name} was {use} on test deals"
        for name in list(agents)[1:]
        for use in ("trained", "validated")
    ]


@pytest.mark.parametrize("length", [10, 25, 45, 70])
def test_no_name_is_broken_at_80_columns_and_the_conclusion_comes_last(length):
    names = [f"runs/{letter * length}" for letter in "xy"]
    summary = evaluate("maria", dict(zip(names, ["greedy", "random"], strict=True)), 0)
    console = Console(width=80)
    with console.capture() as shown:
        console.print(evaluation_tables(summary))
    words = shown.get().split()
    assert {word.strip(",.") for word in words if "xx" in word or "yy" in word} == set(names)
    assert "\N{HORIZONTAL ELLIPSIS}" not in shown.get()
    assert " ".join(words).endswith(f"cannot tell it from {names[1]}.")
