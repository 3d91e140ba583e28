"""Gymnasium's environments as ours, and ours as Gymnasium's."""

import copy
import time
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np

from tdplay import _core, games
from tdplay._settings import suggestion
from tdplay.envs._base import Axis, BuiltIn, Env, Spec, Step

try:
    import gymnasium
    from gymnasium import spaces
except ImportError:
    raise ValueError(
        "that is not built in, and Gymnasium is not installed: pip install gymnasium"
    ) from None


def make(name: str, options: dict[str, Any], built_in: list[str]) -> Env:
    if name.startswith("ALE/") and find_spec("ale_py"):
        gymnasium.register_envs(__import__("ale_py"))
    try:
        adapted = adapt(gymnasium.make(name, **options))
    except gymnasium.error.Error as error:
        if name in built_in:
            raise ValueError(f"{name} takes no options by name: use tdplay.envs") from None
        hint = suggestion(name, [*games.names(), *built_in])
        raise ValueError(f"there is no game or environment {name!r}{hint}: {error}") from None
    # A name with a colon imports a module, which a saved agent must never bring about.
    by_name = not options and ":" not in name and adapted.name in gymnasium.registry
    adapted.spec = adapted.spec.named(adapted.name, by_name)
    return adapted


def adapt(env: Any) -> Env:
    if isinstance(env, gymnasium.vector.VectorEnv):
        return _Vector(env, env.single_observation_space, env.single_action_space)
    if isinstance(env, gymnasium.Env):
        return _Single(env, env.observation_space, env.action_space)
    raise TypeError(f"expected a game, an environment or the name of one, not {env!r}")


def _axes(space: Any) -> Iterator[Axis]:
    if isinstance(space, spaces.Discrete):
        yield Axis.between(space.start, space.start + space.n - 1, True)
    elif isinstance(space, spaces.MultiDiscrete):
        for start, count in zip(space.start.flat, space.nvec.flat, strict=True):
            yield Axis.between(int(start), int(start) + int(count) - 1, True)
    elif isinstance(space, spaces.MultiBinary):
        yield from [Axis(0, 1, True)] * int(np.prod(space.shape))
    elif isinstance(space, spaces.Box):
        yield from map(
            Axis.between, space.low.astype(float).flat, space.high.astype(float).flat, strict=True
        )
    elif isinstance(space, spaces.Tuple):
        for part in space.spaces:
            yield from _axes(part)
    else:
        raise ValueError(
            f"observations of {space} are not supported: use Discrete, MultiDiscrete, MultiBinary, "
            "Box or a Tuple of them, for example through gymnasium.wrappers.FlattenObservation"
        )


def _is_masked(space: Any) -> bool:
    return isinstance(space, spaces.Dict) and set(space) == {"observation", "action_mask"}


def spec_of_spaces(name: str, observations: Any, actions: Any) -> Spec:
    if not isinstance(actions, spaces.Discrete):
        raise ValueError(
            f"actions of {actions} are not supported: value methods need Discrete ones"
        )
    axes = tuple(_axes(observations["observation"] if _is_masked(observations) else observations))
    return Spec(name, axes, int(actions.n), int(actions.start))


class _Single(Env):
    def __init__(self, env: Any, observations: Any, actions: Any) -> None:
        self._env = env
        self._masked = _is_masked(observations)
        name = env.spec.id if env.spec else type(env.unwrapped).__name__
        # A preset for the plain environment would not fit observations that a wrapper has changed.
        if env.observation_space != env.unwrapped.observation_space:
            name = f"wrapped {name}"
        self.spec = spec_of_spaces(name, observations, actions)

    def as_gymnasium(self) -> Any:
        return self._env

    def reset(self, **arguments: Any) -> Any:
        return self._env.reset(**arguments)

    def step(self, action: Any) -> Any:
        return self._env.step(action)

    def _bridge(self, env: Any, seed: int) -> _core.Env:
        seeds = [seed]  # only the first reset takes it, since seeding is slow

        def reset() -> Any:
            return env.reset(seed=seeds.pop()) if seeds else env.reset()

        return _core.Env.python(reset, env.step, self.spec.first_action, self._masked)

    def _for_training(self, seed: int) -> Step:
        bridge = self._bridge(self._env, seed)
        return lambda control, experience, pause: control.run(bridge, pause)

    def _for_evaluation(self, seed: int, in_use: Env | None) -> _core.Env:
        if not (isinstance(in_use, _Single) and in_use._env.unwrapped is self._env.unwrapped):
            return self._bridge(self._env, seed)
        if self.spec.by_name:
            return self._bridge(gymnasium.make(self.name), seed)
        try:
            return self._bridge(copy.deepcopy(self._env), seed)
        except Exception as error:
            raise ValueError(
                f"{self.name} cannot be copied for evaluation ({error}): pass another as env="
            ) from error


