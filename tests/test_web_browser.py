"""The page, clicked through in Chromium."""

import re
from contextlib import ExitStack
from shutil import which

import pytest

import tdplay
from own_games import EXAMPLES, KALAH, PIG
from tdplay.games.drawing import text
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


def focus(page):
    return page.evaluate("document.activeElement.closest('#board') !== null")


@pytest.mark.parametrize(
    ("game", "spots", "move"),
    [
        ("othello", [109], "f5"),
        ("breakthrough", [26, 52], "a2a3"),
        ("gomoku", [27], "b2"),
        ("hex", [27], "b2"),
        ("ultimate-tictactoe", [108], "e5"),
        ("connect4(columns=9)", [9], "9"),
        (f"{EXAMPLES}/domineering.py:game", [0, 8], ""),
    ],
)
def test_every_board_is_played_by_clicking(page, sit, game, spots, move):
    sit(game)
    click(page, *spots)
    page.wait_for_selector("#history li >> nth=1")
    assert played(page)[0].startswith(f"You: {move}")


def test_2048_by_the_arrow_keys(page, sit):
    sit("2048")
    move = page.inner_text("[data-phase=yours] #moves button span")
    page.keyboard.press(f"Arrow{move.title()}")
    assert page.inner_text("#history li") == f"You: {move}"
    assert played(page) and page.locator(".tile").count() in (2, 3)


def test_the_keyboard_stays_on_the_board_after_a_move_and_tab_leaves_it(page, sit):
    sit("tictactoe")
    played(page)
    for key in ("Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("#history li >> nth=1")
    assert played(page)[0] == "You: 2" and focus(page)
    page.keyboard.press("Tab")
    assert not focus(page)


def test_a_game_outlasts_a_reload_and_is_given_up_only_when_asked(page, sit):
    sit("connect4")
    click(page, 4)
    page.wait_for_selector("#history li >> nth=1")
    before = played(page)
    page.reload()
    assert played(page) == before
    page.goto("about:blank")
    page.go_back()
    assert played(page) == before
    page.click("#new")  # Playwright answers no unless it is told otherwise
    page.select_option("#seat", index=1)
    assert played(page) == before and page.evaluate("seat.selectedIndex") == 0
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#new")
    assert played(page) == []


def test_the_game_goes_on_once_the_server_is_back(page):
    start = tdplay.game("connect4").start()
    with serving(Random(), start) as server:
        page.goto(server.url)
        played(page)
    click(page, 4)
    assert played(page, "error") == [] and f"--port {server.server_port}" in page.inner_text(
        "#prompt"
    )
    with serving(Random(), start, port=server.server_port):
        page.click("#retry")
        assert played(page)[0] == "You: 4"


def test_a_double_click_is_one_move(page, sit):
    sit("connect4")
    played(page)
    page.hover(".option[data-spot='4']")
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_selector("#history li >> nth=1")
    assert len(played(page)) == 2


def test_the_list_is_sorted_only_when_asked(page, sit):
    sit("connect4", "727272")
    page.wait_for_selector(".value")
    moves = page.locator("#moves button span:first-child")
    assert moves.all_inner_texts() == list("1234567")
    page.click("#sort")
    assert moves.first.inner_text() == "7"


def test_undo_ends_a_long_search(page, sit):
    sit("connect4", opponent=Searching(tdplay.Agent("connect4"), seconds=3000))
    page.uncheck("#values")
    click(page, 4)
    played(page, "theirs")
    page.click("#undo")
    page.select_option("#strength", "2 moves ahead")
    click(page, 3)
    page.wait_for_selector("#history li >> nth=1")
    assert played(page)[0] == "You: 3"


@pytest.mark.parametrize("game", [KALAH, PIG])
def test_a_text_board_is_labelled_and_keeps_its_sides(page, sit, game):
    def labels():
        played(page)
        return re.findall("First|Second", page.text_content("#board"))[:2]

    sit(game, opponent=Random())
    first = labels()
    page.select_option("#seat", index=1)
    assert labels() == first and len(set(first)) == 2


def test_a_black_checker_stands_out_on_the_bar(page, sit):
    sit("backgammon", "XGID=-b----E-C---eE---c-e----AA:0:0:1:31:0:0:0:0:10")
    played(page)
    colour = page.get_attribute(".bar", "fill")
    assert sum(bytes.fromhex(colour[1:])) > 300 and page.locator(".target").count() == 1


def test_a_phone_on_its_side_shows_the_whole_board(page, sit):
    page.set_viewport_size({"width": 740, "height": 340})
    sit("checkers")
    played(page)
    box = page.locator("#board svg").bounding_box()
    page.set_viewport_size({"width": 1280, "height": 720})
    assert box["y"] >= 0 and 250 < box["y"] + box["height"] <= 340


def test_a_board_of_emoji_is_not_clipped(page):
    page.set_content(text.draw("\N{GRINNING FACE}\N{BLACK CHESS KING}" * 10))
    line, picture = (page.locator(each).bounding_box() for each in ("text", "rect"))
    assert picture["width"] / 2 < line["x"] + line["width"] <= picture["x"] + picture["width"]


def test_backgammon_shows_what_the_opponent_did(page, sit):
    sit("backgammon", "4HPwATDgc/ABMA:31")
    click(page, 8, 5, 6, 5)
    page.wait_for_selector("#history li >> nth=1")
    assert played(page)[1] in page.inner_text("#note")
    assert page.locator(".last .die").count() >= 2 and page.locator(".moved").count() >= 1


def test_backgammon_with_the_cube_and_then_a_review(page):
    agent = tdplay.pretrained("backgammon")
    start = agent.game.position("4HPwATDgc/ABMA:31")
    with serving(Searching(agent), start, seed=0, cube=True) as server:
        page.goto(server.url)
        for move in ("8/5 6/5", "double"):
            page.click(f"[data-phase=yours] #moves button[value='{move}']")
        page.wait_for_selector("#note >> text=The cube is at 2, and is your opponent's")
        assert played(page)[-2:] == ["You: double", "Opponent: take"]
        with page.expect_popup() as opened:
            page.click("#review button")
        assert "no double" in opened.value.inner_text("tr.marked")


@pytest.mark.parametrize("way", [(10, 17, 26, 19, 10), (10, 19, 26, 17, 10)])
def test_a_king_goes_round_a_circle_either_way(page, sit, way):
    sit("checkers", "B:W14,15,22,23:BK10")
    click(page, *way)
    assert played(page, "over") == ["You: 10x17x26x19x10"]


def test_a_loss_does_not_look_like_a_win(page, sit):
    colours = []
    for notation, move in (("121212", 1), ("121272", 7)):
        sit("connect4", notation)
        click(page, move)
        played(page, "over")
        colours.append(page.evaluate("getComputedStyle(document.all.status).color"))
    assert page.inner_text("#status").startswith("You lose") and colours[0] != colours[1]
