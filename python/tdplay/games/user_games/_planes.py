"""Turns the planes of an observation into a grid of cells, and finds the grid's symmetries."""

import math
import zlib
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay.games.user_games._description import MOST_CELLS
from tdplay.games.user_games._levels import CHECKSUM_CELLS, Levels, checksum_cells

_MOST_KINDS = 24


class Planes:
    """Planes of flags that never overlap give each square its state. A plane that is the same on
    every square is one cell beside the grid, and any other is a cell for each of its numbers.

    An observation that breaks this pattern fills the cells of a checksum, so it stays distinct.
    """

    @classmethod
    def found(cls, shape: Sequence[int], samples: NDArray[np.float32]) -> Self | None:
        """`samples` is indexed by position, viewer and number, and begins with the opening."""
        if len(shape) == 2 and math.isqrt(shape[1]) ** 2 == shape[1]:
            shape = [shape[0], *[math.isqrt(shape[1])] * 2]
        if len(shape) != 3 or min(shape[1:]) < 3:
            return None
        planes = samples.reshape(2 * len(samples), shape[0], -1)
        is_level = (planes == planes[..., :1]).all((0, 2)) & planes.any((0, 2))
        taken, kinds = np.zeros_like(planes[:, 0], bool), []
        for index in np.flatnonzero(~is_level).tolist():
            flags = planes[:, index] != 0
            if (planes[:, index] == flags).all() and not (taken & flags).any():
                taken |= flags
                kinds.append(index)
        if not taken.any() or len(kinds) > _MOST_KINDS:
            return None
        return cls((shape[1], shape[2]), planes, kinds, is_level, is_full=bool(taken.all()))

    def __init__(
        self,
        shape: tuple[int, int],
        planes: NDArray[np.float32],
        kinds: list[int],
        is_level: NDArray[np.bool_],
        is_full: bool,
    ) -> None:
        self.shape, self._kinds, self._is_full = shape, kinds, is_full
        _, count, squares = planes.shape
        others = [index for index in range(count) if index not in kinds]
        self._level = np.flatnonzero(is_level)
        self._beside = [
            index * squares + square
            for index in others
            for square in range(1 if is_level[index] else squares)
        ]
        rest = planes.reshape(len(planes), -1)[:, self._beside]
        room = MOST_CELLS - 1 - squares - CHECKSUM_CELLS - len(self._beside)
        self._levels = Levels.of(rest, room) if self._beside else None

        # State 0 is for the commonest plane, or for a square that is in none.
        ranks = np.arange(1, len(kinds) + 1)
        if is_full:
            empty = planes[:, kinds].sum((0, 2)).argmax()
            ranks[empty:] -= 1
            ranks[empty] = 0
        self._ranks, self._squares = [ranks, ranks], [np.arange(squares)] * 2
        if ranks.max() == 2 and (planes[::2, kinds] == planes[1::2, kinds]).all():
            self._turn_for_second_side(planes[0, kinds])
        beside = self._levels.states if self._levels else []
        self.states = [*[int(ranks.max()) + 1] * squares, *beside, *[4] * CHECKSUM_CELLS]
        # With the states, what gives the cells their meaning.
        self.values: list[Any] = [kinds, *(each.tolist() for each in self._ranks + self._squares)]
        self.values += self._levels.values if self._levels else []

    def _turn_for_second_side(self, opening: NDArray[np.float32]) -> None:
        """Swaps the colours, and the rows if need be, so that both sides see the same opening."""
        ranks, squares = self._ranks[0], self._squares[0]
        swapped = -ranks % 3
        for order in (squares, np.flipud(squares.reshape(self.shape)).ravel()):
            if ((swapped @ opening)[order] == ranks @ opening).all():
                self._ranks[1], self._squares[1] = swapped, order
                return

    def cells(self, tensor: NDArray[np.float32], viewer: int) -> list[int]:
        planes = tensor.reshape(-1, len(self._squares[0]))
        grid, level = planes[self._kinds], planes[self._level]
        flags = grid != 0
        counts = flags.sum(0)
        is_regular = (
            self._is_full <= counts.min() <= counts.max() <= 1
            and (grid == flags).all()
            and (level == level[:, :1]).all()
        )
        states = (self._ranks[viewer][:, None] * flags).max(0)
        cells: list[int] = states[self._squares[viewer]].tolist()
        if self._levels:
            cells += self._levels.cells(tensor[self._beside].tolist())
        return cells + checksum_cells(0 if is_regular else zlib.crc32(tensor.tobytes()) | 1)

    def faster(
        self,
        cells: Callable[..., Any],
        observe: Callable[[Any, int], None],
        tensor: NDArray[np.float32],
        count: int,
    ) -> Callable[..., Any]:
        """`cells`, with a shortcut in C++ if there are only the grid and level planes of flags."""
        if self._levels and (len(self._beside) > len(self._level) or self._levels.values != [0, 1]):
            return cells
        states = np.full((2, len(self._kinds) + len(self._level)), -1)
        states[:, self._kinds] = self._ranks
        squares = [each.tolist() for each in self._squares]
        return _core.plane_reader(
            observe, tensor, states.tolist(), squares, count, self._is_full, cells
        )


def symmetries(
    shape: tuple[int, int], start: Any, games: list[list[int]], cells: Callable[[Any, int], Any]
) -> list[list[int]]:
    """The turns and mirrors of the grid under which all of these games can be played alike."""
    grid = np.arange(math.prod(shape)).reshape(shape)
    beside = range(grid.size, len(cells(start, 0)))
    turns = [np.rot90(face, turn) for face in (grid, grid.T) for turn in range(4)][1:]
    images = [[*turn.ravel().tolist(), *beside] for turn in turns if turn.shape == shape]
    return [image for image in images if _plays_alike(np.array(image), start, games, cells)]


def _plays_alike(
    image: NDArray[np.intp], start: Any, games: list[list[int]], cells: Callable[[Any, int], Any]
) -> bool:
    def seen(state: Any) -> bytes:
        return bytes(cells(state, max(0, state.current_player())))

    def turned(state: Any) -> bytes:
        return np.frombuffer(seen(state), np.uint8)[image].tobytes()

    def facts(state: Any) -> tuple[Any, ...]:
        return state.current_player(), state.returns(), len(state.legal_actions())

    if turned(start) != seen(start):
        return False
    twins = dict(enumerate(image.argsort().tolist()))  # guesses: an action is often a square
    for actions in games:
        state = twin = start
        for action in actions:
            state, legal = state.child(action), twin.legal_actions()
            wanted, guess = turned(state), twins.get(action)
            choices = [guess, *legal] if guess in legal else legal
            match = next((each for each in choices if seen(twin.child(each)) == wanted), None)
            if match is None or facts(twin := twin.child(match)) != facts(state):
                return False
            twins[action] = match
    return True
