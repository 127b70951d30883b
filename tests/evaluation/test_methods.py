"""Several runs as one method, the protocol, and the reports that state both."""

import csv
import io
import tomllib
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML
from scipy.special import ndtr

from solitaire_gym import InputError, evaluate
from solitaire_gym.common.versions import VERSION
from solitaire_gym.envs.engine.variants import VARIANTS
from solitaire_gym.envs.formats.deal_sets import read_deals
from solitaire_gym.evaluation.protocol import protocol_of
from solitaire_gym.evaluation.reports.files import as_csv, as_markdown, writer_for
from solitaire_gym.evaluation.reports.page import report_html
from solitaire_gym.evaluation.reports.words import conclusion
from solitaire_gym.evaluation.statistics import method_difference, method_rate, rate
from tests.helpers import ROOT

NAME = "=cmd|x [a](b) <b>*c*"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runs", "deals", "skill", "run_spread", "deal_spread"),
    [
        (2, 300, 0.0, 0.1, 1.0),
        (3, 500, -1.0, 0.3, 1.0),
        (5, 200, 0.5, 0.0, 2.0),
        (10, 200, 0.0, 0.1, 1.0),
        (3, 200, 2.5, 0.1, 0.7),
    ],
)
def test_the_intervals_cover_the_truth(runs, deals, skill, run_spread, deal_spread):
    """A run wins if its skill, the deal's ease and luck, all normal, add up to more than 0."""
    random, trials, covered = np.random.default_rng(0), 400, np.zeros(2)
    truth, other = ndtr(
        np.array([skill, skill - 0.2]) / np.hypot(1, np.hypot(run_spread, deal_spread))
    )
    for _ in range(trials):
        ease = random.normal(0, deal_spread, deals)
        first, second = (
            random.normal(random.normal(level, run_spread, (runs, 1)) + ease) > 0
            for level in (skill, skill - 0.2)
        )
        mean, lead = method_rate(first), method_difference(first, second)
        covered += (
            mean["low"] <= truth <= mean["high"],
            lead["low"] <= truth - other <= lead["high"],
        )
    assert (covered / trials >= 0.925).all()
    assert runs < 5 or (covered / trials <= 0.99).all(), "nor are they needlessly wide"


def test_runs_that_agree_are_worth_one_run():
    won = np.arange(400) < 100
    for runs in (1, 4):
        mean = method_rate(np.tile(won, (runs, 1)))
        assert (mean["low"], mean["high"]) == pytest.approx(
            (rate(100, 400)["low"], rate(100, 400)["high"]), abs=1e-3
        )
    nothing = np.zeros((3, 50), bool)
    assert method_rate(nothing)["high"] > 0.05 and method_difference(nothing, nothing)["high"] > 0


@pytest.mark.parametrize(
    ("deals", "departure"),
    [
        ("test:1000", None),
        ("test", None),
        ("test:999", "fewer than 1,000"),
        ("validation", "not the first"),
        ("test:1000, test:1", "not the first"),
        ("test, 5", "not the first"),
    ],
)
def test_the_protocol_marks_other_deals(deals, departure):
    protocol = protocol_of(VARIANTS[0], read_deals(VARIANTS[0], deals), [], {})
    assert protocol["followed"] == (departure is None)
    assert [departure in each for each in protocol["departures"]] == [True] * bool(departure)
    assert (protocol["version"], protocol["step_limit"]) == (1, 1000)


@pytest.fixture(scope="module")
def summary():
    agents = {NAME: ["greedy", "ppo"], "random": "random", "solver": "solver"}
    return evaluate("spider1", agents, "test:12", max_nodes=200_000)


@pytest.mark.slow
def test_a_method_has_the_mean_of_its_runs(summary):
    method, agents = summary["methods"][NAME], summary["agents"]
    assert method["runs"] == ["greedy", "ppo"]
    assert method["rate"] == pytest.approx(
        np.mean([agents[run]["wins"]["rate"] for run in method["runs"]])
    )
    assert summary["method_pairs"][0]["difference"] == pytest.approx(-method["rate"])
    assert summary["protocol"]["departures"][1] == "solver sees the hidden cards"


@pytest.mark.slow
def test_names_stay_text_in_every_table_and_each_states_the_protocol(summary):
    rows = list(csv.DictReader(io.StringIO(as_csv(summary))))
    assert [row["name"] for row in rows if row["kind"] == "method"] == [f"'{NAME}"]
    assert {row["follows_protocol"] for row in rows} == {"False"}
    assert float(rows[0]["value"]) == summary["agents"]["greedy"]["wins"]["rate"]
    shown = MarkdownIt("commonmark").enable("table").render(as_markdown(summary))
    for page in (shown, report_html(summary, "")):
        assert "<td>=cmd|x [a](b) &lt;b&gt;*c*</td>" in page and "<b>" not in page
        assert page.index(" wins ") < page.index("<table") and "Departs from the standard" in page


@pytest.mark.parametrize(
    ("wins", "low", "high", "words"),
    [
        (50, -0.15, -0.05, "It is better than b, by 10.0 points (95% interval: +5.0 to +15.0)."),
        (50, -0.25, 0.05, "These deals cannot tell it from b."),
        (60, -0.1, 0.1, "of maria. It ties with b. These deals cannot tell it from b."),
    ],
)
def test_the_conclusion_says_whether_the_deals_can_tell(wins, low, high, words):
    methods = {
        name: {"runs": [name], "sees_all": False, **rate(count, 100)}
        for name, count in (("a", 60), ("b", wins))
    }
    pair = {"first": "b", "second": "a", "difference": wins / 100 - 0.6, "low": low, "high": high}
    said = conclusion(
        {"variant": "maria", "deals": 100, "methods": methods, "method_pairs": [pair]}
    )
    assert said.startswith("a wins 60.0% (") and said.endswith(words)


def test_wrong_methods_and_tables_are_refused():
    for agents, message in [({"m": []}, "no runs"), ({"m": ["random"], "n": ["random"]}, "twice")]:
        with pytest.raises(InputError, match=message):
            evaluate("maria", agents, 0)
    with pytest.raises(InputError, match=r"must end in \.csv or \.md"):
        writer_for(Path("table.xlsx"))


def test_the_citation_is_of_this_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert YAML().load(ROOT / "CITATION.cff")["version"] == project["version"] == VERSION
