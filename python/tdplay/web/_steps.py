"""A backgammon turn, one die at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from tdplay.games import Position
from tdplay.games.drawing.backgammon import BAR, OFF, Board, read

Step = tuple[int, int]  # from and to
_HOME = 6


class Stage(NamedTuple):
    board: Board
    dice: tuple[int, ...]  # those still to play


class Steps:
    """The core lists whole turns. A step is legal if one of those can still be reached, which
    leaves to the core the rules about playing both dice, or the higher.
    """

    def __init__(self, position: Position) -> None:
        self._mover = position.mover
        self._moves = {read(position.play(move)): move for move in position.legal_moves()}
        self._legal: dict[Stage, dict[Step, Stage]] = {}
        dice = position.dice
        self.start = Stage(read(position), dice * 2 if dice[0] == dice[1] else dice)

    def legal(self, stage: Stage) -> dict[Step, Stage]:
        if stage not in self._legal:
            self._legal[stage] = {
                step: after
                for step, after in self._possible(stage)
                if self.legal(after) or self.move(after)
            }
        return self._legal[stage]

    def move(self, stage: Stage) -> str | None:
        """The whole turn, if it ends at this stage."""
        return None if any(self._possible(stage)) else self._moves.get(stage.board)

    def _possible(self, stage: Stage) -> Iterator[tuple[Step, Stage]]:
        own, other = stage.board[self._mover], stage.board[1 - self._mover]
        starts = [BAR] if own[BAR] else [point for point in range(1, BAR) if own[point]]
        for die in dict.fromkeys(stage.dice):
            left = list(stage.dice)
            left.remove(die)
            for start in starts:
                end = max(start - die, OFF)
                if end == OFF:
                    allowed = starts[-1] <= _HOME and start in (die, starts[-1])
                else:
                    allowed = other[BAR - end] < 2
                if allowed:
                    yield (start, end), Stage(self._moved(stage.board, start, end), tuple(left))

    def _moved(self, board: Board, start: int, end: int) -> Board:
        sides = [list(side) for side in board]
        own, other = sides[self._mover], sides[1 - self._mover]
        own[start] -= 1
        own[end] += 1
        if end != OFF and other[BAR - end]:
            other[BAR - end] = 0
            other[BAR] += 1
        return tuple(sides[0]), tuple(sides[1])
