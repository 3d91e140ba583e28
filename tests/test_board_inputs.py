"""The inputs for checkers and backgammon, worked out in plain NumPy from the notation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import backgammon_boards
import checkers_boards
from boards import BACKGAMMON, CHECKERS, unfinished_positions
from tdplay.features import OneHot, Tesauro, Unary


def checkers_cells(position):
    """White sees the board turned round."""
    cells = np.zeros(32, int)
    for square, piece in checkers_boards.pieces_of(position).items():
        cells[square - 1] = 1 + ("wWbB" if position.mover else "bBwW").index(piece)
    return cells[::-1] if position.mover else cells


def plain_moves(cells):
    """Of the side whose pieces are 1 and 2, and whose men go up the numbers."""
    at = {(n // 4, 2 * (n % 4) + 1 - n // 4 % 2): cell for n, cell in enumerate(cells)}
    return sum(
        at.get((row + forward, column + sideways)) == 0
        for (row, column), cell in at.items()
        for forward in {1: [1], 2: [1, -1]}.get(cell, [])
        for sideways in (1, -1)
    )


@given(st.sampled_from("BW"), checkers_boards.boards())
def test_checkers(mover, pieces):
    position = CHECKERS.position(checkers_boards.fen(mover, pieces))
    cells = checkers_cells(position)
    board = np.eye(5)[cells][:, 1:].reshape(128)
    np.testing.assert_array_equal(OneHot().encode([position])[0], board)

    _, men, kings, their_men, their_kings = np.bincount(cells, minlength=5)
    turned = np.array([0, 3, 4, 1, 2])[cells[::-1]]
    counts = [men, kings, plain_moves(cells), their_men, their_kings, plain_moves(turned)]
    counts.append(6 + men + kings - their_men - their_kings)
    expected = [*board, *np.eye(13)[np.clip(counts, 0, 12)][:, 1:].ravel()]
    np.testing.assert_array_equal(OneHot(view="counts").encode([position])[0], expected)


def tesauro_inputs(sides):
    inputs = []
    for off, *points, bar in sides:
        for count in points:
            inputs += [count >= 1, count >= 2, count >= 3, max(count - 3, 0) / 2]
        inputs += [bar / 2, off / 15]
    return [*inputs, 1, 0]


def assert_backgammon_inputs(positions):
    sides = np.array([backgammon_boards.sides_of(position) for position in positions])
    assert Tesauro().encode(positions).shape == (len(positions), 198)
    np.testing.assert_allclose(Tesauro().encode(positions), [*map(tesauro_inputs, sides)], 1e-6)
    unary = sides[..., None] > np.arange(15)
    np.testing.assert_array_equal(Unary().encode(positions), unary.reshape(len(positions), -1))


def test_backgammon_in_play():
    assert_backgammon_inputs(unfinished_positions(BACKGAMMON))


@given(backgammon_boards.boards)
def test_backgammon_on_contrived_boards(sides):
    assert_backgammon_inputs([BACKGAMMON.position(backgammon_boards.position_id(*sides))])


def test_tesauros_inputs_are_for_backgammon_alone():
    with pytest.raises(ValueError, match="backgammon"):
        Tesauro().encode([CHECKERS.start()])
