"""Encoders of a task's observations."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from tdplay import _core
from tdplay._util.settings import NonNegativeInt, Positive, Settings, require_function
from tdplay._util.visibility import internal
from tdplay.envs._base import Axis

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
