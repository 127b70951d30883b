"""Each rule of a typed position, in the many spellings that follow from it."""

import io
import json
from itertools import zip_longest
from pathlib import Path

import pytest

from solitaire_gym import Game, InputError
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals
from solitaire_gym.envs.formats.layouts import layout_from_text
from tests.helpers import NAMES, after_random_moves, as_seen, endgame

TYPED = Path(__file__).parents[2] / "fixtures" / "typed"
KNOWN = after_random_moves("spider4", 7, 14).to_dict() | {"moves_made": 0}
SEEN = as_seen(KNOWN)
STOCK = f"stock: {' '.join(KNOWN['stock'])}"
DEALS = [KNOWN["stock"][first : first + 10] for first in range(0, len(KNOWN["stock"]), 10)]


def reads_as(text, position):
    """Whether a text gives a position, both where one is expected and where any deals may be."""
    variant, game = position["variant"], Game.from_dict(position)
    [tables] = read_deals(find_variant(variant), io.StringIO(text), unknown_cards=True)
    return Game.from_text(text, variant) == Game(tables) == game


def lines(label="", gap=" ", spelt=str):
    piles = enumerate(SEEN["tableau"], 1)
    return "".join(f"{label.format(n)}{gap.join(map(spelt, pile)) or '-'}\n" for n, pile in piles)


def marked(form):
    piles = zip(KNOWN["tableau"], KNOWN["face_down"], strict=True)
    return "".join(" ".join([*map(form.format, p[:n]), *p[n:]]) + "\n" for p, n in piles)


def columns(header, gap, filler="", spelt=str):
    rows = [[header.format(pile) for pile in range(10)]] if header else []
    rows += [[spelt(c) if c else filler for c in row] for row in zip_longest(*SEEN["tableau"])]
    return "".join(gap.join(cell.ljust(4) for cell in row).rstrip(" ") + "\n" for row in rows)


@pytest.mark.parametrize("answer", sorted(TYPED.glob("*.json")), ids=lambda path: path.stem)
def test_positions_as_other_programs_write_them(answer):
    text = answer.with_suffix(".txt").read_text(encoding="utf-8")
    assert reads_as(text, json.loads(answer.read_text()))


@pytest.mark.parametrize(
    "spelt",
    [
        lambda card: card.replace("T", "0"),
        lambda card: card[::-1],
        lambda card: card.replace("S", " ♠").replace("T", "10"),
        repr,
        "[{}]".format,
    ],
    ids=["0 for ten", "suit first", "a space before the suit", "quotes", "brackets"],
)
def test_what_a_card_is(spelt):
    assert reads_as(lines(spelt=spelt), SEEN)


@pytest.mark.parametrize("sign", ["#", "*", "::", "XXX", "[ ]", "[#]", "░░", "🂠", "--", "."])
def test_what_stands_for_a_hidden_card(sign):
    def spelt(card):
        return card.replace("??", sign)

    assert reads_as(lines(spelt=spelt), SEEN) and reads_as(lines("{}: ", spelt=spelt), SEEN)
    assert sign in ("--", ".") or reads_as(columns("{}", " ", spelt=spelt), SEEN)


@pytest.mark.parametrize("form", ["|{}", "*{}", "{}*", "#{}", "-{}", "<{}>", "({})"])
def test_a_sign_on_each_hidden_card(form):
    assert reads_as(marked(form) + STOCK, KNOWN)


def test_a_star_before_every_pile_is_a_bullet():
    assert reads_as(lines("* ") + STOCK, SEEN | {"stock": KNOWN["stock"]})
    assert reads_as(lines("Pile {}: ", spelt=lambda card: card.replace("??", "*")), SEEN)


def test_hidden_cards_may_be_counted():
    piles = zip(SEEN["tableau"], SEEN["face_down"], strict=True)
    assert reads_as("\n".join(f"({n} hidden) {' '.join(pile[n:])}" for pile, n in piles), SEEN)


@pytest.mark.parametrize(
    "label",
    [
        "{} ",
        "{},",
        "({}) ",
        "#{} ",
        "C{} ",
        "{:02} = ",
        "Tableau pile {}: ",
        "**{}:** ",
        "* ",
        "> ",
    ],
)
def test_what_a_label_is(label):
    assert reads_as(f"Game 7\n{lines(label)}\nTime: 5\nAny ideas? Thanks!", SEEN)


