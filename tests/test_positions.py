"""Games and positions as a user handles them."""

import contextlib
import copy
import itertools
import pickle
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdplay
from boards import CONNECT4, SMALL_GAMES, TICTACTOE, images, random_game

every_game = pytest.mark.parametrize("name", SMALL_GAMES)


@every_game
def test_the_laws_hold(name):
    assert tdplay.check_game(name, games=50) is None


@every_game
def test_positions_survive_notation_pickling_and_copying(name):
    game = tdplay.game(name)
    for position in random_game(game, seed=0):
        for twin in (
            game.position(position.notation),
            pickle.loads(pickle.dumps(position)),
            copy.deepcopy(position),
            eval(repr(position)),
        ):
            assert (twin, hash(twin), twin.game) == (position, hash(position), game)


@every_game
@given(text=st.text("0123456789 ,", max_size=50) | st.text(st.characters(), max_size=8))
def test_any_text_is_a_position_or_a_clear_error(name, text):
    game = tdplay.game(name)
    try:
        position = game.position(text)
    except ValueError as error:
        assert f"is not a {game.name} position" in str(error)
    else:
        assert game.position(position.notation) == position


def test_positions_are_immutable():
    position = CONNECT4.position("4453")
    assert position.play("4").notation == "44534"
    assert position.notation == "4453"
    with pytest.raises(AttributeError):
        position.notation = "1"


def test_equality_ignores_the_order_of_moves_but_not_the_game():
    assert len({CONNECT4.position("1234"), CONNECT4.position("3412")}) == 1
    assert CONNECT4.position("12") != CONNECT4.position("21")
    assert CONNECT4.start() != TICTACTOE.start()
    assert CONNECT4.start() != ""


def test_text_boards():
    assert str(TICTACTOE.position("519")) == "O . .\n. X .\n. . X"
    bottom = [". . . O . . .", ". . O X X . .", "1 2 3 4 5 6 7"]
    assert str(CONNECT4.position("4453")).splitlines()[-3:] == bottom


@every_game
@pytest.mark.parametrize("seed", range(5))
def test_a_printed_board_reads_back(name, seed):
    game = tdplay.game(name)
    for position in [game.start(), *random_game(game, seed=seed)]:
        for text in (str(position), textwrap.indent(f"{position}\n", "  ").replace("\n", "\r\n")):
            twin = pickle.loads(pickle.dumps(game.position(text)))
            assert (twin, twin.mover, str(twin)) == (position, position.mover, str(position))
            assert game.position(twin.notation) == position


def test_only_the_tictactoe_boards_of_real_games_are_read():
    read = 0
    for cells in itertools.product(".XO", repeat=9):
        with contextlib.suppress(ValueError):
            read += str(TICTACTOE.position("".join(cells))).split() == list(cells)
    assert read == 5478


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("connect4", "." * 41, "42 cells"),
        ("connect4", "X" + "." * 41, "column 1 has a piece above"),
        ("connect4", "." * 40 + "XX", "X moves first"),
        ("connect4", "." * 28 + "X......O......", "no game reaches"),
        ("checkers", str(tdplay.game("checkers").start()).replace("b", "", 1), "32 squares"),
        ("backgammon", str(tdplay.game("backgammon").start()).replace("167", "9"), "totals"),
    ],
)
def test_an_impossible_board_is_refused(name, text, reason):
    with pytest.raises(ValueError, match=reason):
        tdplay.game(name).position(text)


@pytest.mark.parametrize(("game", "shape"), [(TICTACTOE, (3, 3)), (CONNECT4, (7, 6))])
def test_symmetries(game, shape):
    expected = images(np.arange(np.prod(shape)).reshape(shape))
    assert sorted(map(tuple, game.symmetries())) == sorted(expected)
    assert tuple(game.symmetries()[0]) == expected[0]


def test_a_win_on_the_last_cell_is_not_a_draw():
    position = CONNECT4.position("211131416572345677654327654322345677654321")
    assert (position.mover, position.outcome) == (0, -1)


@pytest.mark.parametrize(
    ("game", "notation", "move", "reason"),
    [
        (CONNECT4, "111111", "1", "full"),
        (CONNECT4, "1212121", "3", "over"),
        (CONNECT4, "44", "0", "1 to 7"),
        (CONNECT4, "44", "8", "1 to 7"),
        (TICTACTOE, "5", "5", "taken"),
        (TICTACTOE, "14253", "6", "over"),
        (TICTACTOE, "", "x", "1 to 9"),
    ],
)
def test_an_illegal_move_is_named_with_the_reason(game, notation, move, reason):
    with pytest.raises(ValueError, match=f"'{move}'.*{reason}"):
        game.position(notation).play(move)
    with pytest.raises(ValueError, match=f"move {len(notation) + 1}.*'{move}'.*{reason}"):
        game.position(notation + move)
