"""What every environment has, and the Python face of those that C++ runs."""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike, NDArray

from tdplay import _core
from tdplay._util.settings import NonNegative
from tdplay._util.system import require_package
from tdplay._util.visibility import HidesInternals, internal

# Observations reach the core in single precision.
MOST_STATES = 2**24

Step = Callable[[_core.Control, _core.TrainingState, _core.Limits], None]
Range = tuple[NDArray[np.float64], NDArray[np.float64]]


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


class Moments(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The running statistics of a wrapper that normalises."""

    mean: tuple[float, ...]
    variance: tuple[NonNegative, ...]
    count: NonNegative


class Spec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An environment's name and spaces, as a saved agent keeps them.

    An agent's also holds what it needs of the environment in order to play as it was trained to.
    Specs of one task are equal whatever they hold of that.
    """

    name: str
    axes: Annotated[tuple[Axis, ...], Meta(min_length=1)]
    actions: Annotated[int, Meta(ge=1, le=2**20)]
    first_action: Annotated[int, Meta(ge=-(2**31), le=2**31)] = 0
    by_name: bool = False  # whether `tdplay.env(name)` makes the same environment
    twin: str | None = None  # the built-in task whose presets suit it
    masked: bool = False  # whether the agent learnt where a mask ruled actions out
    observation_moments: Moments | None = None
    return_moments: Moments | None = None
    keys: tuple[str, ...] = ()  # of an observation that is a dict, sorted

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spec) and self._task() == other._task()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._task())

    def _task(self) -> tuple[Any, ...]:
        return self.name, self.axes, self.actions, self.first_action, self.by_name

    @property
    def states(self) -> int | None:
        """How many observations there are, if all their numbers are discrete."""
        if not all(axis.discrete for axis in self.axes):
            return None
        return math.prod(int(high - low) + 1 for low, high in (a.bounds for a in self.axes))

    def named(self, name: str, by_name: bool) -> Spec:
        """A copy with another name."""
        return msgspec.structs.replace(self, name=name, by_name=by_name)


class Env(metaclass=HidesInternals):
    """A task with discrete actions. Get one from `tdplay.env`."""

    spec: Spec
    num_envs = 1
    shape: tuple[int, ...] = ()  # of its observations, if they are arrays
    shows_bytes = False  # whether its observations are whole numbers from 0 to 255

    @property
    def name(self) -> str:
        """The task's name, such as "CartPole-v1"."""
        return self.spec.name

    @property
    def observation_space(self) -> Any:
        """Gymnasium's space of what `reset` and `step` give."""
        return self._spaces[0]

    @property
    def action_space(self) -> Any:
        """Gymnasium's space of what `step` takes."""
        return self._spaces[1]

    @cached_property
    def _spaces(self) -> tuple[Any, Any]:
        require_package("gymnasium", "an environment's space", extra="gymnasium")
        env = self.as_gymnasium()
        return env.observation_space, env.action_space

    def close(self) -> None:
        """Frees any window or process that it holds."""

    def as_gymnasium(self) -> Any:
        """The environment as a `gymnasium.Env`."""
        raise NotImplementedError

    @internal
    def for_training(self, seed: int) -> Step:
        """A function that trains until a pause."""
        raise NotImplementedError

    @internal
    def for_evaluation(self, seed: int, in_use: Env | None, idle: bool = False) -> _core.Env:
        """An instance that shares nothing with the one `in_use` for training.

        If that one is `idle`, it serves where no exact copy can be made.
        """
        raise NotImplementedError

    @internal
    def footprint(self) -> object:
        """Changes if someone else resets or steps the instance that training uses."""
        return None

    @internal
    def range_seen(self, steps: int) -> Range | None:
        """The least and the most of each number in random play. None says to trust the bounds."""
        return None

    @internal
    def mask_of(self, observation: Any) -> list[int] | None:
        """The legal actions, if the observation alone tells them."""
        return None

    @internal
    def with_moments(self, spec: Spec) -> Spec:
        """The spec, with the present statistics of the wrappers that normalise."""
        return spec

    @internal
    def adopt_moments(self, spec: Spec) -> None:
        """Gives those wrappers the spec's statistics."""
        if spec.observation_moments:
            raise ValueError(
                "this agent learnt from normalised observations: wrap the environment in "
                "gymnasium.wrappers.NormalizeObservation, which is then given their statistics"
            )

    @internal
    @contextmanager
    def moments_frozen(self) -> Iterator[None]:
        yield

    def __repr__(self) -> str:
        return f"<tdplay environment {self.name}>"


