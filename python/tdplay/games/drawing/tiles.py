"""The board of 2048."""

from tdplay.games.drawing import Drawable
from tdplay.games.drawing._shapes import DARK, LIGHT, label, picture, rectangle, spot

DIRECTIONS = ("up", "down", "left", "right")
_TILE, _EDGE, _SIZE = 80, 44, 408
_ARROWS = "\u25b2\u25bc\u25c0\u25b6"
_COLOURS = ("#eee4da", "#ede0c8", "#f2b179", "#f59563", "#f67c5f", "#f65e3b", "#edcf72", "#edc22e")


def svg(position: Drawable, seat: int | None) -> str:
    """Each margin is a place to click, numbered as in `DIRECTIONS`."""
    parts = [rectangle((0, 0, _SIZE, _SIZE), "#9c8b7a", rx=12)]
    for cell, tile in enumerate(str(position).split()[:16]):
        x, y = (_EDGE + _TILE * step for step in divmod(cell, 4)[::-1])
        rank = 0 if tile == "." else int(tile).bit_length() - 1
        fill = DARK if rank > 11 else _COLOURS[min(rank, len(_COLOURS)) - 1] if rank else "#bdac97"
        parts.append(rectangle((x + 3, y + 3, _TILE - 6, _TILE - 6), fill, rx=6))
        if rank:
            centre, size = (x + _TILE / 2, y + _TILE / 2), min(34, 105 / len(tile))
            ink = LIGHT if rank > 11 else DARK
            parts.append(label(centre, tile, ink, size, font_weight="bold", class_="tile"))
    far, inner = _SIZE - _EDGE, 4 * _TILE
    areas = (
        (_EDGE, 0, inner, _EDGE),
        (_EDGE, far, inner, _EDGE),
        (0, _EDGE, _EDGE, inner),
        (far, _EDGE, _EDGE, inner),
    )
    for number, (x, y, width, height) in enumerate(areas):
        centre = x + width / 2, y + height / 2
        parts += (
            label(centre, _ARROWS[number], LIGHT, 18),
            spot(number, (x, y, width, height), centre, 17),
        )
    return picture(_SIZE, _SIZE, "2048", parts)
