import hashlib
import json
from functools import cache

import gymnasium as gym
import numpy as np
import pytest

from solitaire_gym import Game, InputError, Move, evaluate
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.moves import DEAL, pack
from solitaire_gym.envs.engine.table import HOME, WASTE
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals
from solitaire_gym.envs.formats.named_sets import ENDGAMES, TEST_ENDGAMES, endgame_records
from solitaire_gym.envs.formats.records import read_records
from solitaire_gym.envs.runtime.batch import Batch
from solitaire_gym.envs.runtime.episodes import WON
from solitaire_gym.envs.runtime.options import EnvOptions

DIGESTS = {
    "spider1": "f3b909bffe08f4af",
    "spider2": "1977decd918df3b0",
    "spider4": "9a81d691c2f24aa6",
    "maria": "7d5786ef8daf8bc7",
    "streets": "523765c65f08aa79",
    "forty-thieves": "17b2cffd9bb3e39e",
}
each_variant = pytest.mark.parametrize("name", DIGESTS)


@cache
def records_of(name):
    return {each: endgame_records(find_variant(name), each) for each in ENDGAMES}


@cache
def packed(text):
    move, places = Move.parse(text), {"w": WASTE, "f": HOME}
    source, target = (places.get(place, place) for place in (move.source, move.target))
    return DEAL if text == "deal" else pack(source, target, move.count or 1)


@each_variant
def test_the_sets_never_change(name):
    assert hashlib.sha256(json.dumps(records_of(name)).encode()).hexdigest()[:16] == DIGESTS[name]


@each_variant
def test_no_test_position_comes_from_a_deal_that_is_trained_on(name):
    deals = {each: {one["from_deal"] for one in some} for each, some in records_of(name).items()}
    assert [len(deals[each]) for each in ENDGAMES] == [200] * 3 + [1000] * 3
    assert len(set().union(*deals.values())) == 1200
    assert deals["endgame1-test"].isdisjoint(deals["endgame1"])


@pytest.mark.slow
@each_variant
def test_every_position_differs_and_its_line_wins_with_repeats_masked(name):
    variant, views = find_variant(name), set()
    for each, records in records_of(name).items():
        batch = Batch(EnvOptions(variant, "board"), len(records))
        views |= set(map(bytes, batch.start(read_deals(variant, each)).observations))
        lines = [list(map(packed, record["moves"])) for record in records]
        while lines:
            moves = [line.pop(0) for line in lines]
            actions = list(map(rules.action_of, batch.episodes["table"], moves))
            frame = batch.step(actions, autoreset=False)
            assert not frame.outcomes["illegal"].any()
            assert batch.episodes["last_move"].tolist() == moves
            assert (frame.outcomes["end"] == WON).tolist() == [not line for line in lines]
            batch.keep(np.flatnonzero(list(map(len, lines))))
            lines = list(filter(None, lines))
    assert len(views) == 3600


@pytest.mark.slow
@each_variant
def test_greedy_wins_less_at_each_level(name):
    summaries = [evaluate(name, "greedy", each) for each in TEST_ENDGAMES]
    first, second, third = (summary["agents"]["greedy"]["wins"]["rate"] for summary in summaries)
    assert first > second > third > 0


def test_a_set_is_named_like_any_other(tmp_path):
    maria = find_variant("maria")
    (tmp_path / "deals.txt").write_text("Endgame1-Test:2\n7\n")
    *positions, last = read_deals(maria, tmp_path / "deals.txt")
    wanted = [Game.from_dict(record) for record in records_of("maria")["endgame1-test"][:2]]
    assert list(map(Game, positions)) == wanted and last == 7
    with pytest.raises(InputError, match="from 1 to 200"):
        read_deals(maria, "endgame1-test:201")


def test_envs_start_at_endgames():
    records = records_of("maria")["endgame1-test"]
    views = {Game.from_dict(record).observe().tobytes() for record in records}
    envs = gym.make_vec("Maria-v0", 8, deals="endgame1-test")
    shown = [*envs.reset(seed=0)[0], gym.make("Maria-v0", deals="endgame1-test").reset(seed=1)[0]]
    shown += [gym.make("Maria-v0").reset(seed=2, options={"deal": "endgame1-test"})[0]]
    assert len(set(map(bytes, shown))) > 5 and set(map(bytes, shown)) <= views


def test_the_record_of_an_endgame_replays(tmp_path):
    evaluate("spider1", "greedy", "endgame1-test:1", records=tmp_path / "games.jsonl")
    [record], start = read_records(tmp_path / "games.jsonl"), records_of("spider1")["endgame1-test"]
    assert record["won"] and Game.from_dict(record).to_dict() == Game.from_dict(start[0]).to_dict()
