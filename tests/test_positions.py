"""Games and positions as a user handles them."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdplay
from boards import CONNECT4, TICTACTOE, images, random_game

every_game = pytest.mark.parametrize("name", tdplay.games.names())


@every_game
def test_the_laws_hold(name):
    assert tdplay.check_game(name, games=200) is None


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
        assert f"is not a {name} position" in str(error)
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