@pytest.mark.parametrize("gap", [" | ", "-", " / "])
def test_a_sign_between_all_cards_marks_none(gap):
    assert reads_as(lines("{}: ", gap), SEEN)


@pytest.mark.parametrize(
    "form", ["Stock,{},,,", '"Stock";"{}"', "[s] : {}", "Cards in stock: {}.", "Stock:\n{}"]
)
def test_the_size_of_the_stock(form):
    piles = "\n".join(map(" ".join, Game.deal("maria", 1).to_dict()["tableau"]))
    assert len(Game.from_text(f"{piles}\n{form.format(68)}", "maria").to_dict()["stock"]) == 68
    with pytest.raises(InputError, match="has 103 cards"):
        Game.from_text(f"{piles}\n{form.format(67)}", "maria")


@pytest.mark.parametrize("label", ["Deal {}: ", "Stock {}: "])
def test_a_stock_with_a_line_for_each_deal(label):
    stock = [label.format(number) + " ".join(deal) for number, deal in enumerate(DEALS, 1)]
    assert reads_as(marked("<{}>") + "\n".join(stock), KNOWN)
    with pytest.raises(InputError, match="deals in order"):
        Game.from_text(marked("<{}>") + "\n".join(reversed(stock)), "spider4")


def test_sections_under_headings():
    stock = "\n".join(map(" ".join, DEALS))
    assert reads_as(f"Stock:\n{stock}\n\nRemoved:\n\nTableau:\n{marked('<{}>')}", KNOWN)


@pytest.mark.parametrize("header", ["", "{}", "[{}]", "P{}"])
@pytest.mark.parametrize(("gap", "filler"), [(" ", ""), (" ", "-"), (",", ""), ("|", ".")])
def test_a_card_is_in_the_column_where_it_stands(header, gap, filler):
    assert reads_as(columns(header, gap, filler), SEEN)


@pytest.mark.parametrize("gap", ["   ", "-- "])
def test_a_last_row_at_the_right(gap):
    text = (TYPED / "row-with-gaps.txt").read_text()
    text = text.replace("7C       4S       6C       2S", f"{gap * 6}7C 4S 6C 2S")
    assert Game.from_text(text, "spider4").to_dict()["face_down"] == [4] * 6 + [5] * 4


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("stock-by-pile", "", "", "line 11: .*one for each pile"),
        ("row-with-gaps", "T", "10", "line 6: it is unclear which pile"),
        ("numbered-from-1", "9H 8H", "9H - 8H", "line 3: .*unclear whether"),
        ("numbered-from-1", "9H 8H", "9H / 8H", "line 3: .*unclear whether"),
        ("numbered-from-1", "?? ?? ?? QH", "JH-TH", "line 7: .*unclear whether"),
        ("numbered-from-1", "?? ?? ?? QH", "?? ?? ?? : QH", "line 7: ':' is not a card"),
        ("numbered-from-1", "6: ?? ?? ?? QH", "I cannot see this one", "line 7"),
    ],
)
def test_a_doubt_is_named(name, old, new, message):
    text = (TYPED / f"{name}.txt").read_text().replace(old, new)
    with pytest.raises(InputError, match=message):
        Game.from_text(text, "spider2" if "spider2" in text else "spider4")


def test_lower_case_may_or_may_not_hide_cards():
    piles = zip(KNOWN["tableau"], KNOWN["face_down"], strict=True)
    text = "".join(" ".join([*map(str.lower, p[:n]), *p[n:]]) + "\n" for p, n in piles)
    with pytest.raises(InputError, match="unclear which cards are hidden"):
        Game.from_text(text + STOCK, "spider4")


@pytest.mark.parametrize("variant", NAMES)
def test_what_is_shown_back_is_the_position(variant):
    for game in (after_random_moves(variant, 1, 30), Game.from_dict(endgame(variant, 1))):
        shown = layout_from_text(str(game), None).as_read()
        assert str(Game.from_text(shown)) == str(game) and "next deal" not in shown
