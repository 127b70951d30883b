import json
import re
from itertools import pairwise

import pytest

from solitaire_gym import evaluate
from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.envs.formats.records import replay
from solitaire_gym.evaluation.review import ReviewJob, chances_along
from tests.helpers import FIXTURES, almost_won, command_line, maria, run_of

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("waste", "moves", "finding", "last"),
    [
        ("2A", "deal deal", "proved", 0),
        ("2A", "w>f deal deal", "proved", 1),
        ("2A", "w>f w>f deal deal", "proved", 3),
        ("2A", "w>f w>f deal w>f", "winnable to the end", 4),
        ("A2", "deal", "lost from the start", None),
    ],
)
def test_the_deal_that_buries_a_card_for_good_is_found(waste, moves, finding, last):
    """Spades do not build on spades, so a card that the waste covers never comes free."""
    position = maria([[card] for card in run_of("56789TJQK")], run_of(waste), run_of("34"))
    found = ReviewJob(Limits(max_nodes=20_000))(position | {"moves": moves.split()})
    assert (found["finding"], found["last_winnable"]) == (finding, last)
    assert finding != "proved" or found["spoiled_by"]["number"] == last + 1


def test_a_move_is_only_suspected_without_a_proof_and_falls_are_the_largest():
    record = json.loads((FIXTURES / "evaluation.jsonl").read_text().splitlines()[0])
    record = record | {"moves": ["deal"] * 12, "won": False}
    job, chances = ReviewJob(Limits()), chances_along(list(replay(record)))
    stock = len(record["stock"])
    object.__setattr__(
        job,
        "_verdict",
        lambda game: "winnable" if len(game.to_dict()["stock"]) > stock - 5 else "unknown",
    )
    found = job(record)
    assert (found["finding"], found["last_winnable"], found["spoiled_by"]["number"]) == (
        "suspected",
        4,
        5,
    )
    falls = sorted((a - b for a, b in pairwise(chances)), reverse=True)
    assert (
        [fall["from"] - fall["to"] for fall in found["falls"]] == falls[: len(found["falls"])] != []
    )


def test_the_command_tells_a_cards_luck_from_a_moves_cost(tmp_path, monkeypatch, capsys):
    evaluate("spider4", "planner", "0-9", records=(path := tmp_path / "games"), planner_nodes=100)
    monkeypatch.setenv("COLUMNS", "400")
    status, output, _ = command_line(monkeypatch, capsys, "review", path, "--max-nodes", 100)
    assert status == 0 and "by the cards' luck" in output and "by a move" not in output
    assert re.search(r"\(deal\): \d+% to \d+% \(the move [-+]\d, its cards -\d\d\)", output)


def test_the_command_sums_up_each_agent(tmp_path, monkeypatch, capsys):
    records = [
        almost_won("maria") | {"agent": "[b]x", "moves": moves} for moves in (["0>f"], ["0>1"])
    ]
    (path := tmp_path / "games.jsonl").write_text("\n".join(map(json.dumps, records)))
    summary = tmp_path / "review.json"
    status, output, _ = command_line(monkeypatch, capsys, "review", path, "--json", summary)
    assert status == 0 and "[b]x lost 1 of 2: 1 winnable to the end." in output
    assert "unfinished" in output
    assert [game["number"] for game in json.loads(summary.read_text())["games"]] == [2]
    status, _, error = command_line(monkeypatch, capsys, "review", path, "--json", path)
    assert status == 2 and "already used" in error
