from pathlib import Path

import pytest

from solitaire_gym import Game, Move
from solitaire_gym.agents import hints
from tests.helpers import command_line

TYPED = Path(__file__).parents[1] / "fixtures" / "typed"


@pytest.fixture
def hinted(monkeypatch, capsys):
    def hinted(move, variant, deals):
        advice = hints.Hint(Move.parse(move), "planner", fair=True)
        monkeypatch.setattr(hints, "hint", lambda game, **limits: advice)
        status, output, _ = command_line(monkeypatch, capsys, "hint", variant, "--deals", deals)
        assert status == 0
        return output

    return hinted


def test_a_hint_numbers_the_piles_as_they_were_typed(hinted):
    output = hinted("7>0x1", "spider2", path := TYPED / "numbered-from-1.txt")
    shown, advice = output.split("\n\n")
    assert "10: ?? ?? ?? ?? | 5S" in shown
    assert Game.from_text(shown) == Game.from_text(path.read_text())
    assert advice.startswith("Move 7S from pile 8 onto 8S in pile 1  (planner: ")


@pytest.mark.parametrize(
    ("move", "words"),
    [
        ("w>4", "Move 5C from the waste onto 4D in pile 4"),
        ("9>f", "Move AC from pile 9 to a foundation"),
        ("deal", "Deal from the stock"),
    ],
)
def test_a_hint_names_its_cards(hinted, move, words):
    advice = hinted(move, "forty-thieves", TYPED / "bracketed-labels.txt").splitlines()[-1]
    assert advice.startswith(f"{move}  (planner: ") and advice.endswith(words)


@pytest.mark.parametrize(
    "command", [["hint"], ["solve", "--max-nodes", "1"], ["evaluate", "--agent", "random"]]
)
def test_a_command_shows_the_next_deal_as_it_read_it(command, hinted, monkeypatch, capsys):
    hinted("deal", "spider4", 1)
    deals = ["--deals", TYPED / "stock-from-the-end.txt"]
    _, output, _ = command_line(monkeypatch, capsys, command[0], "spider4", *deals, *command[1:])
    assert " 0: JD 3H 6H 5S 8S | 3D" in output
    assert "next deal, from pile 0 on: 5H AD 5D 6S JS QH 3C JS TC 8C" in output
