"""Any grid of numbered states."""

from collections.abc import Sequence

from tdplay.games.drawing._shapes import (
    DARK,
    GOLD,
    LIGHT,
    PAPER,
    disc,
    label,
    picture,
    rectangle,
    spot,
)

_CELL, _FRAME = 44, 10
_COLOURS = (DARK, LIGHT, "#d9453d", "#2a62b8", GOLD, "#12a06b", "#8e5bb5", "#8a6a4c")


def draw(rows: Sequence[Sequence[int]], are_counts: bool) -> str:
    """State 0 is empty. The others are kinds of piece, or else numbers to show."""
    width, height = (2 * _FRAME + _CELL * len(line) for line in (rows[0], rows))
    parts = [rectangle((0, 0, width, height), "#c9a568", rx=12)]
    for cell, state in enumerate(state for row in rows for state in row):
        x, y = (_FRAME + _CELL * step for step in divmod(cell, len(rows[0]))[::-1])
        centre = x + _CELL / 2, y + _CELL / 2
        parts.append(rectangle((x + 1, y + 1, _CELL - 2, _CELL - 2), PAPER))
        if state and not are_counts:
            parts.append(disc(centre, 18, _COLOURS[(state - 1) % len(_COLOURS)], state - 1))
        if state and (are_counts or state > 2):
            parts.append(label(centre, state, DARK if are_counts else LIGHT, 16))
        parts.append(spot(cell, (x, y, _CELL, _CELL), centre, 18))
    return picture(width, height, "Board", parts)
