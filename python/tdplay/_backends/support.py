"""The support of a log: which actions it shows, and where. A fit says nothing of the others."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay.config import Config
from tdplay.envs import Spec
from tdplay.features import Bins, StateKeys, Tiles
from tdplay.models import Linear, Table

Cells = NDArray[np.uint64]
Flags = NDArray[np.bool_]


def is_tabular(config: Config) -> bool:
    """Whether each cell has a row of weights to itself."""
    has_rows = isinstance(config.model, Table | Linear)
    return has_rows and isinstance(config.features, StateKeys | Bins)


def cells_are_inputs(config: Config, spec: Spec) -> bool:
    is_tiled = isinstance(config.features, Tiles) and spec.states is None
    return is_tiled or isinstance(config.features, StateKeys | Bins)


def cells_of(
    states: NDArray[np.float32], spec: Spec, config: Config, function: _core.TaskFunction
) -> Cells:
    """A row for each state: its bin, itself if it is discrete, its tiles, or else a shared cell."""
    if len(states) and cells_are_inputs(config, spec):
        inputs = _core.Rows.of_task(function, states).sparse_inputs()[1]
        return inputs.astype(np.uint64).reshape(len(states), -1)
    if spec.states is None:
        return np.zeros((len(states), 1), np.uint64)
    # There may be over 2^64 states, so they are hashed. A raw stream never changes.
    multipliers = np.random.PCG64(0).random_raw((len(spec.axes), 1)) | np.uint64(1)
    keys: Cells = states.astype(np.int64).view(np.uint64) @ multipliers
    return keys


@dataclass(frozen=True)
class Support:
    cells: Cells  # in order
    logged: Flags  # by cell and action

    @classmethod
    def of(cls, cells: Cells, actions: NDArray[np.int64], count: int) -> Self:
        """From the cells and the action of each transition, among `count` actions."""
        distinct, places = np.unique(cells, return_inverse=True)
        logged = np.zeros((len(distinct), count), bool)
        logged[places.reshape(cells.shape), actions[:, None]] = True
        return cls(distinct, logged)

    def __or__(self, other: Support) -> Support:
        cells = np.union1d(self.cells, other.cells)
        logged = np.zeros((len(cells), self.logged.shape[1]), bool)
        for each in (self, other):
            logged[np.searchsorted(cells, each.cells)] |= each.logged
        return Support(cells, logged)

    def with_tried(self, tried: Flags) -> Support:
        """`tried` is by cell and action, or only by action if it holds for every cell."""
        if tried.ndim == 1:
            return Support(self.cells, self.logged | tried)
        cells = np.flatnonzero(tried.any(axis=1))
        return self | Support(cells.astype(np.uint64), tried[cells])

    def among(self, cells: Cells, legal: Flags) -> Flags:
        """The legal actions that were logged in at least half of each state's cells.

        Where there is none, those logged anywhere, and failing that every legal one.
        """
        places = np.searchsorted(self.cells, cells).clip(max=len(self.cells) - 1)
        shown = self.logged[places] & (self.cells[places] == cells)[..., None]
        allowed: Flags = legal & (2 * shown.sum(axis=1) >= cells.shape[1])
        if (empty := ~allowed.any(axis=1)).any():
            anywhere = legal[empty] & self.anywhere
            allowed[empty] = np.where(anywhere.any(axis=1, keepdims=True), anywhere, legal[empty])
        return allowed

    @cached_property
    def anywhere(self) -> Flags:
        return np.asarray(self.logged.any(axis=0))

    @cached_property
    def is_total(self) -> bool:
        return bool(self.logged.all())

    def lowered(self, cells: Cells, values: NDArray[Any]) -> NDArray[Any]:
        """Puts each action without support below all that have it, so that none is greedy."""
        allowed = self.among(cells, np.ones(values.shape, bool))
        least = np.where(allowed, values, np.inf).min(axis=1, keepdims=True)
        gaps = 0.01 * (1 + abs(least)) * (2 - self.anywhere)
        return np.where(allowed, values, least - gaps)
