import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pysol_cards.random import LCRandom31, MTRandom
from scipy import stats

from solitaire_gym import Game, InputError
from tests import reference
from tests.helpers import FIXTURES, NAMES, RANKS, after_random_moves, run_of, spider


def test_released_deal_numbers_keep_their_layouts():
    for line in (FIXTURES / "deals.jsonl").read_text().splitlines():
        layout = json.loads(line)
        assert Game.deal(layout["variant"], layout.pop("deal")).to_dict() == layout


@pytest.mark.parametrize("number", [0, 7, 2**32, 2**63 - 1])
def test_the_documented_shuffle_gives_the_deal(number):
    def draw(state=[number]):  # noqa: B006
        word = state[0] = (state[0] + 0x9E3779B97F4A7C15) % 2**64
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        return (word ^ word >> 31) >> 32

    cards = [rank + suit for suit in "CDHS" * 2 for rank in RANKS]
    for choices in range(104, 1, -1):
        while (product := draw() * choices) % 2**32 < 2**32 % choices:
            pass
        cards[choices - 1], cards[product >> 32] = cards[product >> 32], cards[choices - 1]
    position = Game.deal("spider4", number).to_dict()
    assert [card for pile in position["tableau"] for card in pile] + position["stock"] == cards
    assert position["face_down"] == [5] * 4 + [4] * 6


def test_neighbouring_deal_numbers_give_even_cards():
    last = Counter(Game.deal("maria", number).to_dict()["stock"][-1] for number in range(2600))
    assert len(last) == 52 and stats.chisquare(list(last.values())).pvalue > 0.001


def test_pysol_numbers_deal_what_pysol_deals(outside):
    for layout in outside("pysol_deals"):
        position = Game.deal(layout["variant"], f"pysol:{layout['deal_id']}").to_dict()
        assert all(position[key] == layout[key] for key in ("tableau", "face_down", "stock"))


@pytest.mark.parametrize(
    ("deal", "generator", "seed"),
    [
        ("31999", LCRandom31, 31999),
        ("32000", MTRandom, 32000),
        ("41414141414141414141", MTRandom, 41414141414141414141),
        (10**20, MTRandom, 10**20),
        ("#00000000000000032001", MTRandom, 32001),
        ("ms617", LCRandom31, 617),
        ("MS100000", LCRandom31, 100_000),
        ("ms8589934591", LCRandom31, 2**33 - 1),
    ],
)
def test_every_kind_of_pysol_number_gets_its_generator(deal, generator, seed):
    deck = generator(seed).shuffle([rank + suit for suit in "CSHD" * 2 for rank in RANKS])[::-1]
    position = Game.deal("streets", f"pysol:{deal}").to_dict()
    assert position["tableau"] == [deck[pile:40:10] for pile in range(10)]
    assert position["stock"] == deck[40:]


@pytest.mark.parametrize(
    "deal",
    [-1, 2**63, 1.5, True, None, "x", "pysol:0", "pysol:ms0", f"pysol:{10**20 + 1}", "9" * 5000],
    ids=lambda deal: str(deal)[:30],
)
def test_bad_deal_numbers_are_refused(deal):
    with pytest.raises(InputError, match="deal"):
        Game.deal("maria", deal)


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        ("Spider-4", "spider4"),
        (" SPIDER 2 suits", "spider2"),
        ("solitaire_gym:Spider1Suit-v0", "spider1"),
        ("FortyThieves-v0", "forty-thieves"),
        ("Thirty-Six Card Tableau", "maria"),
    ],
)
def test_names_as_people_write_them(name, variant):
    assert Game.deal(name, 0).variant == variant


@pytest.mark.parametrize("variant", NAMES)
def test_cards_as_people_write_them(variant):
    position = Game.deal(variant, 3).to_dict()
    symbols = str.maketrans({"C": "♣", "D": "♦", "H": "♥\ufe0f", "S": "♠"})
    typed = position | {
        "tableau": [
            [f" {c.replace('T', '10').lower()}" for c in pile] for pile in position["tableau"]
        ],
        "stock": [card.translate(symbols) for card in position["stock"]],
    }
    assert (
        Game.from_dict({key.upper(): value for key, value in typed.items()}).to_dict() == position
    )


SPIDER, MARIA = Game.deal("spider1", 7).to_dict(), Game.deal("maria", 7).to_dict()
FAULTS = [
    (
        SPIDER | {"stock": ["AH", *SPIDER["stock"][1:]]},
        f"too many: AH; missing: {SPIDER['stock'][0]}",
    ),
    (spider([run_of(RANKS) * 8, ["AS"]]), "too many: AS$"),
    (MARIA | {"stock": MARIA["stock"][1:]}, f"missing: {MARIA['stock'][0]}"),
    (MARIA | {"foundations": {"C": [2, 0]}}, "too many: AC, 2C"),
    (MARIA | {"foundations": {"C": [14, 0]}}, "from 0 to 13"),
    (MARIA | {"face_down": [1] + [0] * 8}, "face_down of pile 0"),
    (MARIA | {"variant": "streets"}, "10 entries, not 9"),
    (SPIDER | {"face_down": [6] + [0] * 9}, "face_down of pile 0"),
    (SPIDER | {"stock": SPIDER["stock"][1:]}, "multiple of 10"),
    (SPIDER | {"stock": ["1S"]}, "stock: '1S' is not a card"),
    (SPIDER | {"moves_made": -1}, "moves_made must be a whole number"),
    (SPIDER | {"waste": ["AS"]}, "no waste"),
    ({key.replace("_", ""): value for key, value in SPIDER.items()}, "did you mean 'face_down'"),
    (spider([run_of(RANKS[::-1])]), "finished run"),
    ({"tableau": []}, "no 'variant'"),
    ([], "dictionary"),
]


@pytest.mark.parametrize(("position", "message"), FAULTS)
def test_a_wrong_position_is_refused_by_name(position, message):
    with pytest.raises(InputError, match=message):
        Game.from_dict(position)


def test_the_score_survives_a_round_trip():
    game = Game.deal("spider1", 7)
    game.play("deal")
    position = json.loads(json.dumps(game.to_dict()))
    assert Game.from_dict(position).score == game.score == 499
    # A record's own score is that of its end, and a position from release 0.1.0 has no count.
    del position["moves_made"]
    assert Game.from_dict(position | {"score": 420}).score == 500


def test_a_position_may_hold_numpy_arrays():
    arrays = {"face_down": np.array(SPIDER["face_down"]), "stock": np.array(SPIDER["stock"])}
    assert Game.from_dict(SPIDER | arrays).to_dict() == SPIDER


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["AS", "C", "", "maria"]),
    lambda inner: st.lists(inner, max_size=10) | st.dictionaries(st.sampled_from("CDx"), inner),
)


@given(st.sampled_from(NAMES), st.integers(0, 30), st.sampled_from([*MARIA, "moves_made"]), JSON)
def test_a_position_is_read_exactly_and_junk_in_it_is_harmless_or_refused(
    variant, moves, key, junk
):
    played = after_random_moves(variant, moves, moves)
    position = played.to_dict()
    game = Game.from_dict(position)
    assert (game.to_dict(), game.score) == (position, played.score)
    with pytest.raises(InputError, match=r"too many: AS|10 cards"):
        Game.from_dict(position | {"stock": [*position["stock"], "AS"]})
    try:
        game = Game.from_dict(position | {key: junk})
    except InputError:
        return
    assert sorted(map(str, game.legal_moves())) == sorted(reference.legal_moves(game.to_dict()))
    assert reference.cards_left(game.to_dict()) == reference.cards_left(position)
