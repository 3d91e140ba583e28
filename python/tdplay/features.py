"""Encoders: what a model sees of a position.

A game shows a position as cells, from the view of the side to move. State 0 is an empty cell.
"""

from collections.abc import Iterable
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from tdplay import _core
from tdplay._settings import Settings, Tally
from tdplay.games import Game, Position, native_position

Sparse = tuple[NDArray[np.float32], NDArray[np.uint32], NDArray[np.int64]]
MOST_TUPLES = 10_000


class _Features(Settings, frozen=True, kw_only=True):
    view: str = "board"

    def _native(self, game: Game) -> _core.Encoder:
        raise NotImplementedError

    def _sparse(self, encoder: _core.Encoder, positions: list[Position]) -> Sparse:
        game = positions[0].game
        cells = _core.observe([p._native for p in positions], game._view_index(self.view))
        return encoder.encode(game._view(self.view), cells)


def _batch(positions: Iterable[Position]) -> list[Position]:
    batch = list(positions)
    for position in batch:
        native_position(position)
    if len({position.game for position in batch}) != 1:
        raise ValueError("encode needs one or more positions, all of the same game")
    return batch


class OneHot(_Features, frozen=True, tag="one-hot"):
    """One input for each cell and each state but the empty one.

    `per_side` gives each side to move inputs of its own.
    """

    per_side: bool = False

    def encode(self, positions: Iterable[Position]) -> NDArray[np.float32]:
        """The inputs, one row for each position."""
        batch = _batch(positions)
        encoder = self._native(batch[0].game)
        values, columns, ends = self._sparse(encoder, batch)
        inputs = np.zeros((len(batch), encoder.inputs()), np.float32)
        inputs[np.repeat(np.arange(len(batch)), np.diff(ends)), columns] = values
        return inputs

    def _native(self, game: Game) -> _core.Encoder:
        view = game._view(self.view)
        table: list[list[list[tuple[int, float]]]] = []
        inputs = 0
        for states in view.states:
            table.append([[], *([(inputs + state, 1.0)] for state in range(states - 1))])
            inputs += states - 1
        return _core.Encoder.cell_inputs(view, table, inputs, self.per_side)


_Cell = Annotated[int, Meta(ge=0, lt=2**16)]
_Tuple = Annotated[tuple[_Cell, ...], Meta(min_length=1)]


class NTuples(_Features, frozen=True, tag="ntuples"):
    """One input for each state of each small group of cells.

    The groups are `tuples`, or else `count` random walks of `length` cells drawn from `seed`.
    With `symmetric`, a tuple's mirror images share its weights.
    """

    count: Annotated[int, Meta(ge=1, le=MOST_TUPLES)] = 32
    length: Annotated[int, Meta(ge=1, le=30)] = 6
    tuples: Annotated[tuple[_Tuple, ...], Meta(min_length=1, max_length=MOST_TUPLES)] | None = None
    symmetric: bool = True
    per_side: bool = True
    seed: Tally = 0

    def cells(self, game: Game) -> list[list[int]]:
        """The cells of each tuple."""
        if self.tuples:
            return [list(cells) for cells in self.tuples]
        return _core.random_tuples(game._view(self.view), self.count, self.length, self.seed)

    def encode(self, positions: Iterable[Position]) -> NDArray[np.uint32]:
        """The indices of the active inputs: a column for each tuple and each of its images."""
        batch = _batch(positions)
        return self._sparse(self._native(batch[0].game), batch)[1].reshape(len(batch), -1)

    def _native(self, game: Game) -> _core.Encoder:
        view = game._view(self.view)
        return _core.Encoder.ntuples(view, self.cells(game), self.symmetric, self.per_side)


class StateKeys(_Features, frozen=True, tag="state-keys"):
    """A 64-bit key for each position, for `models.Table`.

    With `symmetric`, a position's mirror images share its key.
    """

    symmetric: bool = True

    def encode(self, positions: Iterable[Position]) -> NDArray[np.uint64]:
        """The key of each position."""
        batch = _batch(positions)
        index = _core.StateIndex(len(batch))
        rows = self._sparse(self._indexed(batch[0].game, index), batch)[1]
        return index.keys()[rows]

    def _indexed(self, game: Game, index: _core.StateIndex) -> _core.Encoder:
        return _core.Encoder.state_keys(game._view(self.view), self.symmetric, index)


Features = OneHot | NTuples | StateKeys
