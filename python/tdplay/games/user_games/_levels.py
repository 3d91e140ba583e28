"""Turns the real numbers of an observation into the states of cells."""

import zlib
from array import array
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

_MOST_STATES = 256
_FEW_STATES = 32
_STATES_IN_ALL = 4096  # among the numbers that count
_FLAG = {0.0: 0, 1.0: 1}
CHECKSUM_CELLS = 16  # of two bits each


class Levels:
    """Each number becomes its nearest level. The last cells hold a checksum of those that are not
    at one, so different observations stay different.
    """

    def __init__(self, seen: NDArray[np.float64], peaks: NDArray[np.float64], room: int) -> None:
        """`peaks` has each number's highest value but for 0 and 1, or NaN if it is only a flag.

        `room` is how many cells the checksum can have.
        """
        is_flag = np.isnan(peaks)
        most = np.clip(_STATES_IN_ALL // max(1, (~is_flag).sum()), _FEW_STATES, _MOST_STATES) - 2
        singles = _spread(_continued(seen, most), most).astype(np.float32)  # as OpenSpiel's are
        levels = np.union1d(singles, [0, 1]).astype(np.float64)
        self._borders = _borders(levels)
        self.values: list[float] = levels.tolist()
        tops = self._borders.searchsorted(2 * np.fmax(peaks, 1)).tolist()
        states = {
            top: {value: state for state, value in enumerate(self.values[: top + 1])}
            for top in set(tops)
        }
        # For each number, the state of each value that is at a level.
        self._known = [
            _FLAG if flag else states[top] for flag, top in zip(is_flag, tops, strict=True)
        ]
        self._no_checksum = [0] * min(max(room, 0), CHECKSUM_CELLS)
        self.states = [*map(len, self._known), *[4] * len(self._no_checksum)]

    @classmethod
    def of(cls, samples: NDArray[np.float32], room: int) -> Self:
        """From observations, one in each row."""
        counts = np.where((samples != 0) & (samples != 1), samples, np.nan)
        return cls(values_in(samples), np.fmax.reduce(counts).astype(np.float64), room)

    def cells(self, observation: list[float]) -> list[int]:
        cells: list[Any] = list(map(dict.get, self._known, observation, strict=True))
        if None not in cells:
            return cells + self._no_checksum
        strays = [place for place, cell in enumerate(cells) if cell is None]
        values = array("d", map(observation.__getitem__, strays))
        nearest = self._borders.searchsorted(np.frombuffer(values)).tolist()
        for place, value, level in zip(strays, values, nearest, strict=True):
            known = self._known[place]
            cells[place] = int(value > 0.5) if known is _FLAG else min(level, len(known) - 1)
        checksum = zlib.crc32(array("H", strays).tobytes() + values.tobytes())
        return cells + checksum_cells(checksum)[: len(self._no_checksum)]


class RoundedLevels:
    """Each number becomes the nearest of at most 32 levels, which makes for fewer inputs."""

    def __init__(self, seen: NDArray[np.float64], size: int) -> None:
        levels = _spread(seen, _FEW_STATES)
        self._borders = _borders(levels)
        self.values: list[float] = levels.tolist()
        self.states = [len(levels)] * size

    def cells(self, observation: list[float]) -> list[int]:
        cells: list[int] = self._borders.searchsorted(array("d", observation)).tolist()
        return cells


def checksum_cells(checksum: int) -> list[int]:
    return [checksum >> 2 * place & 3 for place in range(CHECKSUM_CELLS)]


def values_in(samples: NDArray[np.float32]) -> NDArray[np.float64]:
    """In order, and always with 0 and 1."""
    others = samples[(samples != 0) & (samples != 1) & np.isfinite(samples)]
    return np.union1d(others, [0, 1]).astype(np.float64)


def _continued(seen: NDArray[np.float64], most: int) -> NDArray[np.float64]:
    """Evenly spaced values are counts, which good play may take further than random play did."""
    span = seen[-1] - seen[0]
    steps = round(span / np.diff(seen).min())
    places = (seen - seen[0]) / span * steps
    if len(seen) == 2 or steps >= most or np.abs(places - places.round()).max() > 1e-3:
        return seen
    levels: NDArray[np.float64] = seen[0] + span / steps * np.arange(min(most, 2 * steps + 1))
    levels[places.round().astype(int)] = seen
    return levels


def _spread(values: NDArray[np.float64], most: int) -> NDArray[np.float64]:
    return values.take(np.linspace(0, len(values) - 1, min(len(values), most)).round().astype(int))


def _borders(levels: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((levels[:-1] + levels[1:]) / 2)
