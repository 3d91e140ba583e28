"""Encoders, against cells worked out in plain Python."""

import numpy as np
import pytest

from boards import CONNECT4, STATES, TICTACTOE, VIEWS, grid, images, unfinished_positions
from tdplay.features import NTuples, OneHot, StateKeys

every_view = pytest.mark.parametrize(("game", "view"), VIEWS)
either = [False, True]


def assert_one_to_one(first, second):
    assert len(set(first)) == len(set(second)) == len(set(zip(first, second, strict=True)))


@every_view
@pytest.mark.parametrize("per_side", either)
def test_one_hot(game, view, per_side):
    positions = unfinished_positions(game, games=20)
    cells = np.array([grid(position, view).ravel() for position in positions])
    assert set(cells.ravel()) >= set(range(min(STATES[view], 6)))
    expected = np.eye(STATES[view])[cells][:, :, 1:].reshape(len(positions), -1)
    if per_side:
        movers = np.array([[position.mover] for position in positions])
        expected = np.hstack([expected * (movers == 0), expected * (movers == 1)])
    np.testing.assert_array_equal(OneHot(view=view, per_side=per_side).encode(positions), expected)


def test_a_cell_that_both_sides_threaten():
    position = CONNECT4.position("123567517263")
    cells = grid(position, "threats")
    assert cells[3, 1] == 6
    [encoded] = OneHot(view="threats").encode([position])
    np.testing.assert_array_equal(encoded, np.eye(7)[cells.ravel()][:, 1:].ravel())


@every_view
@pytest.mark.parametrize("symmetric", either)
@pytest.mark.parametrize("per_side", either)
def test_ntuples_have_one_input_for_each_reading(game, view, symmetric, per_side):
    tuples = [(0, 1, 2), (4,), (8, 3, 7, 5), *NTuples(count=10, length=7).cells(game)]
    encoder = NTuples(view=view, tuples=tuples, symmetric=symmetric, per_side=per_side)
    symmetries = np.array(game.symmetries()[: None if symmetric else 1])
    positions = unfinished_positions(game, games=20)
    readings = [
        (number, per_side * position.mover, *states)
        for position in positions
        for board in [grid(position, view).ravel()]
        for number, cells in enumerate(tuples)
        for states in board[symmetries[:, cells]].tolist()
    ]
    assert_one_to_one(encoder.encode(positions).ravel().tolist(), readings)


def test_random_tuples_are_connected_and_follow_the_seed():
    tuples = NTuples(count=70, length=8, seed=1).cells(CONNECT4)
    assert tuples == NTuples(count=70, length=8, seed=1).cells(CONNECT4)
    assert tuples != NTuples(count=70, length=8, seed=2).cells(CONNECT4)
    assert [len(set(cells)) for cells in tuples] == [8] * 70
    for cells in tuples:
        places = np.array([divmod(cell, 6) for cell in cells])
        assert all(abs(places[:n] - places[n]).max(axis=1).min() == 1 for n in range(1, 8))


def test_random_tuples_encode_as_the_same_tuples_given():
    drawn, positions = NTuples(count=40, length=5), unfinished_positions(CONNECT4)
    given = NTuples(tuples=drawn.cells(CONNECT4))
    np.testing.assert_array_equal(drawn.encode(positions), given.encode(positions))


@pytest.mark.parametrize("game", [TICTACTOE, CONNECT4])
@pytest.mark.parametrize("symmetric", either)
def test_keys_are_equal_just_where_boards_are(game, symmetric):
    positions = unfinished_positions(game, games=60)
    boards = [min(images(grid(position))[: None if symmetric else 1]) for position in positions]
    assert_one_to_one(StateKeys(symmetric=symmetric).encode(positions).tolist(), boards)