class BuiltIn(Env):
    """Runs in C++. `reset` and `step` follow Gymnasium's conventions, and do not affect agents."""

    def __init__(self, name: str) -> None:
        spaces = self.native().spaces
        axes = tuple(Axis.between(d.low, d.high, d.discrete) for d in spaces.dimensions)
        self.spec = Spec(name, axes, spaces.actions)
        self.np_random = np.random.default_rng()
        self._own: _core.BuiltInEnv | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts an episode, and returns (observation, info).

        `options={"state": ...}` starts in that state.
        """
        if seed is not None:
            self.np_random = np.random.default_rng(seed)
        given = (options or {}).get("state")
        state = self._draw_start() if given is None else np.ravel(given).astype(float).tolist()
        self._own = self.native() if self._own is None or seed is not None else self._own
        observation, _, _, _, info = self._spelt(self._own.reset(self._seed(), state))
        return observation, info

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Takes an action, and returns (observation, reward, terminated, truncated, info)."""
        if self._own is None:
            raise ValueError("call reset before step")
        if not 0 <= operator.index(action) < self.spec.actions:
            raise ValueError(f"the actions are 0 to {self.spec.actions - 1}, not {action}")
        return self._spelt(self._own.step(int(action), self._seed()))

    def as_gymnasium(self) -> Any:
        require_package("gymnasium", "as_gymnasium", extra="gymnasium")
        from tdplay.envs._exposed import Exposed

        return Exposed(self)

    @internal
    def native(self) -> _core.BuiltInEnv:
        """A new instance."""
        raise NotImplementedError

    def _draw_start(self) -> list[float] | None:
        return None

    def _seed(self) -> int:
        """Continuous tasks are deterministic, and leave the generator to their starts."""
        return int(self.np_random.bit_generator.random_raw()) if self.spec.axes[0].discrete else 0

    def _spelt(
        self, time_step: tuple[Any, float, bool, bool, list[int]]
    ) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        numbers, reward, terminated, truncated, legal = time_step
        info = {"action_mask": np.array(legal, np.int8)} if legal else {}
        observation = int(numbers[0]) if self.spec.axes[0].discrete else numbers
        return observation, reward, terminated, truncated, info

    def for_training(self, seed: int) -> Step:
        native = self.native()
        return lambda control, training, pause: control.run(native, pause)

    def for_evaluation(self, seed: int, in_use: Env | None, idle: bool = False) -> _core.Env:
        return self.native()

    def mask_of(self, observation: Any) -> list[int] | None:
        if self.spec.states is None:
            return None
        return self.native().reset(0, np.ravel(observation).astype(float).tolist())[4] or None

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"_own": None}
        state.pop("_spaces", None)
        return state


def native_spaces(spec: Spec) -> _core.Spaces:
    return _core.Spaces(
        [_core.Dimension(*axis.bounds, axis.discrete) for axis in spec.axes], spec.actions
    )


def split_mask(observation: Any, mask: ArrayLike | None) -> tuple[Any, ArrayLike | None]:
    """Some observations are dictionaries that carry their own mask."""
    if isinstance(observation, dict) and observation.keys() == {"observation", "action_mask"}:
        return observation["observation"], observation["action_mask"] if mask is None else mask
    return observation, mask


def flattened(observations: Any, rows: int) -> Any:
    """A row of numbers for each observation, with the parts of a tuple or a dict side by side."""
    if isinstance(observations, dict):
        observations = tuple(observations[key] for key in sorted(observations))
    if isinstance(observations, tuple):
        return np.hstack([flattened(part, rows) for part in observations])
    return np.reshape(observations, (rows, -1))
