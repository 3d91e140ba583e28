"""A user's grid as it stays still on a page, and the cells that each move is made by."""

import random
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay.games._game import Game, Position
from tdplay.games.drawing import cells

type Board = NDArray[np.uint8]

_MOST_KINDS = 9
_SAMPLED_MOVES = 200
_TURNS = (np.asarray, np.flipud, np.fliplr, lambda board: board[::-1, ::-1], np.transpose)


def svg(position: Any, seat: int | None) -> str:
    return cells.draw(board_of(position).tolist(), _states(position.game) > _MOST_KINDS)


def board_of(position: Position) -> Board:
    """As the first side sees it."""
    board = _seen(position)
    if position.mover != 1 or position.game.players != 2:
        return board
    turn, states = _second_view(position.game)
    return np.asarray(states[_TURNS[turn](board)])


def path_of(before: Board, after: Board) -> tuple[int, ...]:
    """The cell that a piece leaves and the one that it reaches, or else the cells it fills."""
    old, new = before.ravel(), after.ravel()
    changed = np.flatnonzero(old != new).tolist()
    for start, end in product(changed, repeat=2):
        if old[start] and not new[start] and new[end] == old[start]:
            return start, end
    emptied, filled = ([cell for cell in changed if not each[cell]] for each in (new, old))
    return (*emptied[:1], *filled[:2])


def _seen(position: Position) -> Board:
    rows, columns = position.game.view("board").shape
    return _core.observe([position.native], 0)[: rows * columns].reshape(rows, columns)


def _states(game: Game) -> int:
    rows, columns = (view := game.view("board")).shape
    return max(view.states[: rows * columns])


@cache
def _second_view(game: Game) -> tuple[int, Board]:
    """Rules may turn the board for the second side, and swap the colours. Undoing that rightly is
    what makes moves change the fewest cells.
    """
    rng, position, pairs = random.Random(0), game.start(), []
    for _ in range(_SAMPLED_MOVES):
        if position.outcome is not None:
            position = game.start()
        rolls = position.chances()
        after = rng.choice(rolls)[0] if rolls else position.play(rng.choice(position.legal_moves()))
        if after.mover != position.mover:
            pairs.append(
                [_seen(each) for each in (after, position)[:: 1 if position.mover else -1]]
            )
        position = after
    same = np.arange(256, dtype=np.uint8)
    half = (_states(game) - 1) // 2
    first_two, neighbours, halves = same.copy(), same.copy(), same.copy()
    first_two[1:3] = 2, 1
    neighbours[1 : 2 * half + 1] = same[1 : 2 * half + 1].reshape(-1, 2)[:, ::-1].ravel()
    halves[1 : 2 * half + 1] = np.roll(same[1 : 2 * half + 1], half)
    rows, columns = game.view("board").shape
    return min(
        product(range(len(_TURNS) - (rows != columns)), (same, first_two, neighbours, halves)),
        key=lambda view: sum(
            np.count_nonzero(one != view[1][_TURNS[view[0]](other)]) for one, other in pairs
        ),
    )
