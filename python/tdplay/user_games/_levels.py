"""Turns the real numbers of an observation into the states of cells."""

import zlib
from array import array

import numpy as np
from numpy.typing import NDArray

_MOST_STATES = 256
_FEW_STATES = 32
_STATES_IN_ALL = 4096  # among the numbers that count
_CHECKSUM_CELLS = 16  # of two bits each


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
        # For each number and each nearest level, its state and the value that this stands for.
        tops = self._borders.searchsorted(2 * np.fmax(peaks, 1))
        kept = np.minimum(np.arange(len(levels)), tops[:, None])
        self._states = np.where(is_flag[:, None], levels > 0.5, kept).ravel()
        self._exact = np.where(is_flag[:, None], levels > 0.5, levels[kept]).ravel()
        self._rows = len(levels) * np.arange(len(peaks))
        self._shifts = 2 * np.arange(min(room, _CHECKSUM_CELLS))
        self.values: list[float] = levels.tolist()
        self.states: list[int] = np.where(is_flag, 2, tops + 1).tolist() + [4] * len(self._shifts)

    def write(self, observation: list[float], cells: NDArray[np.int64]) -> None:
        """`cells` starts as zeros."""
        data = array("d", observation)
        numbers = np.frombuffer(data)
        places = self._borders.searchsorted(numbers) + self._rows
        cells[: len(data)] = self._states.take(places)
        exact = self._exact.take(places)
        if exact.tobytes() != data.tobytes() and (strays := numbers != exact).any():
            checksum = zlib.crc32(strays.tobytes() + numbers[strays].tobytes())
            cells[len(data) : len(self.states)] = checksum >> self._shifts & 3


class RoundedLevels:
    """Each number becomes the nearest of at most 32 levels, which makes for fewer inputs."""

    def __init__(self, seen: NDArray[np.float64], size: int) -> None:
        levels = _spread(seen, _FEW_STATES)
        self._borders = _borders(levels)
        self.values: list[float] = levels.tolist()
        self.states = [len(levels)] * size

    def write(self, observation: list[float], cells: NDArray[np.int64]) -> None:
        cells[: len(observation)] = self._borders.searchsorted(
            np.frombuffer(array("d", observation))
        )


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
