from contextlib import suppress
from itertools import zip_longest

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solitaire_gym import Game, InputError
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals, start_table
from solitaire_gym.envs.game import tables_of
from solitaire_gym.envs.observations.text import text_in_lines
from tests.helpers import NAMES, after_random_moves, as_seen, endgame

GAME = Game.deal("spider2", 7)
POSITION = GAME.to_dict()
STOCK = " ".join(POSITION["stock"])
PILES = [f"{' '.join(pile[:-1])} | {pile[-1]}" for pile in POSITION["tableau"]]
LINES = "\n".join([*PILES, f"stock: {STOCK}"])


def rows_of(position):
    return [" ".join(filter(None, row)) for row in zip_longest(*position["tableau"])]


def numbered(form, first):
    return "\n".join([*(form.format(n, pile) for n, pile in enumerate(PILES, first)), STOCK])


def second_pile(text):
    return LINES.replace(PILES[1], text)


def from_file(folder, text, variant="spider2", encoding="utf-8"):
    (path := folder / "position.txt").write_bytes(text.encode(encoding))
    [deal] = read_deals(chosen := find_variant(variant), path, unknown_cards=True)
    return Game(start_table(chosen, deal))


@pytest.mark.parametrize("variant", NAMES)
def test_what_is_printed_reads_back(variant, tmp_path):
    games = [after_random_moves(variant, deal, 25 * deal) for deal in range(3)]
    for game in games + [Game.from_dict(endgame(variant, seed)) for seed in range(6)]:
        indented = "".join(f"    {line}\r\n" for line in str(game).splitlines())
        for text in (str(game), f"```\n{indented}```", text_in_lines(tables_of(game))):
            back = Game.from_text(text)
            assert str(back) == str(game) and back.score == game.score
            assert back.to_dict().items() >= as_seen(game.to_dict()).items()
            assert from_file(tmp_path, text, variant) == back


@pytest.mark.parametrize("variant", NAMES)
def test_a_deal_in_rows(variant):
    position = (game := Game.deal(variant, 3)).to_dict()
    rows, stock = rows_of(position), position["stock"]
    tens = [" ".join(stock[first : first + 10]) for first in range(0, len(stock), 10)]
    for rest in ([" ".join(stock)], ["", *tens], ["Stock:", *tens]):
        assert Game.from_text("\n".join(rows + rest), variant) == game
    header = "  ".join(map(str, range(len(position["tableau"]))))
    assert Game.from_text("\n".join([header, *rows, *tens]), variant) == game
    assert Game.from_text("\n".join(rows), variant).to_dict()["stock"] == ["??"] * len(stock)


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        LINES.lower().replace("t", "10").replace("s10ock", "stock"),
        LINES.replace("H", "♥").replace("S", "♠\N{VARIATION SELECTOR-16}"),
        LINES.replace(" ", ", ").replace("\n", ",\r\n\r\n"),
        LINES.replace(" ", "\t"),
        LINES.replace("|", "/"),
        LINES.replace(" | ", "|"),
        LINES.replace("|", "-"),
        "\n".join([*(f"[{pile.replace(' |', ']')}" for pile in PILES), STOCK]),
        f"Can anyone win this?\nSpider, 2 suits\n-----\n{LINES}  # my phone\n// thanks",
        f"## My game\nSTOCK = {STOCK}\n" + "\n".join(PILES),
        f"Game 7\n2 suits\n# 2024-01-05\n#\n{LINES}\n# I am stuck\n# as posted",
        LINES.replace("stock:", "Stock (50 cards):\n\n"),
        "\n".join(
            ["1 2 3 4 5 6 7 8 9 10".replace(" ", "  "), *rows_of(POSITION), f"stock {STOCK}"]
        ),
        numbered("- Stack #{} - {}", 1),
        numbered("{}: {}", 0),
        numbered("{}. {}", 1),
        numbered("Column {} {}", 1),
    ],
)
def test_a_line_for_each_pile_as_people_type_it(text, tmp_path):
    assert Game.from_text(text, "spider2") == GAME
    assert from_file(tmp_path, text) == from_file(tmp_path, text, encoding="utf-16") == GAME


@pytest.mark.parametrize("separator", [",", ";", "\t", " | "])
def test_columns_from_a_spreadsheet(separator):
    game = after_random_moves("spider2", 0, 12)
    position = as_seen(game.to_dict())
    rows = [map(str, range(1, 11)), *zip_longest(*position["tableau"], fillvalue="")]
    text = "\n".join(separator.join(row) for row in rows)
    assert Game.from_text(text, "spider2") == Game.from_dict(position)


