"""The checkers board."""

from typing import NamedTuple

from tdplay.games.drawing import Drawable
from tdplay.games.drawing._shapes import (
    DARK,
    GOLD,
    LIGHT,
    PAPER,
    WOOD,
    disc,
    element,
    label,
    picture,
    rectangle,
    spot,
)

_SQUARE, _FRAME = 50, 10
_CROWN = "m-10 7l-2 -13l7 5l5 -9l5 9l7 -5l-2 13z"


class Piece(NamedTuple):
    side: int
    king: bool


Board = dict[int, Piece]  # by square, 1 to 32


def read(position: Drawable) -> Board:
    return {
        int(piece.removeprefix("K")): Piece("BW".index(field[0]), piece.startswith("K"))
        for field in position.notation.split(":")[1:3]
        for piece in field[1:].split(",")
        if piece
    }


def place(square: int) -> tuple[int, int]:
    """Its column and row, with Black's home at the top."""
    row, index = divmod(square - 1, 4)
    return 2 * index + 1 - row % 2, row


def draw(board: Board, turned: bool) -> str:
    """`turned` puts Black at the bottom."""
    size = 8 * _SQUARE + 2 * _FRAME
    parts = [
        rectangle((0, 0, size, size), WOOD, rx=10),
        rectangle((_FRAME, _FRAME, 8 * _SQUARE, 8 * _SQUARE), PAPER),
    ]
    for square in range(1, 33):
        left, top = (_FRAME + _SQUARE * n for n in place(33 - square if turned else square))
        area, (x, y) = (left, top, _SQUARE, _SQUARE), (left + _SQUARE / 2, top + _SQUARE / 2)
        parts += [rectangle(area, "#9a6b45"), label((left + 7, top + 6), square, PAPER, 8)]
        if piece := board.get(square):
            parts.append(disc((x, y), 19, (DARK, LIGHT)[piece.side], piece.side))
            if piece.king:
                crown = f"M{x} {y}{_CROWN}"
                parts.append(element("path", d=crown, fill=GOLD, stroke=WOOD, class_="crown"))
        parts.append(spot(square, area, (x, y), 20))
    return picture(size, size, "Checkers", parts)


def svg(position: Drawable, seat: int | None) -> str:
    return draw(read(position), turned=seat == 0)
