"""Following a game that is played elsewhere, in real Chromium."""

import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from solitaire_gym import Game, hint
from solitaire_gym.envs.formats.records import replay
from tests.helpers import RANKS, came_up, run_of
from tests.play.browsing import LATE, PHONE, Held, cards, open_file, saved, says, settled, shows

pytestmark = pytest.mark.slow


def tap_cards(page, row):
    for card in row:
        page.tap(f'#unseen [value="{card}"]')


def paste(page, text):
    page.click("#paste")
    expect(page.locator("#paste-dialog")).to_be_visible()
    page.fill("#position", text)
    page.click("#paste-hint")


def test_a_whole_game_is_followed_by_its_hints(page, graph):
    real, moves = Game.from_dict(LATE), []
    paste(page, str(real))
    while not real.won:
        says(page, "saw no hidden card")
        moves.append(move := hint(real, fair=True).move)
        spot = "stock" if move.source is None else move.source
        page.locator(f'.hinted[data-place="{spot}"]').last.click()
        page.keyboard.type("".join(card[0] for card in came_up(real, move)) + "f")
        real.play(move)
        shows(page, len(moves))
    expect(page.locator("#score")).to_have_text(str(real.score))
    expect(page.locator("#chance")).to_contain_text("100%")
    expect(page.locator("#games option", has_text="position")).to_contain_text(["won"])
    record = saved(page)
    assert record.items() >= LATE.items() and record["moves"] == list(map(str, moves))


def test_an_opening_is_tapped_in_corrected_saved_and_opened(visit):
    page, real = visit(**PHONE), Game.deal("spider4", 7)
    tops = [pile[-1] for pile in real.to_dict()["tableau"]]
    page.select_option("#variant", "spider4")
    page.tap("#real")
    expect(page.locator("#question")).to_be_in_viewport(ratio=1)
    tap_cards(page, tops)
    expect(page.locator("#badge")).to_have_text("Real game")
    expect(page.locator("#hint")).to_be_disabled()

    row, slip = came_up(real, "deal"), real.to_dict()["stock"][-1]
    cards(page, "stock").last.tap()
    tap_cards(page, [slip, *row[1:]])
    shows(page, 1)
    page.tap("#correct")
    page.locator("#asked button").first.tap()
    seen = Counter(tops + row[1:])
    expect(page.locator("#unseen button:enabled")).to_have_count(52 - [*seen.values()].count(2))
    tap_cards(page, row[:1])
    says(page, "Corrected.")
    real.play("deal")
    *_, last = replay(record := saved(page))
    assert str(last) == str(real)

    page.tap("#undo")
    shows(page, 0)
    open_file(page, record)
    shows(page, 1)
    expect(page.locator("#lines")).to_be_hidden()
    expect(page.locator("#games option", has_text="position")).to_have_count(1)


def test_typed_cards_must_be_unseen_and_a_correction_loses_no_move(page):
    page.select_option("#variant", "maria")
    page.click("#real")
    opening = [card for pile in Game.deal("maria", 7).to_dict()["tableau"] for card in pile]
    page.keyboard.type("".join(opening).lower().replace("t", "10"))
    gone = next(card for card in opening if opening.count(card) == 2)
    first, second = [card for card in run_of(RANKS, "H") if card not in opening][:2]
    page.keyboard.type(f"d{gone}")
    says(page, "is left unseen")
    page.keyboard.press("Escape")
    shows(page, 0)
    page.keyboard.type(f"d{first}d{second}d{second}e")
    shows(page, 3)
    for _ in range(2):
        page.click("#earlier")
    expect(page.locator("#question-title")).to_contain_text("Move 1")
    page.click("#asked button")
    page.keyboard.type(second)
    says(page, "The line now ends after 2 moves.")
    expect(page.locator("#lines option")).to_contain_text(["(3 moves", "(2 moves"])


def test_the_dialog_starts_afresh_and_follows_its_menu(page):
    paste(page, "maria\n8S XX")
    expect(page.locator("#paste-error")).to_contain_text("line 2")
    expect(page.locator("#position")).to_be_focused()
    page.fill("#position", str(Game.deal("spider2", 7)))
    reading = Held(page, "api/position")
    page.click("#paste-hint")
    reading.wait_for(1)
    page.click("#paste-cancel")
    settled(page)
    reading.release()
    page.click("#paste")
    expect(page.locator("#paste-dialog")).to_be_visible()
    expect(page.locator("#position")).to_have_value(re.compile("^spider1"))
    assert page.locator("#position").evaluate("field => field.selectionEnd") == 0
    page.fill("#position", str(Game.deal("spider2", 7)).replace("spider2", "spider1"))
    page.select_option("#paste-variant", "spider2")
    page.click("#paste-hint")
    says(page, "saw no hidden card")
    page.reload()
    expect(page.locator("#title")).to_have_text("Spider, 2 suits · position")
