"""Finds out how a game's encoder numbers its inputs, by showing it one cell at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdplay._backends.game import GameBackend


class TupleIndices(NamedTuple):
    """A position's indices are `first[mover]` plus `offsets[cell, state]` for every cell."""

    first: NDArray[np.int32]
    offsets: NDArray[np.int32]


def tuple_indices(board: GameBackend) -> TupleIndices:
    rows = board.encoder.encode(board.view, (probes := _probes(board)).ravel())[1]
    indices = rows.astype(np.int32).reshape(*probes.shape[:-1], -1)
    first = indices[:, 0, 0]
    return TupleIndices(first, indices[0] - first[0])


def cell_sums(board: GameBackend, weight: NDArray[np.float32]) -> NDArray[np.float32]:
    """`inputs @ weight` by mover, cell and state, when every other cell is empty."""
    values, rows, ends = board.encoder.encode(board.view, (probes := _probes(board)).ravel())
    sums = np.zeros((len(ends) - 1, weight.shape[1]), np.float32)
    np.add.at(sums, np.repeat(np.arange(len(sums)), np.diff(ends)), values[:, None] * weight[rows])
    return sums.reshape(*probes.shape[:-1], -1)


def _probes(board: GameBackend) -> NDArray[np.uint8]:
    """An observation for each mover, cell and state. A state that a cell lacks is shown as 0."""
    counts, movers = board.view.states, board.game.players
    probes = np.zeros((movers, len(counts), max(counts), board.view.observation_size), np.uint8)
    probes[..., len(counts)] = np.arange(movers)[:, None, None]
    for cell, count in enumerate(counts):
        probes[:, cell, :count, cell] = np.arange(count)
    return probes
