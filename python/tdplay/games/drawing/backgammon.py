"""The backgammon board."""

from collections.abc import Iterator, Sequence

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
    element,
    label,
    picture,
    rectangle,
    spot,
)

OFF, BAR = 0, 25
Side = tuple[int, ...]  # checkers off, on points 1 to 24 by the side's own numbers, and on the bar
Board = tuple[Side, Side]

_COLOURS = (DARK, LIGHT)
_WIDTH, _HEIGHT, _TOP, _LEFT = 596, 460, 24, 12
_POINT, _LENGTH, _RADIUS, _TALLEST = 40, 180, 17, 5
_BAR_X, _TRAY_X, _MIDDLE = _LEFT + 6.5 * _POINT, 564, _HEIGHT / 2
# Places in a grid of three by three.
_PIPS = {1: "4", 2: "26", 3: "246", 4: "0268", 5: "02468", 6: "023568"}


def read(position: Drawable) -> Board:
    letters = position.exact_notation.removeprefix("XGID=")[: BAR + 1]

    def side(points: str, one: str) -> Side:
        counts = [ord(letter) - ord(one) + 1 for letter in points]
        counts = [count if 1 <= count <= 15 else 0 for count in counts]
        return 15 - sum(counts), *counts

    return side(letters[1:], "A"), side(letters[-2::-1], "a")


def draw(
    board: Board, seat: int, mover: int, dice: Sequence[int], last: Drawable | None = None
) -> str:
    """The home of `seat` is at the bottom right, and the points have its numbers.

    `last` is the position before the other side's move, whose dice and checkers are then marked.
    """
    parts = [rectangle((0, 0, _WIDTH, _HEIGHT), WOOD, rx=10)]
    for left in (_LEFT, _LEFT + 7 * _POINT):
        parts.append(rectangle((left, _TOP, 6 * _POINT, _HEIGHT - 2 * _TOP), PAPER))
    parts.append(rectangle((_BAR_X - 19, _TOP, 38, _HEIGHT - 2 * _TOP), "#a98560", class_="bar"))
    for point in range(1, BAR):
        parts += _point(board, seat, point)
    for side, top in ((seat, False), (1 - seat, True)):
        parts += _stack(_BAR_X, top, board[side][BAR], side)
        parts += _tray(top, board[side], side)
    parts.append(_spot(BAR, _BAR_X, False, board[seat][BAR]))
    parts.append(_spot(OFF, _TRAY_X, False, 3))
    parts += _dice(dice, mover, seat)
    if last is not None and last.mover != seat:
        parts.append(
            element("g", "".join(_dice(last.dice, last.mover, seat)), opacity=0.6, class_="last")
        )
        parts += _moved(read(last)[last.mover], board[last.mover])
    return picture(_WIDTH, _HEIGHT, "Backgammon", parts)


def _dice(dice: Sequence[int], side: int, seat: int) -> Iterator[str]:
    middle = _BAR_X + 3.5 * _POINT * (1 if side == seat else -1)
    for index, face in enumerate(dice):
        yield _die((middle + 42 * (index - (len(dice) - 1) / 2), _MIDDLE), face, side)


def _moved(before: Side, after: Side) -> Iterator[str]:
    """A ring on each checker that the far side has moved, and a faint one where each was."""
    for point in range(1, BAR):
        has_come = after[point] > before[point]
        look: dict[str, str] = {"class_": "moved"} if has_come else {"stroke_dasharray": "3 4"}
        for height in range(*sorted((before[point] + 1, after[point] + 1))):
            centre = _checker(*_place(BAR - point), height)
            yield circle(
                centre,
                _RADIUS - 1,
                "none",
                stroke=GOLD if has_come else WOOD,
                stroke_width=2.5,
                **look,
            )


def _place(point: int) -> tuple[float, bool]:
    """Its middle, and whether it is on the top edge."""
    column = point - 13 if point > 12 else 12 - point
    return _LEFT + _POINT * (column + (column >= 6) + 0.5), point > 12


def _y(top: bool, inwards: float) -> float:
    return _TOP + inwards if top else _HEIGHT - _TOP - inwards


def _checker(x: float, top: bool, height: int) -> Point:
    return x, _y(top, _RADIUS * (2 * min(max(height, 1), _TALLEST) - 1) + 1)


def _spot(name: int, x: float, top: bool, height: int) -> str:
    area = (x - _POINT / 2, _y(top, 0 if top else _LENGTH), _POINT, _LENGTH)
    return spot(name, area, _checker(x, top, height), _RADIUS)


def _point(board: Board, seat: int, point: int) -> Iterator[str]:
    x, top = _place(point)
    corners = f"{x - 19},{_y(top, 0)} {x + 19},{_y(top, 0)} {x},{_y(top, _LENGTH)}"
    yield element("polygon", points=corners, fill=("#b5533c", "#c2a273")[point % 2])
    yield label((x, _y(top, -12)), point, PAPER, 11)
    own, other = board[seat][point], board[1 - seat][BAR - point]
    yield from _stack(x, top, own + other, seat if own else 1 - seat)
    yield _spot(point, x, top, own)


def _stack(x: float, top: bool, count: int, side: int) -> Iterator[str]:
    for height in range(1, min(count, _TALLEST) + 1):
        yield disc(_checker(x, top, height), _RADIUS, _COLOURS[side], side)
    if count > _TALLEST:
        yield label(_checker(x, top, count), count, _COLOURS[1 - side], 14, font_weight="bold")


def _tray(top: bool, checkers: Side, side: int) -> Iterator[str]:
    yield rectangle((_TRAY_X - 20, _y(top, 0 if top else _LENGTH), 40, _LENGTH), "#8a6a4c", rx=4)
    for index in range(checkers[OFF]):
        edge = (_TRAY_X - _RADIUS, _y(top, 9 + 11.5 * index) - 5, 2 * _RADIUS, 10)
        yield rectangle(edge, _COLOURS[side], rx=3, class_="off")
    pips = sum(point * count for point, count in enumerate(checkers))
    yield label((_TRAY_X, _y(top, _LENGTH + 12)), f"{pips} pips", PAPER, 10)


def _die(centre: Point, face: int, side: int) -> str:
    x, y = centre
    parts = [rectangle((x - 16, y - 16, 32, 32), _COLOURS[side], rx=6, stroke=WOOD)]
    for pip in _PIPS[face]:
        row, column = divmod(int(pip), 3)
        parts.append(circle((x + 8 * (column - 1), y + 8 * (row - 1)), 3, _COLOURS[1 - side]))
    return element("g", "".join(parts), class_="die", data_face=face)


def svg(position: Drawable, seat: int | None) -> str:
    viewer = position.mover if seat is None else seat
    return draw(read(position), viewer, position.mover, position.dice)
