"""The built-in games with dice, again in Python."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

BAR = 25
Side = tuple[int, ...]


class Backgammon:
    """A state is the checkers of the side on roll, the other side's, that side, its dice, and the
    steps of the last move. A side counts from its checkers that are off, through its 24 points.
    """

    has_dice, can_win = True, None

    def __init__(self, view: str, most: float) -> None:
        self.most = most

    def adopted(self, state: Any) -> Any:
        return state

    def start(self) -> Any:
        side = tuple({6: 5, 8: 3, 13: 5, 24: 2}.get(point, 0) for point in range(BAR + 1))
        return side, side, 0, (), None

    def mover(self, state: Any) -> int:
        return int(state[2])

    def cells(self, state: Any) -> Any:
        return state[0] + state[1]

    def outcome(self, state: Any) -> float | None:
        own, other, *_ = state
        return -min(self.most, 1 if own[0] else 2 + any(own[19:])) if other[0] == 15 else None

    def chances(self, state: Any) -> list[tuple[float, Any]]:
        is_opening = state[4] is None
        return [
            (1 / 15 if is_opening else (1 + (high > low)) / 36, (*state[:3], (high, low), ()))
            for high in range(1, 1 if state[3] else 7)
            for low in range(1, high + (not is_opening))
        ]

    def stepped(self, own: Side, other: Side, start: int, end: int) -> tuple[Side, Side]:
        ours, theirs = list(own), list(other)
        ours[start], ours[end] = ours[start] - 1, ours[end] + 1
        if end and theirs[BAR - end]:
            theirs[BAR - end], theirs[BAR] = 0, theirs[BAR] + 1
        return tuple(ours), tuple(theirs)

    def steps(self, own: Side, other: Side, die: int) -> Iterator[tuple[int, int]]:
        points = [BAR] if own[BAR] else [point for point in range(24, 0, -1) if own[point]]
        for start in points:
            if start > die and other[BAR - start + die] < 2:
                yield start, start - die
            elif points[0] <= 6 and (start == die or start == points[0] < die):
                yield start, 0

    def successors(self, state: Any) -> list[Any]:
        """As many dice as can be played must be, and of one alone the higher."""
        own, other, side, (high, low), _ = state
        by_dice: dict[tuple[int, int], dict[Any, Any]] = {(0, 0): {(own, other): ()}}
        for dice in [(high,) * 4] if high == low else [(high, low), (low, high)]:
            reached = by_dice[0, 0]
            for count, die in enumerate(dice, 1):
                reached = {
                    self.stepped(board[0], board[1], *step): (*steps, step)
                    for board, steps in reached.items()
                    for step in self.steps(board[0], board[1], die)
                }
                if reached:
                    by_dice.setdefault((count, sum(dice[:count])), {}).update(reached)
        ends = by_dice[max(by_dice)]
        return [(board[1], board[0], 1 - side, (), steps) for board, steps in ends.items()]

    def move_name(self, state: Any, after: Any) -> str:
        return " ".join(f"{start}/{end}" for start, end in after[4]) or "pass"

    def play(self, state: Any, text: str) -> Any:
        """A roll such as 31, or a move such as 8/5_6/5, with 25 for the bar and 0 for off."""
        if rolls := self.chances(state):
            dice = tuple(sorted(map(int, text), reverse=True))
            found = [rolled for _, rolled in rolls if rolled[3] == dice]
        else:
            board = state[:2]
            for step in text.replace("pass", "").replace("*", "").replace("_", " ").split():
                board = self.stepped(board[0], board[1], *map(int, step.split("/")))
            found = [after for after in self.successors(state) if after[1::-1] == board]
        if not found:
            raise ValueError(f"cannot play {text!r}")
        return found[0]


class Game2048:
    """A state is the 16 cells, with n for the tile 2^n, the new tiles that are due, and the name
    and the points of the last move.
    """

    def __init__(self, view: str) -> None:
        rows = [range(first, first + 4) for first in range(0, 16, 4)]
        columns = [range(first, 16, 4) for first in range(4)]
        down, right = ([line[::-1] for line in lines] for lines in (columns, rows))
        self.lines = {"up": columns, "down": down, "left": rows, "right": right}
        self.view = view

    def adopted(self, state: Any) -> Any:
        return state

    def start(self) -> Any:
        return (0,) * 16, 2, "", 0

    def mover(self, state: Any) -> int:
        return 0

    def cells(self, state: Any) -> Any:
        tiles = state[0]
        for gap in range(max(tiles) if self.view == "downgraded" else 0, 7, -1):
            if max(tiles) > 11 and gap not in tiles:
                tiles = [tile - (tile > gap) for tile in tiles]
        return tiles if self.view == "board" else [min(tile, 15) for tile in tiles]

    def outcome(self, state: Any) -> int | None:
        return None if 0 in state[0] or self.successors(state) else 0

    def chances(self, state: Any) -> list[tuple[float, Any]]:
        cells, due, *_ = state
        return [
            (chance / cells.count(0), ((*cells[:at], tile, *cells[at + 1 :]), due - 1, "", 0))
            for at in range(16 if due else 0)
            for tile, chance in ((1, 0.9), (2, 0.1))
            if not cells[at]
        ]

    def successors(self, state: Any) -> list[Any]:
        found = []
        for name, lines in self.lines.items():
            cells, points = [0] * 16, 0
            for line in lines:
                tiles = [state[0][at] for at in line if state[0][at]]
                for at in line:
                    cells[at] = tiles.pop(0) if tiles else 0
                    if tiles[:1] == [cells[at]]:
                        cells[at] = tiles.pop(0) + 1
                        points += 1 << cells[at]
            if tuple(cells) != state[0]:
                found.append((tuple(cells), 1, name, points))
        return found

    def reward(self, state: Any, after: Any) -> float:
        return float(after[3])

    def move_name(self, state: Any, after: Any) -> str:
        return str(after[2])
