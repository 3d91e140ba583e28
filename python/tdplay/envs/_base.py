"""What every environment has, and the Python face of those that C++ runs."""

import math
import operator
from collections.abc import Callable
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from tdplay import _core

# Observations reach the core in single precision.
MOST_STATES = 2**24

Step = Callable[[_core.Control, _core.Experience, _core.Limits], None]


class Axis(msgspec.Struct, frozen=True, forbid_unknown_fields=True, array_like=True):
    """One number of an observation. A bound of None is infinite."""

    low: float | None
    high: float | None
    discrete: bool

    def __post_init__(self) -> None:
        low, high = self.bounds
        if not low <= high or (self.discrete and max(-low, high, high - low) >= MOST_STATES):
            raise ValueError(
                f"a discrete number must lie within ±{MOST_STATES:,}, not {low} to {high}"
            )

    @property
    def bounds(self) -> tuple[float, float]:
        return (
            -math.inf if self.low is None else self.low,
            math.inf if self.high is None else self.high,
        )

    @classmethod
    def between(cls, low: float, high: float, discrete: bool = False) -> Axis:
        """Some spaces write the largest float for infinity."""
        first, last = (float(end) if abs(end) < 1e30 else None for end in (low, high))
        return cls(first, last, discrete)

    def _native(self) -> _core.Dimension:
        return _core.Dimension(*self.bounds, self.discrete)


class Spec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An environment's name and spaces, as a saved agent keeps them."""

    name: str
    axes: Annotated[tuple[Axis, ...], Meta(min_length=1)]
    actions: Annotated[int, Meta(ge=1, le=2**20)]
    first_action: Annotated[int, Meta(ge=-(2**31), le=2**31)] = 0
    by_name: bool = False  # whether `tdplay.env(name)` makes the same environment

    @property
    def states(self) -> int | None:
        """How many observations there are, if all their numbers are discrete."""
        if not all(axis.discrete for axis in self.axes):
            return None
        return math.prod(int(high - low) + 1 for low, high in (a.bounds for a in self.axes))

    def named(self, name: str, by_name: bool) -> Spec:
        return msgspec.structs.replace(self, name=name, by_name=by_name)

    def _native(self) -> _core.Spaces:
        return _core.Spaces([axis._native() for axis in self.axes], self.actions)


class Env:
    """A task with discrete actions. Get one from `tdplay.env`."""

    spec: Spec
    _lanes = 1

    @property
    def name(self) -> str:
        return self.spec.name

    def as_gymnasium(self) -> Any:
        """The environment as a `gymnasium.Env`."""
        raise NotImplementedError

    def _for_training(self, seed: int) -> Step:
        """A function that trains until a pause."""
        raise NotImplementedError

    def _for_evaluation(self, seed: int, in_use: Env | None) -> _core.Env:
        """An instance that shares nothing with the one `in_use` for training."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<tdplay environment {self.name}>"


class BuiltIn(Env):
    """Runs in C++. `reset` and `step` follow Gymnasium's conventions, and do not affect agents."""

    def __init__(self, name: str) -> None:
        spaces = self._native().spaces
        axes = tuple(Axis.between(d.low, d.high, d.discrete) for d in spaces.dimensions)
        self.spec = Spec(name, axes, spaces.actions)
        self.np_random = np.random.default_rng()
        self._own: _core.BuiltInEnv | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """`options={"state": ...}` starts in that state."""
        if seed is not None:
            self.np_random = np.random.default_rng(seed)
        given = (options or {}).get("state")
        state = self._draw_start() if given is None else np.ravel(given).astype(float).tolist()
        self._own = self._native() if self._own is None or seed is not None else self._own
        observation, _, _, _, info = self._spelt(self._own.reset(self._seed(), state))
        return observation, info

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._own is None:
            raise ValueError("call reset before step")
        if not 0 <= operator.index(action) < self.spec.actions:
            raise ValueError(f"the actions are 0 to {self.spec.actions - 1}, not {action}")
        return self._spelt(self._own.step(int(action), self._seed()))

    def as_gymnasium(self) -> Any:
        from tdplay.envs._gymnasium import Exposed

        return Exposed(self)

    def _native(self) -> _core.BuiltInEnv:
        """A new instance."""
        raise NotImplementedError

    def _draw_start(self) -> list[float] | None:
        return None

    def _seed(self) -> int:
        """Continuous tasks are deterministic, and leave the generator to their starts."""
        return int(self.np_random.bit_generator.random_raw()) if self.spec.axes[0].discrete else 0

    def _spelt(
        self, percept: tuple[Any, float, bool, bool, list[int]]
    ) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        numbers, reward, terminated, truncated, legal = percept
        info = {"action_mask": np.array(legal, np.int8)} if legal else {}
        return (
            int(numbers[0]) if self.spec.axes[0].discrete else numbers,
            reward,
            terminated,
            truncated,
            info,
        )

    def _for_training(self, seed: int) -> Step:
        native = self._native()
        return lambda control, experience, pause: control.run(native, pause)

    def _for_evaluation(self, seed: int, in_use: Env | None) -> _core.Env:
        return self._native()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_own": None}