class _Vector(_Single):
    """Each of its environments is a lane, with an episode and traces of its own."""

    def __init__(self, env: Any, observations: Any, actions: Any) -> None:
        super().__init__(env, observations, actions)
        self._lanes = env.num_envs

    def _for_training(self, seed: int) -> Step:
        steps: Iterator[None] | None = None

        def train(
            control: _core.Control, experience: _core.Experience, pause: _core.Limits
        ) -> None:
            nonlocal steps
            steps = steps or self._steps(control, seed)
            before, started = experience.seconds, time.perf_counter()
            for _ in steps:
                experience.seconds = before + time.perf_counter() - started
                if control.has_reached(pause):
                    return

        return train

    def _steps(self, control: _core.Control, seed: int) -> Iterator[None]:
        modes = gymnasium.vector.AutoresetMode
        # Vectors of one class may share their metadata, which then shows the last one's mode.
        declared = self._env.metadata.get("autoreset_mode", modes.NEXT_STEP)
        mode = modes(getattr(self._env.unwrapped, "autoreset_mode", declared))
        actions = np.zeros(self._lanes, np.int64)

        def tell(lanes: Any, observations: Any, info: Any, results: Any = None) -> None:
            if lanes.any():
                control.step_lanes(
                    lanes.nonzero()[0], *self._rows(observations, info), results, actions
                )

        everyone = np.ones(self._lanes, bool)
        restarting = ~everyone
        tell(everyone, *self._env.reset(seed=seed))
        while True:
            observations, *results, info = self._env.step(actions + self.spec.first_action)
            ended = np.logical_or(results[1], results[2]) & ~restarting
            if mode is modes.SAME_STEP and ended.any():
                tell(~ended, observations, info, results)
                tell(
                    ended,
                    self._batched(info["final_obs"], ended),
                    info.get("final_info", {}),
                    results,
                )
                tell(ended, observations, info)
            else:
                tell(~restarting, observations, info, results)
            if mode is modes.NEXT_STEP:
                tell(restarting, observations, info)
                restarting = ended
            elif mode is modes.DISABLED and ended.any():
                tell(ended, *self._env.reset(options={"reset_mask": ended}))
            yield

    def _batched(self, singles: Any, present: Any) -> Any:
        """Single observations, with gaps, in the form that the vector gives its own."""
        space, filler = self._env.single_observation_space, singles[present.argmax()]
        items = [
            single if there else filler for single, there in zip(singles, present, strict=True)
        ]
        utils: Any = gymnasium.vector.utils
        return utils.concatenate(space, items, utils.create_empty_array(space, self._lanes))

    def _rows(self, observations: Any, info: Any) -> tuple[Any, Any]:
        if self._masked:
            return self._columns(observations["observation"]), observations["action_mask"]
        masks = info.get("action_mask")
        if masks is not None and "_action_mask" in info:
            if masks.dtype == object:  # a vector stacks arrays, but not lists
                masks = np.array([[1] * self.spec.actions if m is None else m for m in masks])
            masks = np.where(info["_action_mask"][:, None], masks, 1)
        return self._columns(observations), masks

    def _columns(self, observations: Any) -> Any:
        if not isinstance(observations, tuple):
            return observations
        return np.hstack(
            [np.reshape(self._columns(part), (self._lanes, -1)) for part in observations]
        )

    def _for_evaluation(self, seed: int, in_use: Env | None) -> _core.Env:
        raise ValueError("evaluation needs a single environment: pass one as env=")


class Exposed(gymnasium.Env[Any, Any]):
    """One of our environments, with Gymnasium's class and spaces."""

    def __init__(self, env: BuiltIn) -> None:
        self._env = copy.copy(env)
        self.action_space = spaces.Discrete(env.spec.actions)
        low, high = np.array([axis.bounds for axis in env.spec.axes], np.float32).T
        states = env.spec.states
        self.observation_space = spaces.Discrete(states) if states else spaces.Box(low, high)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        super().reset(seed=seed)
        result = self._env.reset(seed=seed, options=options)
        self.np_random = self._env.np_random
        return result

    def step(self, action: Any) -> Any:
        return self._env.step(action)
