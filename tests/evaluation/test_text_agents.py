import json

import gymnasium as gym
import pytest

from solitaire_gym import Game, InputError, TextPlay, evaluate, load_agent
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_identity import holds_test_deals
from solitaire_gym.envs.formats.deal_sets import read_deals
from solitaire_gym.envs.formats.named_sets import endgame_records
from solitaire_gym.envs.formats.records import read_records
from solitaire_gym.evaluation.text_games import player_for
from tests.helpers import almost_won, command_line, maria


class Homeward:
    """Sends a card home if it can."""

    observation = "text"

    def act(self, text, mask):
        moves = text.partition("Legal moves: ")[2].split(", ")
        assert len(moves) == mask.sum()
        return rf"I think \boxed{{{max(moves, key=lambda move: 'f' in move)}}}"


class Babbler:
    observation = "text"

    def act(self, text, mask):
        return "Do not move: 0>f"


def text_agent(**methods):
    return type("Mine", (), {"observation": "text"} | methods)()


def games_in(path):
    return [record | {"seconds": 0, "agent": ""} for record in read_records(path)]


def test_a_text_agent_gets_the_figures_and_records_of_any_other(tmp_path):
    greedy = load_agent("greedy", "maria")

    def act(_, text, mask):
        game = Game.from_text(text.partition("Legal moves")[0])
        return f"Move: {game.move_for(greedy.act(game.observe('board'), mask))}"

    agents, path = {"plain": "greedy", "text": text_agent(act=act)}, tmp_path / "games.jsonl"
    plain, text = evaluate("maria", agents, "endgame2:2", records=path)["agents"].values()
    assert text | {"mean_seconds": 0} == plain | {"mean_seconds": 0, "refusals": 0}
    games = games_in(path)
    assert games[2:] == [game | {"refusals": 0} for game in games[:2]]


def test_refusals_are_counted_and_end_the_game(monkeypatch, capsys, tmp_path):
    arguments = ["--agent", f"{__name__}:Babbler", "--deals", "0-1", "--json", tmp_path / "s.json"]
    status, output, _ = command_line(monkeypatch, capsys, "evaluate", "maria", *arguments)
    [figures] = json.loads((tmp_path / "s.json").read_text())["agents"].values()
    assert figures["refusals"] == 6 and figures["losses"]["end"] == {"refusals": 2}
    assert status == 0 and "6 refused" in output


def test_all_the_moves_of_an_answer_are_recorded(tmp_path):
    agent = text_agent(act=lambda *_: "0>f, 1>f, 2>f")
    evaluate("maria", agent, maria([["QS"], ["KS"]]), records=tmp_path / "games.jsonl")
    [game] = games_in(tmp_path / "games.jsonl")
    assert game["won"] and game["moves"] == ["0>f", "1>f"] and game["refusals"] == 0


def test_an_agent_that_asks_is_given_the_instructions():
    given = []
    agent = text_agent(act=lambda _, text, mask, instructions: given.append(instructions) or "0>f")
    evaluate("maria", agent, almost_won("maria"))
    assert given == [TextPlay(gym.make("Maria-v0")).instructions]


def test_a_batch_plays_the_same_games(tmp_path):
    rows = []

    def act_batch(_, texts, masks, games):
        rows.append(games.tolist())
        return list(map(Homeward().act, texts, masks))

    agents = {"one": Homeward(), "all": text_agent(act_batch=act_batch, reset=lambda *_: None)}
    deals = [maria([["QS"], ["KS"]]), maria([["KS"]]), maria([["JS"], ["QS"], ["KS"]])]
    evaluate("maria", agents, deals, records=tmp_path / "games.jsonl")
    games = games_in(tmp_path / "games.jsonl")
    assert games[:3] == games[3:] and rows == [[0, 1, 2], [0, 2], [2]]


def test_a_text_agent_plays_out_one_game_for_the_page():
    start = Game.from_dict(maria([["QS"], ["KS"]]))
    assert player_for(Homeward(), "maria").play(start, 0).moves == ["0>f", "1>f"]


@pytest.mark.parametrize(
    ("method", "reply"), [("act", None), ("act", 9), ("act_batch", "a"), ("act_batch", ["a", "b"])]
)
def test_what_is_no_reply_stops_the_evaluation(method, reply):
    with pytest.raises(InputError, match="failed on deal 0: a text agent must give a text"):
        evaluate("maria", text_agent(**{method: lambda *_: reply}), 0)


def test_a_whole_test_set_of_endgames_follows_its_own_protocol(monkeypatch, capsys):
    arguments = ["maria", "--agent", "greedy", "--deals", "endgame1-test"]
    output = " ".join(command_line(monkeypatch, capsys, "evaluate", *arguments)[1].split())
    assert "Follows the endgame1-test protocol" in output and "epart" not in output


@pytest.mark.parametrize(
    ("deals", "name", "departure"),
    [
        ("endgame1-test:3", "endgame1-test", "there are fewer than 200 deals"),
        ("endgame1:3", "standard", "the deals are not the first of the test set, each once"),
        (
            "endgame1-test:2, 7",
            "standard",
            "the deals are not the first of the test set, each once",
        ),
    ],
)
def test_other_endgames_depart(deals, name, departure):
    protocol = evaluate("maria", "greedy", deals)["protocol"]
    assert (protocol["name"], protocol["departures"]) == (name, [departure])


def test_a_test_endgame_is_a_test_deal_however_it_is_given():
    variant = find_variant("maria")
    last = endgame_records(variant, "endgame3-test")[-1]
    assert holds_test_deals(read_deals(variant, [7, last]))
    assert not holds_test_deals(read_deals(variant, "7, endgame1"))
