"""Encoders: what a model sees of a position, or of a task's observation.

A game shows a position as cells, from the view of the side to move. State 0 is an empty cell.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from tdplay import _core
from tdplay._util.settings import NonNegativeInt, Positive, Settings, require_function
from tdplay._util.visibility import internal
from tdplay.envs._base import Axis
from tdplay.games import Game, Position
from tdplay.games._game import native_position

__all__ = [
    "RBF",
    "Bins",
    "Function",
    "Kanerva",
    "NTuples",
    "OneHot",
    "Planes",
    "Raw",
    "StateKeys",
    "Tesauro",
    "Tiles",
    "Unary",
]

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


_Bound = Annotated[float, Meta(ge=-1e30, le=1e30)]
_Cuts = Annotated[int, Meta(ge=1, le=2**24)]
_Prototypes = Annotated[int, Meta(ge=1, le=10**6)]
MOST_INPUTS = 2**31


def _each(name: str, value: Any, axes: Sequence[Axis]) -> list[Any]:
    """One value for every dimension, from a single one or a list."""
    if not isinstance(value, tuple):
        return [value] * len(axes)
    if len(value) != len(axes):
        raise ValueError(f"{name} has {len(value)} numbers, but an observation has {len(axes)}")
    return list(value)


class TaskFeatures(Settings, frozen=True, kw_only=True):
    """`low` and `high` replace the bounds of the continuous dimensions."""

    low: _Bound | tuple[_Bound, ...] | None = None
    high: _Bound | tuple[_Bound, ...] | None = None

    @internal
    def for_task(self, axes: Sequence[Axis]) -> _core.ObservationEncoder:
        raise NotImplementedError

    def _dimensions(self, axes: Sequence[Axis], bounded: bool = True) -> list[_core.Dimension]:
        ends = zip(axes, _each("low", self.low, axes), _each("high", self.high, axes), strict=True)
        dimensions, unbounded = [], []
        for index, (axis, *given) in enumerate(ends):
            low, high = (
                own if end is None or axis.discrete else end
                for own, end in zip(axis.bounds, given, strict=True)
            )
            if not (axis.discrete or low < high) and given != [None, None]:
                raise ValueError(f"dimension {index} has a low of {low} and a high of {high}")
            unbounded += [index] if math.isinf(high - low) else []
            dimensions.append(
                _core.Dimension(
                    low, high if axis.discrete or high > low else low + 1, axis.discrete
                )
            )
        if bounded and unbounded:
            raise ValueError(
                f"{type(self).__name__} needs bounds, and dimensions {unbounded} of the "
                "observation "
                "are unbounded: give low= and high="
            )
        return dimensions


class Tiles(TaskFeatures, frozen=True, tag="tiles"):
    """Tile coding: `tilings` shifted grids, with `tiles` along each continuous dimension.

    If there would be more than `size` tiles, they are hashed into that many.
    """

    tilings: Annotated[int, Meta(ge=1, le=256)] = 8
    tiles: _Cuts | tuple[_Cuts, ...] = 8
    size: Annotated[int, Meta(ge=1, le=MOST_INPUTS)] = 2**22

    def for_task(self, axes: Sequence[Axis]) -> _core.ObservationEncoder:
        cuts = _each("tiles", self.tiles, axes)
        return _core.ObservationEncoder.tiles(self._dimensions(axes), cuts, self.tilings, self.size)


class Bins(TaskFeatures, frozen=True, tag="bins"):
    """One input for each cell of a grid with `bins` along each continuous dimension."""

    bins: _Cuts | tuple[_Cuts, ...] = 10

    def for_task(self, axes: Sequence[Axis]) -> _core.ObservationEncoder:
        dimensions, cuts = self._dimensions(axes), _each("bins", self.bins, axes)
        sizes = (
            int(d.high - d.low) + 1 if d.discrete else cut
            for d, cut in zip(dimensions, cuts, strict=True)
        )
        if math.prod(sizes) > MOST_INPUTS:
            raise ValueError("there are over 2^31 states to tell apart: use Tiles, or an MLP")
        return _core.ObservationEncoder.tiles(dimensions, cuts, 1, MOST_INPUTS)


class RBF(TaskFeatures, frozen=True, tag="rbf"):
    """Gaussians on a grid of `centres` along each dimension, normalised to sum to one.

    `width` is their standard deviation, as a share of the gap between centres.
    """

    centres: Annotated[int, Meta(ge=2, le=10**6)] = 8
    width: Positive = 0.6

    def for_task(self, axes: Sequence[Axis]) -> _core.ObservationEncoder:
        if len(axes) * math.log10(self.centres) > 6:
            raise ValueError(
                f"{self.centres}^{len(axes)} centres are over a million: use Kanerva or Tiles"
            )
        points = itertools.product(np.linspace(0, 1, self.centres), repeat=len(axes))
        width = max(self.width / (self.centres - 1), 1e-9)
        return _core.ObservationEncoder.prototypes(
            self._dimensions(axes), np.ravel(list(points)).tolist(), width, 0
        )


class Kanerva(TaskFeatures, frozen=True, tag="kanerva"):
    """Of `prototypes` random points, the `active` ones nearest to the observation are on."""

    prototypes: _Prototypes = 512
    active: _Prototypes = 16
    seed: NonNegativeInt = 0

    def for_task(self, axes: Sequence[Axis]) -> _core.ObservationEncoder:
        if self.prototypes * len(axes) > 10**7:
            raise ValueError("the prototypes would have over ten million coordinates")
        # NumPy promises that a raw stream never changes, and saved agents need that.
        points = np.random.PCG64(self.seed).random_raw(self.prototypes * len(axes)) / 2**64
        return _core.ObservationEncoder.prototypes(
            self._dimensions(axes), points.tolist(), 0, self.active
        )


class Raw(TaskFeatures, frozen=True, tag="raw"):
    """The observation's own numbers, with discrete ones one-hot.

    `scale` maps each pair of finite bounds to -1 and 1. `normalize` scales each number by its
    statistics in training instead. `bias` adds an input that is always 1.
    """

    scale: bool = False
    bias: bool = False
    normalize: bool = False

    def for_task(self, axes: Sequence[Axis]) -> _core.ObservationEncoder:
        dimensions = self._dimensions(axes, bounded=False)
        if self.normalize:
            return _core.NormalizedInputs(dimensions, self.bias)
        return _core.ObservationEncoder.raw(dimensions, self.scale, self.bias)


class Planes(TaskFeatures, frozen=True, tag="planes"):
    """A grid of `rows` by `columns` cells, whose channels are each on or off, for `Patterns`.

    A cell's state is the last of its channels that is on. Any others have plain inputs.
    """

    rows: Annotated[int, Meta(ge=1, le=64)]
    columns: Annotated[int, Meta(ge=1, le=64)]
    channels_first: bool = False

    def for_task(self, axes: Sequence[Axis]) -> _core.ObservationEncoder:
        cells = self.rows * self.columns
        return _core.ObservationEncoder.planes(cells, self._channels(axes), self.channels_first)

    @internal
    def patterns(self, axes: Sequence[Axis], length: int) -> _core.LocalPatterns:
        cells, channels = self.rows * self.columns, self._channels(axes)
        ons = [[(row, 1.0)] for row in range(2 * len(axes))]
        table = [[[], *ons[at : at + channels]] for at in range(0, len(axes), channels)]
        table += [[[], on] for on in ons[len(axes) :]]
        places, states = list(range(cells + len(axes))), list(map(len, table))
        around: list[list[int]] = [[] for _ in places]
        view = _core.View("", states, [places], around, [], [], -1, 0, self.rows, self.columns, 1)
        return _core.LocalPatterns(view, table, len(ons), False, length)

    def _channels(self, axes: Sequence[Axis]) -> int:
        channels, left = divmod(len(axes), self.rows * self.columns)
        if left:
            raise ValueError(f"{len(axes)} numbers do not fill {self.rows} by {self.columns} cells")
        return channels


class Function(Settings, frozen=True, tag="function"):
    """A Python function from the observation, as a flat array, to `size` inputs.

    It is called once a step. A saved agent keeps only its name.
    """

    function: Any
    size: _Prototypes

    @internal
    def for_task(self, axes: Sequence[Axis]) -> _core.ObservationEncoder:
        return Raw().for_task([Axis(None, None, False)] * self.size)

    @internal
    def transform(self) -> Callable[[NDArray[np.float32]], NDArray[np.float32]]:
        require_function(self.function, "features")

        def inputs(observation: NDArray[np.float32]) -> NDArray[np.float32]:
            result = np.asarray(self.function(observation), np.float32).reshape(-1)
            if result.size != self.size or not np.isfinite(result).all():
                raise ValueError(
                    f"the feature function must return {self.size} finite numbers, not {result}"
                )
            return result

        return inputs


BoardFeatures = OneHot | Unary | Tesauro | NTuples | StateKeys
Features = BoardFeatures | Tiles | Bins | RBF | Kanerva | Raw | Planes | Function