def test_one_suit_needs_no_suits_and_foundations_may_be_top_cards():
    text = "x x K Q J T 9 8\n7 6 5 4 3\n" + "-\n" * 8 + "removed: 7"
    assert Game.from_text(text, "spider1").to_dict()["face_down"][:2] == [2, 0]
    text = "KS\n" + "empty\n" * 8 + "Waste: KH\nFoundations: KC KC KD KD KH QH QS KS"
    assert Game.from_text(text, "maria").score == 102
    piles, tops = text.split("Foundations: ")
    each = [f"Foundation {number}: {card}" for number, card in enumerate(tops.split(), 1)]
    for form in (each, ["Foundations:", tops]):
        assert Game.from_text(piles + "\n".join(form), "maria").score == 102
    with pytest.raises(InputError, match="missing: KH"):  # It is not taken to be in the stock.
        Game.from_text(text.replace("Waste: KH", ""), "maria")


@pytest.mark.parametrize("pile", ["x x {}", "[??, ??, {}]", "[?] [?] [{}]", "- ?? ?? | {}"])
def test_a_file_of_unknown_cards_and_bare_ranks(pile, tmp_path):
    piles = [pile.format(rank) for rank in "23456789AT"]
    text = "\n".join(["Score 900 Moves 100", *piles, "Stock (0 cards left)"])
    text = text.replace(piles[0], pile.format("K Q J T 9 8 7 6 5 4"))
    assert from_file(tmp_path, text, "spider1").to_dict()["face_down"] == [2] * 10


@pytest.mark.parametrize(
    "text",
    [
        "deal,seconds\n2,2s\n3,3s\n4,2s",
        "first,deal\n8S,2\n9H,3\nKS,4",
        "deal;won\n2;??\n3;??\n4;??",
        "# 8S 9H KS\n2 3 4",
        "2 # 2s\n3 # 4s\n4 # 4s",
    ],
)
def test_deal_numbers_are_not_taken_for_cards(text, tmp_path):
    (path := tmp_path / "deals.txt").write_text(text)
    assert read_deals(find_variant("spider1"), path) == [2, 3, 4]


def test_an_env_starts_at_a_text():
    env = gym.make("Spider2Suit-v0")
    env.reset(options={"position": LINES})
    assert env.unwrapped.game == GAME


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LINES.replace("|", ""), "line 1: it is unclear which cards are hidden"),
        (second_pile("7S 3H | 9X"), "line 2: '9X' is not a card"),
        (second_pile("7S 3H | 9C"), "line 2: one 9C too many"),
        (second_pile("7S | 3H | 9H"), "line 2: a pile has one mark"),
        (second_pile("7S 3H 9H |"), "line 2: a pile's top card is face up"),
        (second_pile("7S | 3H ?? 9H"), "line 2: a hidden card lies on a face-up one"),
        (second_pile(f"{PILES[1]} 9H"), r"line \d+: one 9H too many"),
        (second_pile(PILES[1].removeprefix("7S")), "missing: 7S"),
        ("\n".join(PILES[:9]), "line 9: spider2 has 10 piles"),
        ("\n".join([*PILES, "8H 7H"]), "line 11: the 10 piles end above"),
        ("\n".join([*PILES, "stock: 5"]), "line 11: .*count cards, not deals"),
        (numbered("{}: {}", 1).replace("3:", "4:"), "line 3: number all the piles in order"),
        (f"{LINES}\n\n{LINES}", "line 23: the stock is given twice"),
        (f"score: 900\n{LINES}", "line 1: the score of this position is 500 at most"),
        (f"spider4\n{LINES}", "line 1: this is a position of spider4"),
        (str(GAME).replace("  ", " ").replace("  ", " "), "line 8: it is unclear which pile"),
        ("", "has no piles"),
        ("AS\n" * 10**6, "line 501: .*at most"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_wrong_or_ambiguous_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        Game.from_text(text, "spider2")


@given(
    st.sampled_from([LINES, str(GAME)]), st.integers(0, 400), st.integers(0, 9), st.text(max_size=4)
)
def test_a_slip_gives_a_valid_game_or_a_clear_error(text, place, cut, typed):
    with suppress(InputError):
        game = Game.from_text(text[:place] + typed + text[place + cut :], "spider2")
        assert Game.from_dict(game.to_dict()) == game
