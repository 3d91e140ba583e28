"""Any board that is printed with labels: a line of columns, its rows, and the side to move."""

import re
from collections.abc import Iterator

from tdplay.games.drawing import Drawable
from tdplay.games.drawing._shapes import (
    DARK,
    GOLD,
    LIGHT,
    PAPER,
    WOOD,
    Point,
    circle,
    disc,
    label,
    picture,
    rectangle,
    spot,
    stroke,
)

BLACK_AND_WHITE = DARK, LIGHT
_CELL, _LETTERS = 44, 26


def spots(move: str) -> tuple[int, ...]:
    """The number of each cell that a move names, as "a2a3" names two."""
    return tuple(
        _LETTERS * (int(row) - 1) + ord(column) - ord("a")
        for column, row in re.findall(r"([a-z])(\d+)", move)
    )


def svg(
    position: Drawable,
    seat: int | None,
    colours: tuple[str, str] = BLACK_AND_WHITE,
    block: int | None = None,
) -> str:
    """`block` is the size of the small boards that make up this one."""
    header, *lines, _ = str(position).splitlines()
    names = header.split()
    columns, rows = len(names), len(lines)
    slant = (len(lines[-1]) - len(lines[0])) / 2 / max(rows - 1, 1)  # in cells for each row

    def centre(column: float, row: float) -> Point:
        return _CELL * (1.25 + column + slant * row), _CELL * (1.25 + row)

    def line(*ends: tuple[float, float]) -> str:
        return "M" + "L".join("{:g} {:g}".format(*centre(*end)) for end in ends)

    width, height = centre(columns, rows)
    parts = [rectangle((0, 0, width, height), "#c9a568", rx=12)]
    parts += (label(centre(column, -0.9), name, WOOD, 14) for column, name in enumerate(names))
    for row, text in enumerate(lines):
        words = text.split()
        number = "".join(words[:-columns])
        parts.append(label(centre(-0.9, row), number, WOOD, 14))
        for column, mark in enumerate(words[-columns:]):
            parts += _cell(centre(column, row), mark, colours, is_hexagon=slant > 0)
            if number:
                x, y = centre(column, row)
                area = (x - _CELL / 2, y - _CELL / 2, _CELL, _CELL)
                parts.append(spot(spots(names[column] + number)[0], area, (x, y), 18))
    for column, name in enumerate(names):
        if name.isdecimal():  # a move is a whole column
            x, y = centre(column, 0)
            parts.append(spot(int(name), (x - _CELL / 2, 0, _CELL, height), (x, y), 18))
    if slant:  # each side's edges
        for far in (-0.65, rows - 0.35):
            parts.append(stroke(line((-0.3, far), (columns - 0.7, far)), colours[0], 4))
            parts.append(stroke(line((far, -0.3), (far, rows - 0.7)), colours[1], 4))
    for far in range(block, rows, block) if block else ():
        across = line((-0.5, far - 0.5), (columns - 0.5, far - 0.5))
        parts.append(stroke(across + line((far - 0.5, -0.5), (far - 0.5, rows - 0.5)), WOOD, 3))
    return picture(width, height, "Board", parts)


def _cell(centre: Point, mark: str, colours: tuple[str, str], is_hexagon: bool) -> Iterator[str]:
    (x, y), half = centre, _CELL / 2 - 1
    if is_hexagon:
        yield circle(centre, half, PAPER)
    else:
        yield rectangle((x - half, y - half, 2 * half, 2 * half), PAPER)
    if mark == "*":
        yield circle(centre, 4, GOLD)
    elif mark in "XO":
        yield disc(centre, 18, colours["XO".index(mark)], "XO".index(mark))
