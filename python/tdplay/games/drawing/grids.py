"""The games of pieces in a row: tic-tac-toe and Connect-4."""

from collections.abc import Callable, Iterator
from itertools import product

from tdplay.games.drawing import Drawable
from tdplay.games.drawing._shapes import (
    DARK,
    GOLD,
    LIGHT,
    Point,
    circle,
    disc,
    label,
    picture,
    rectangle,
    spot,
    stroke,
)

RED, BLUE = "#d9453d", "#2a62b8"
DISCS = RED, GOLD

_Pieces = dict[tuple[int, int], int]  # the side on each column and row, from the top left


def _read(position: Drawable) -> _Pieces:
    return {
        (column, row): "XO".index(mark)
        for row, line in enumerate(str(position).splitlines())
        for column, mark in enumerate(line.split())
        if mark in "XO"
    }


def _wins(pieces: _Pieces, length: int, centre: Callable[[int, int], Point]) -> Iterator[str]:
    for (column, row), (right, down) in product(pieces, [(1, 0), (0, 1), (1, 1), (1, -1)]):
        cells = [(column + step * right, row + step * down) for step in range(length)]
        if all(pieces.get(cell) == pieces[column, row] for cell in cells):
            path = "M{} {}L{} {}".format(*centre(*cells[0]), *centre(*cells[-1]))
            yield stroke(path, DARK, 6, opacity=0.75, class_="win")


def tictactoe(position: Drawable, seat: int | None) -> str:
    def centre(column: int, row: int) -> Point:
        return 55 + 90 * column, 55 + 90 * row

    pieces = _read(position)
    parts = [
        rectangle((0, 0, 290, 290), LIGHT, rx=12),
        stroke("M100 16V274M190 16V274M16 100H274M16 190H274", "#cfc4ab", 3),
    ]
    for number, (row, column) in enumerate(product(range(3), repeat=2), 1):
        x, y = centre(column, row)
        side = pieces.get((column, row))
        if side == 0:
            cross = f"M{x - 22} {y - 22}l44 44m0 -44l-44 44"
            parts.append(stroke(cross, RED, 9, class_="piece", data_side=0))
        elif side == 1:
            parts.append(
                circle((x, y), 24, "none", stroke=BLUE, stroke_width=9, class_="piece", data_side=1)
            )
        parts.append(label((x - 34, y - 33), number, "#948a73", 9))
        parts.append(spot(number, (x - 43, y - 43, 86, 86), (x, y), 26))
    return picture(290, 290, "Tic-tac-toe", [*parts, *_wins(pieces, 3, centre)])


def connect4(position: Drawable, seat: int | None) -> str:
    def centre(column: int, row: int) -> Point:
        return 38 + 56 * column, 38 + 56 * row

    pieces = _read(position)
    parts = [rectangle((0, 0, 412, 372), BLUE, rx=14)]
    for column in range(7):
        landing = 0
        for row in range(6):
            if (side := pieces.get((column, row))) is None:
                landing = row
                parts.append(circle(centre(column, row), 23, LIGHT))
            else:
                parts.append(disc(centre(column, row), 23, DISCS[side], side))
        x, y = centre(column, landing)
        parts.append(label((x, 357), column + 1, LIGHT, 13))
        parts.append(spot(column + 1, (x - 28, 6, 56, 362), (x, y), 22))
    return picture(412, 372, "Connect-4", [*parts, *_wins(pieces, 4, centre)])
