import json
from collections import Counter

import pytest
from scipy import stats

from solitaire_gym import Game, InputError
from tests.helpers import FIXTURES, NAMES, RANKS, run_of, spider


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


@pytest.mark.parametrize("deal", [-1, 2**63, 1.5, True, None, "x", "pysol:0", "9" * 5000])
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
