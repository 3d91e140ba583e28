"""The page, clicked through in Chromium."""

from contextlib import ExitStack
from shutil import which

import pytest

import tdplay
from tdplay.players import Random, Searching
from web_servers import Markup, serving

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = which("chromium") or which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def page():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"]).new_page()


@pytest.fixture
def sit(page):
    with ExitStack() as servers:

        def sit(game, notation=None, opponent=None):
            game = tdplay.game(game)
            start = game.position(notation) if notation else game.start()
            opponent = opponent or Searching(tdplay.Agent(game))
            page.goto(servers.enter_context(serving(opponent, start, seed=0)).url)

        yield sit


def click(page, *spots):
    for spot in spots:
        page.click(f"[data-phase=yours] .option[data-spot='{spot}']")


def played(page, phase="yours"):
    page.wait_for_selector(f"[data-phase={phase}]")
    return page.locator("#history li").all_inner_texts()[::-1]


def test_tictactoe_with_values_undo_and_either_side(page, sit):
    sit("tictactoe")
    click(page, 5)
    assert played(page)[0] == "You: 5"
    page.wait_for_selector(".value")
    assert page.locator(".value").count() == 7
    page.click("#undo")
    assert played(page) == []
    page.select_option("#strength", "2 moves ahead")
    page.select_option("#seat", "O")
    [opening] = played(page)
    assert opening.startswith("Opponent")


def test_connect4_to_a_win_and_a_new_game(page, sit):
    sit("connect4", "121212")
    click(page, 1)
    assert played(page, "over") == ["You: 1"]
    assert page.inner_text("#status") == "You win!"
    page.click("#new")
    assert played(page) == []


def test_checkers_with_a_double_jump(page, sit):
    sit("checkers", "B:W14,23:B9")
    click(page, 9, 18, 27)
    assert played(page, "over") == ["You: 9x18x27"]


def test_backgammon_checker_by_checker(page, sit):
    sit("backgammon", "4HPwATDgc/ABMA:31")
    click(page, 8, 5)
    assert played(page) == [] and page.locator(".die").count() == 1
    click(page, 6, 5)
    assert played(page)[0] == "You (3-1): 8/5 6/5"


def test_backgammon_passes_when_it_must(page, sit):
    sit("backgammon", "XGID=------N------c-----bbbbbbA:0:0:1:31:0:0:0:0:10", Random())
    assert page.inner_text("#history li:last-child") == "You (3-1): pass"


def test_a_users_game_from_the_list_with_its_text_escaped(page, sit):
    sit(Markup, opponent=Random())
    for _ in range(2):
        page.click("[data-phase=yours] #moves button")
    assert played(page, "over")[0] == "You: <b>on</b>"
