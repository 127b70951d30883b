import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solitaire_gym import Game, InputError, Move
from solitaire_gym.common.writing import write_file
from solitaire_gym.envs.data.deal_sets import read_deals, start_table
from solitaire_gym.envs.data.records import read_records
from solitaire_gym.envs.engine.variants import find_variant
from tests import reference
from tests.helpers import FIXTURES

MARIA = find_variant("maria")
POSITION = Game.deal("maria", 7).to_dict()
LINE = json.dumps(POSITION)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "mes donnes à jouer.txt"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    ("text", "deals"),
    [
        ("7", [7]),
        (" 1 - 3 ", [1, 2, 3]),
        ("1e3, 1_001; 5", [1000, 1001, 5]),
        ("PySol:1-2", ["pysol:1", "pysol:2"]),
        ("Test:2", [2_000_000, 2_000_001]),
    ],
)
def test_deal_sets(text, deals):
    assert read_deals(MARIA, text) == deals


def test_the_named_sets_are_whole_and_apart():
    validation, test, winnable = (
        set(read_deals(MARIA, name)) for name in ("validation", "test", "winnable")
    )
    assert (len(validation), len(test), len(validation | test | winnable)) == (2000, 10_000, 12_500)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9-3", "backwards"),
        ("0-1e12", "limit"),
        ("test:0", "from 1 to 10,000"),
        ("test:10001", "from 1 to 10,000"),
        ("daily:25/12/2026", "not a date"),
        ("1,000", "ambiguous"),
        ("tset", "neither"),
        ("-5", "neither"),
        ("", "neither"),
    ],
)
def test_wrong_deal_sets(text, message):
    with pytest.raises(InputError, match=message):
        read_deals(MARIA, text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "1\r\n\r\n 2 \r\n30",
        "# mine\n1, 2 # two\n30;\n",
        'My deals for week 12\n\nDeal\n"1"\n"2"\n"30"\n',
        "deal,,\n1,,\n2.0,,\n,,\n30,,\n",
        "[1, 2,\n 30]",
    ],
)
def test_deal_lists_as_people_save_them(saved, text, encoding):
    assert read_deals(MARIA, str(saved(text, encoding))) == [1, 2, 30]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"{LINE}\r\n\r\n# again\r\n{LINE.lower()}",
        json.dumps([POSITION, POSITION], indent=2),
        f"{json.dumps(POSITION, indent=1)}\n{LINE}\n",
        f"My positions\n{LINE}\n{LINE}\n",
    ],
    ids=range(4),
)
def test_positions_as_people_save_them(saved, text, encoding):
    deals = read_deals(MARIA, saved(text, encoding))
    assert [Game(start_table(MARIA, deal)).to_dict() for deal in deals] == [POSITION] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n2x\n", "line 2: '2x' is not a deal"),
        ("1O\n2\n", "line 1"),
        ("1\nthree\n", "line 2"),
        ("deal\nNaN\n2\n", "line 2: 'nan' is not a deal"),
        ("Mine\nDeal number\nabout three\n2\n", "line 3: 'about' is not a deal"),
        ("deal 3\n17\n", "line 1: write 3 alone"),
        ("1\n#N/A\n2\n", "line 2: '#n/a' is not a deal"),
        ("deal\n#VALUE!\n2\n", "line 2: '#value!' is not a deal"),
        ("deal,score\n1,500\n", "line 1: .*one column"),
        ("deal, score\n1, 500\n", "line 1: .*one column"),
        ("1\n9-3\n", "line 2: .*backwards"),
        (f"{LINE}\n{LINE[:-30]}", "line 2: .*JSON"),
        (f'{LINE[:-1]}, "stock": []}}', "line 1: duplicate key 'stock'"),
        (
            f"\n{json.dumps(Game.deal('streets', 1).to_dict())}",
            "line 2: .*of streets, not of maria",
        ),
        ("[" * 100_000, "nested"),
        ("# nothing\n", "no deals"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_file_is_refused_with_its_line(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_deals(MARIA, saved(text))


def test_a_released_record_opens_and_a_doctored_one_does_not(saved):
    [record] = read_records(FIXTURES / "record.jsonl")
    assert record["won"] and len(record["moves"]) > 50
    for change, message in [
        ({"moves": ["0>0x1"]}, "line 1: move 1: 0>0x1 is illegal"),
        ({"moves": record["moves"][:-1]}, "do not win"),
        ({"moves": "deal"}, "must be a list"),
    ]:
        with pytest.raises(InputError, match=message):
            list(read_records(saved(json.dumps(record | change))))


def test_a_full_disk_leaves_the_earlier_file(saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = saved("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_file(path, "later")
    assert path.read_text() == "earlier" and list(path.parent.iterdir()) == [path]


@given(st.text("0123456789wfxX> deal\u0663\n", max_size=8))
def test_fuzzed_moves_parse_or_are_refused(text):
    try:
        move = Move.parse(text)
    except InputError:
        return
    assert str(move) == "".join(text.lower().split())


@given(
    st.lists(
        st.sampled_from([*"0179-:,;_e. \0\u0663", "test", "daily", "pysol:", "9" * 20]), max_size=6
    )
)
def test_fuzzed_deal_sets_are_dealt_or_refused(pieces):
    try:
        deals = read_deals(MARIA, "".join(pieces))
    except InputError:
        return
    assert all(Game.deal("maria", deal).score == 0 for deal in (deals[0], deals[-1]))


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["AS", "C", "", "maria"]),
    lambda inner: st.lists(inner, max_size=10) | st.dictionaries(st.sampled_from("CDx"), inner),
)


@given(st.sampled_from(["maria", "spider4"]), st.sampled_from(list(POSITION)), JSON)
def test_fuzzed_positions_are_sound_or_refused(variant, key, value):
    try:
        game = Game.from_dict(Game.deal(variant, 7).to_dict() | {key: value})
    except InputError:
        return
    assert sorted(map(str, game.legal_moves())) == sorted(reference.legal_moves(game.to_dict()))
    assert reference.cards_left(game.to_dict()) == 104
