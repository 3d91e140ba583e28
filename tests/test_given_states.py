"""Positions made from a user's own states."""

import enum
import pickle
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest

import tdplay
from own_games import EXAMPLES, Nim
from tdplay.games.user_games._literals import Literals


def recorded_from(position):
    script = np.zeros(1, np.uint16), np.ones(1, np.uint64), np.zeros(1, np.float32)
    return tdplay.experience.Games(position.game, *script, starts=[position])


def assert_works_everywhere(position, folder):
    game, random = position.game, tdplay.players.Random()
    later = position.play(position.legal_moves()[0])
    for each in (position, later):
        assert game.position(each.notation) == each == pickle.loads(pickle.dumps(each))
        assert repr(each.notation) in repr(each)
    agent = tdplay.Agent(game)
    agent.train(games=2, starts=[position], progress=False)
    assert agent.move(position, depth=2) in position.legal_moves()
    assert tdplay.match(agent, random, games=2, start=position).games == 2
    recorded_from(position).save(folder / "games")
    assert tdplay.experience.load(folder / "games", game=game)[0].positions[0] == position


def test_a_python_state(tmp_path):
    game = tdplay.game(Nim)
    position = game.position_of((7, 1))
    assert (game.state(position), position.mover) == ((7, 1), 1)
    assert_works_everywhere(position, tmp_path)
    for bad in ((7,), (7, 2), ("seven", 0), [7, 1], None):
        with pytest.raises((ValueError, TypeError), match="state"):
            game.position_of(bad)


def test_a_compiled_state(tmp_path):
    pytest.importorskip("numba")
    game = tdplay.game(f"{EXAMPLES}/breakthrough.py:game")
    state = [1] + [0] * 62 + [2, 1]
    position = game.position_of(state)
    assert (game.state(position).tolist(), position.legal_moves()) == (state, ["h8g7", "h8h7"])
    assert_works_everywhere(position, tmp_path)
    for bad in (state[1:], [300, *state[1:]], [1.5, *state[1:]], [9, *state[1:]], "text", None):
        with pytest.raises(ValueError, match="state of Breakthrough"):
            game.position_of(bad)


def test_a_state_of_open_spiel(tmp_path):
    pyspiel = pytest.importorskip("pyspiel")
    game = tdplay.game("open_spiel:connect_four")
    state = pyspiel.load_game("connect_four").new_initial_state().child(3).child(2)
    position = game.position_of(state)
    state.apply_action(0)
    assert game.state(position).history() == [3, 2]
    assert_works_everywhere(position, tmp_path)
    with pytest.raises(ValueError, match="not legal"):
        game.position('@"3,99"')
    with pytest.raises(TypeError, match="expected a state"):
        game.position_of(pyspiel.load_game("othello").new_initial_state())


class Side(enum.Enum):
    RED = 0
    BLUE = 1


class Square(NamedTuple):
    row: int
    column: int


@dataclass(frozen=True, slots=True)
class Board:
    side: Side
    pieces: object


def test_states_read_back_as_they_were():
    literals = Literals(Board(Side.RED, [Square(0, 0)]))
    state = Board(Side.BLUE, [frozenset({Square(1, -2)}), {'"é': (None,)}, b"\0", 0.5, set()])
    assert literals.read(literals.write(state)) == state
    array = literals.read(literals.write(np.eye(2, dtype=np.int8)))
    assert (array.dtype, array.tolist()) == (np.int8, [[1, 0], [0, 1]])


@pytest.mark.parametrize("text", ["print(1)", "(1).real", "bytearray(10)", "array([1],'O')", "(("])
def test_only_data_is_read(text):
    with pytest.raises(ValueError, match="not a written state"):
        Literals(0).read(text)


def test_a_state_with_no_text_can_be_played_but_not_saved(tmp_path):
    game = tdplay.game(Nim)
    position = game.position_of((Fraction(5), 0))
    assert game.position(position.notation) == position
    tdplay.Agent(game).train(games=2, starts=[position], progress=False)
    games = recorded_from(position)
    with pytest.raises(ValueError, match="cannot write the state"):
        games.save(tmp_path / "games")
