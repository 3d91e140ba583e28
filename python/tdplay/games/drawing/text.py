"""Any game's board, as its own text."""

from html import escape
from unicodedata import east_asian_width

from tdplay.games.drawing import Drawable
from tdplay.games.drawing._shapes import DARK, LIGHT, element, picture, rectangle

_SIZE, _LETTER, _LINE, _MARGIN = 16, 9.7, 21, 16


def draw(board: str) -> str:
    # XML has no way to write a control character.
    lines = [
        "".join(letter if letter.isprintable() else " " for letter in line)
        for line in board.expandtabs().splitlines()
    ]
    width = 2 * _MARGIN + _LETTER * max(map(_columns, lines), default=0)
    height = 2 * _MARGIN + _LINE * len(lines)
    rows = "".join(
        element(
            "text",
            escape(line).replace(" ", "\N{NO-BREAK SPACE}"),
            x=_MARGIN,
            y=_MARGIN + _SIZE + _LINE * row,
        )
        for row, line in enumerate(lines)
    )
    words = element("g", rows, fill=DARK, font_family="monospace", font_size=_SIZE)
    return picture(width, height, "Board", [rectangle((0, 0, width, height), LIGHT, rx=10), words])


def _columns(line: str) -> float:
    """An emoji is a little wider than two letters."""
    return sum(
        2.4 if east_asian_width(letter) in "WF" else 1 + (letter > "\u2190") / 2 for letter in line
    )


def svg(position: Drawable, seat: int | None) -> str:
    return draw(str(position))
