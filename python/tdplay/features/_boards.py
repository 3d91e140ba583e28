"""Encoders of a game's positions."""

from collections.abc import Iterable
from functools import lru_cache, partial
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from tdplay import _core
from tdplay._util.settings import NonNegativeInt, Settings
from tdplay._util.visibility import internal
from tdplay.games import Game, Position
from tdplay.games._game import native_position

Sparse = tuple[NDArray[np.float32], NDArray[np.uint32], NDArray[np.int64]]
MOST_TUPLES = 10_000


class _Features(Settings, frozen=True, kw_only=True):
    view: str = "board"

    @internal
    def native(self, game: Game) -> _core.Encoder:
        raise NotImplementedError

    @internal
    def ignored_layout(self) -> set[str]:
        """The settings of a user's game that can change without changing these inputs."""
        return {"symmetries", "shape", "stacks"}

    def _sparse(self, encoder: _core.Encoder, positions: list[Position]) -> Sparse:
        game = positions[0].game
        cells = _core.observe([p.native for p in positions], game.view_index(self.view))
        return encoder.encode(game.view(self.view), cells)


def _batch(positions: Iterable[Position]) -> list[Position]:
    batch = list(positions)
    for position in batch:
        native_position(position)
    if len({position.game for position in batch}) != 1:
        raise ValueError("encode needs one or more positions, all of the same game")
    return batch


_InputTable = list[list[list[tuple[int, float]]]]


def _amount(highest: int, first: int, state: int) -> list[tuple[int, float]]:
    """A measure is one input. It runs to 3, so that its usual sizes are near the others' 1."""
    return [(first, 3 * state / highest)] if state else []


class _CellInputs(_Features, frozen=True):
    """Inputs that each depend on one cell."""

    def encode(self, positions: Iterable[Position]) -> NDArray[np.float32]:
        """The inputs, one row for each position."""
        batch = _batch(positions)
        encoder = self.native(batch[0].game)
        values, columns, ends = self._sparse(encoder, batch)
        inputs = np.zeros((len(batch), encoder.inputs()), np.float32)
        inputs[np.repeat(np.arange(len(batch)), np.diff(ends)), columns] = values
        return inputs

    def native(self, game: Game) -> _core.Encoder:
        return _cell_encoder(self, game)

    @internal
    def input_table(self, game: Game) -> tuple[_InputTable, int]:
        """For each cell and state, its inputs with their values; and the number of inputs."""
        table: _InputTable = []
        inputs = 0
        view = game.view(self.view)
        for cell, states in enumerate(view.states):
            is_measure = cell >= len(view.states) - view.measures
            inputs_of = partial(_amount, states - 1) if is_measure else self._inputs
            table.append([inputs_of(inputs, state) for state in range(states)])
            inputs = 1 + max((row for row, _ in table[-1][-1]), default=inputs - 1)
        return table, inputs

    def _inputs(self, first: int, state: int) -> list[tuple[int, float]]:
        raise NotImplementedError


@lru_cache(maxsize=16)
def _cell_encoder(features: _CellInputs, game: Game) -> _core.Encoder:
    """It never changes once made, and making it takes far longer than encoding a position."""
    per_side = getattr(features, "per_side", False)
    return _core.Encoder.cell_inputs(
        game.view(features.view), *features.input_table(game), per_side
    )


class OneHot(_CellInputs, frozen=True, tag="one-hot"):
    """One input for each cell and each state but the empty one.

    `per_side` gives each side to move inputs of its own.
    """

    per_side: bool = False

    def _inputs(self, first: int, state: int) -> list[tuple[int, float]]:
        return [(first + state - 1, 1.0)] if state else []


class Unary(_CellInputs, frozen=True, tag="unary"):
    """For cells that hold counts: a count of n turns on the cell's first n inputs.

    Close counts share most of their weights, so they are learnt sooner than one-hot ones.
    """

    per_side: bool = False

    def _inputs(self, first: int, state: int) -> list[tuple[int, float]]:
        return [(first + unit, 1.0) for unit in range(state)]


class Tesauro(_CellInputs, frozen=True, tag="tesauro"):
    """The 198 inputs of TD-Gammon, for backgammon, with the side to move first.

    Each side has four inputs for each point (at least 1, 2 and 3 checkers, and half of any more),
    then half its checkers on the bar, and the share that it has borne off. The last two inputs say
    whose turn it is, and so are always 1 and 0.
    """

    def input_table(self, game: Game) -> tuple[_InputTable, int]:
        if not game.entry.is_backgammon or self.view != "board":
            raise ValueError("Tesauro's inputs are for the 'board' view of backgammon")
        counts = range(16)
        table: _InputTable = []
        for first in (0, 98):
            table.append([[(first + 97, count / 15)] for count in counts])
            table += ([self._inputs(first + 4 * at, count) for count in counts] for at in range(24))
            table.append([[(first + 96, count / 2)] for count in counts])
        for inputs in table[0]:
            inputs.append((196, 1.0))
        return table, 198

    def _inputs(self, first: int, state: int) -> list[tuple[int, float]]:
        sizes = (state >= 1, state >= 2, state >= 3, max(0, state - 3) / 2)
        return [(first + unit, float(size)) for unit, size in enumerate(sizes)]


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
    seed: NonNegativeInt = 0

    def cells(self, game: Game) -> list[list[int]]:
        """The cells of each tuple."""
        if self.tuples:
            return [list(cells) for cells in self.tuples]
        return _core.random_tuples(game.view(self.view), self.count, self.length, self.seed)

    def encode(self, positions: Iterable[Position]) -> NDArray[np.uint32]:
        """The indices of the active inputs: a column for each tuple and each of its images."""
        batch = _batch(positions)
        return self._sparse(self.native(batch[0].game), batch)[1].reshape(len(batch), -1)

    def ignored_layout(self) -> set[str]:
        ignored = set() if self.symmetric else {"symmetries"}
        return ignored | {"shape"} if self.tuples else ignored

    def native(self, game: Game) -> _core.Encoder:
        view = game.view(self.view)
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
        rows = self._sparse(self.indexed(batch[0].game, index), batch)[1]
        return index.keys()[rows]

    def ignored_layout(self) -> set[str]:
        ignored = {"cell_states", "measures", "shape", "stacks"}
        return ignored if self.symmetric else ignored | {"symmetries"}

    @internal
    def indexed(self, game: Game, index: _core.StateIndex) -> _core.Encoder:
        return _core.Encoder.state_keys(game.view(self.view), self.symmetric, index)


BoardFeatures = OneHot | Unary | Tesauro | NTuples | StateKeys
