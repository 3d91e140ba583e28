"""Reads the printed board of a game whose notation is its moves, by finding moves that reach it."""

import re
from collections.abc import Iterator

from tdplay import _core

_MARKS = "XO"
_COLUMN_NUMBERS = re.compile(r"^[ \t]*1[ \t\r\d]*$", re.MULTILINE)


def is_board(game: _core.Game, text: str) -> bool:
    """Whether the game fills an empty grid with marks, and the text draws such a grid."""
    cells = _cells(text)
    return (
        len(cells) > 1 and set(cells) <= set(".XO") and set(_cells(game.start().board())) == {"."}
    )


def position(game: _core.Game, text: str) -> _core.Position:
    """Of the orders of moves that give the board, any one serves: the position is the same."""
    start, cells = game.start(), _cells(text)
    moves, size = start.legal_moves(), len(_cells(start.board()))
    if len(cells) != size:
        raise ValueError(f"a board has {size} cells, and this has {len(cells)}")
    # What each move has played, from the bottom up. Without gravity a stack is one cell.
    stacks = [cells[first :: len(moves)][::-1].rstrip(".") for first in range(len(moves))]
    for move, stack in zip(moves, stacks, strict=True):
        if "." in stack:
            raise ValueError(f"column {move} has a piece above an empty cell")
    if cells.count("X") - cells.count("O") not in (0, 1):
        raise ValueError("X moves first, so it has as many pieces as O, or one more")
    for order in _orders(stacks):
        try:
            return game.parse("".join(moves[stack] for stack in order))
        except ValueError:  # the game was won before this last move
            continue
    raise ValueError("no game reaches this board")


def _cells(text: str) -> str:
    return re.sub(r"[\s|/]", "", _COLUMN_NUMBERS.sub("", text)).upper()


def _orders(stacks: list[str]) -> Iterator[list[int]]:
    """For each stack that could have been played last, one order in which the sides alternate."""
    dead_ends: set[tuple[int, ...]] = set()

    def orders(heights: tuple[int, ...]) -> Iterator[list[int]]:
        if not any(heights):
            yield []
        mark = _MARKS[(sum(heights) - 1) % 2]
        # Taking from the tallest first leaves the most choices.
        for last in sorted(range(len(stacks)), key=heights.__getitem__, reverse=True):
            height = heights[last]
            before = (*heights[:last], height - 1, *heights[last + 1 :])
            if height and stacks[last][height - 1] == mark and before not in dead_ends:
                if (order := next(orders(before), None)) is None:
                    dead_ends.add(before)
                else:
                    yield [*order, last]

    return orders(tuple(map(len, stacks)))
