"""Gymnasium's environments as ours."""

import copy
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any

import numpy as np
from msgspec.structs import replace

from tdplay import _core, games
from tdplay._util.settings import suggestion
from tdplay.envs._base import Axis, Env, Moments, Range, Spec, Step, flattened, split_mask

try:
    import gymnasium
    from gymnasium import spaces

    from tdplay.envs import _wrappers
except ImportError:
    raise ValueError(
        "that is not built in, and Gymnasium is not installed: pip install gymnasium"
    ) from None

# Where Gymnasium's wrappers keep the statistics that a spec holds.
_MOMENTS = {"observation_moments": "obs_rms", "return_moments": "return_rms"}
_UPDATING = "update_running_mean"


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
    elif isinstance(space, spaces.Dict):
        for key in sorted(space):  # as Gymnasium orders a plain dict
            yield from _axes(space[key])
    else:
        raise ValueError(
            f"observations of {space} are not supported: use Discrete, MultiDiscrete, MultiBinary, "
            "Box, or a Tuple or Dict of them, or wrap it in gymnasium.wrappers.FlattenObservation"
        )


def _is_masked(space: Any) -> bool:
    return isinstance(space, spaces.Dict) and set(space) == {"observation", "action_mask"}


def spec_of_spaces(name: str, observations: Any, actions: Any) -> Spec:
    if not isinstance(actions, spaces.Discrete):
        raise ValueError(
            f"actions of {actions} are not supported: value methods need Discrete ones"
        )
    seen = observations["observation"] if _is_masked(observations) else observations
    keys = sorted(map(str, seen)) if isinstance(seen, spaces.Dict) else ()
    return Spec(name, tuple(_axes(seen)), int(actions.n), int(actions.start), keys=tuple(keys))


def _playable(env: Any) -> Any:
    has_method = isinstance(env, gymnasium.Env) and env.has_wrapper_attr("action_masks")
    return _wrappers.MasksInInfo(env) if has_method else env


def _moments(statistics: Any) -> Moments:
    mean, variance = (tuple(np.ravel(a).tolist()) for a in (statistics.mean, statistics.var))
    return Moments(mean, variance, float(statistics.count))


class _Single(Env):
    def __init__(self, env: Any, observations: Any, actions: Any) -> None:
        self._env = env
        self._masked = _is_masked(observations)
        seen = observations["observation"] if self._masked else observations
        self.shape = seen.shape or ()
        self.shows_bytes = isinstance(seen, spaces.MultiBinary) or seen.dtype in (
            np.uint8,
            np.bool_,
        )
        name = env.spec.id if env.spec else type(env.unwrapped).__name__
        if env.observation_space != env.unwrapped.observation_space:
            name = f"wrapped {name}"
        self.spec = replace(
            spec_of_spaces(name, observations, actions), twin=_wrappers.built_in_twin(env)
        )

    def close(self) -> None:
        self._env.close()

    def as_gymnasium(self) -> Any:
        return self._env

    def reset(self, **arguments: Any) -> Any:
        return _playable(self._env).reset(**arguments)

    def step(self, action: Any) -> Any:
        return _playable(self._env).step(action)

    def _bridge(self, env: Any, seed: int) -> _core.Env:
        env = _playable(env)
        seeds = [seed]  # only the first reset takes it, since seeding is slow

        def reset() -> Any:
            return env.reset(seed=seeds.pop()) if seeds else env.reset()

        return _core.Env.python(reset, env.step, self.spec.first_action, self._masked)

    def for_training(self, seed: int) -> Step:
        bridge = self._bridge(self._env, seed)
        return lambda control, training, pause: control.run(bridge, pause)

    def for_evaluation(self, seed: int, in_use: Env | None, idle: bool = False) -> _core.Env:
        if not (
            isinstance(in_use, _Single) and in_use.as_gymnasium().unwrapped is self._env.unwrapped
        ):
            return self._bridge(self._env, seed)
        try:
            return self._bridge(_wrappers.copied(self._env, whole=idle), seed)
        except Exception as error:
            if idle or self.spec.by_name:
                return self._bridge(self._env if idle else gymnasium.make(self.name), seed)
            raise ValueError(
                f"{self.name} cannot be copied for evaluation ({error}): pass another as env="
            ) from error

    def footprint(self) -> object:
        return _wrappers.footprint(self._env)

    def __deepcopy__(self, memo: dict[int, Any]) -> _Single:
        twin: _Single = copy.copy(self)
        twin._env = _wrappers.copied(self._env, whole=False)
        return twin

    def range_seen(self, steps: int) -> Range | None:
        rng, size = np.random.default_rng(0), len(self.spec.axes)
        least, most = np.full(size, np.inf), np.full(size, -np.inf)
        sampled = self
        with suppress(Exception):  # one that cannot be copied is reset before it is used again
            sampled = copy.deepcopy(self)
        with suppress(Exception), sampled.moments_frozen():  # training reports any fault in it
            for rows in sampled.random_play(steps, rng):
                least, most = np.fmin(least, rows.min(axis=0)), np.fmax(most, rows.max(axis=0))
        return (least, most) if np.isfinite([least, most]).all() else None

    def random_play(self, steps: int, rng: np.random.Generator) -> Iterator[Any]:
        """Flat observations, some rows at a time."""
        observation, info = self.reset(seed=0)
        for _ in range(steps):
            mask = info.get("action_mask")
            if self._masked:
                observation, mask = split_mask(observation, None)
            yield flattened(observation, 1)
            action = rng.choice(self.spec.actions if mask is None else np.flatnonzero(mask))
            observation, _, *ended, info = self.step(self.spec.first_action + int(action))
            if any(ended):
                observation, info = self.reset()

    def with_moments(self, spec: Spec) -> Spec:
        found = {field: _wrappers.attributes(self._env, name) for field, name in _MOMENTS.items()}
        return replace(spec, **{field: _moments(each[0]) for field, each in found.items() if each})

    def adopt_moments(self, spec: Spec) -> None:
        if not _wrappers.attributes(self._env, "obs_rms"):
            super().adopt_moments(spec)
        for field, name in _MOMENTS.items():
            saved, held = getattr(spec, field), _wrappers.attributes(self._env, name)
            if not (saved and held) or _moments(held[0]) == saved:
                continue
            if {len(saved.mean), len(saved.variance)} != {np.size(held[0].mean)}:
                raise ValueError("the agent's statistics do not fit the wrapper that normalises")
            for each in held:
                each.mean, each.var = (
                    np.reshape(new, np.shape(old)).astype(np.asarray(old).dtype)
                    for new, old in ((saved.mean, each.mean), (saved.variance, each.var))
                )
                each.count = saved.count
            _wrappers.set_attributes(self._env, name, held)

    @contextmanager
    def moments_frozen(self) -> Iterator[None]:
        layers = _wrappers.layers(self._env)
        updating = [layer for layer in layers if getattr(layer, _UPDATING, False)]
        try:
            for layer in updating:
                setattr(layer, _UPDATING, False)
            yield
        finally:
            for layer in updating:
                setattr(layer, _UPDATING, True)


class _Vector(_Single):
    """Each of its environments is a lane, with an episode and traces of its own."""

    def __init__(self, env: Any, observations: Any, actions: Any) -> None:
        super().__init__(env, observations, actions)
        self.num_envs = env.num_envs
        self.single_observation_space, self.single_action_space = observations, actions

    def for_training(self, seed: int) -> Step:
        latest: list[_core.Control] = []
        steps = self._steps(latest, seed)

        def train(
            control: _core.Control, training: _core.TrainingState, pause: _core.Limits
        ) -> None:
            latest[:] = [control]
            before, started = training.seconds, time.perf_counter()
            for _ in steps:
                training.seconds = before + time.perf_counter() - started
                if control.has_reached(pause):
                    return

        return train

    def _steps(self, latest: list[_core.Control], seed: int) -> Iterator[None]:
        [control] = latest
        modes = gymnasium.vector.AutoresetMode
        # Vectors of one class may share their metadata, which then shows the last one's mode.
        declared = self._env.metadata.get("autoreset_mode", modes.NEXT_STEP)
        mode = modes(getattr(self._env.unwrapped, "autoreset_mode", declared))
        actions = np.zeros(self.num_envs, np.int64)

        reset, step = self._with_masks(self._env.reset), self._with_masks(self._env.step)

        def tell(lanes: Any, observations: Any, info: Any, results: Any = None) -> None:
            if lanes.any():
                control.step_lanes(
                    lanes.nonzero()[0], *self._rows(observations, info), results, actions
                )

        everyone = np.ones(self.num_envs, bool)
        restarting = ~everyone
        tell(everyone, *reset(seed=seed))
        while True:
            observations, *results, info = step(actions + self.spec.first_action)
            ended = np.logical_or(results[1], results[2]) & ~restarting
            if mode is modes.SAME_STEP and ended.any():
                tell(~ended, observations, info, results)
                last = self._batched(info["final_obs"], ended)
                tell(ended, last, info.get("final_info", {}), results)
                tell(ended, observations, info)
            else:
                tell(~restarting, observations, info, results)
            if mode is modes.NEXT_STEP:
                tell(restarting, observations, info)
                restarting = ended
            elif mode is modes.DISABLED and ended.any():
                observations, info = reset(options={"reset_mask": ended})
                tell(ended, observations, info)
            yield
            if control is not latest[0]:  # another run goes on with these episodes
                [control] = latest
                tell(~restarting, observations, info)

    def _with_masks(self, call: Callable[..., Any]) -> Callable[..., Any]:
        """`reset` or `step`, with what any `action_masks()` returns in its info."""
        inner = self._env.unwrapped
        own = [layer for layer in _wrappers.layers(self._env) if hasattr(layer, "action_masks")]
        if not (own or _wrappers.members_have(self._env, "action_masks")):
            return call

        def through_members(*arguments: Any, **options: Any) -> Any:
            members, inner.envs = inner.envs, [_playable(env) for env in inner.envs]
            try:
                return call(*arguments, **options)
            finally:
                inner.envs = members

        def afterwards(*arguments: Any, **options: Any) -> Any:
            *results, info = call(*arguments, **options)
            if "final_obs" in info and np.any(results[3] & ~results[2]):
                raise ValueError(
                    "this vector resets before action_masks() can be asked about the last step of "
                    "a truncated episode: make it with autoreset_mode='NextStep'"
                )
            masks = own[0].action_masks() if own else inner.call("action_masks")
            everyone = np.ones(self.num_envs, bool)
            return *results, info | {"action_mask": np.array(masks, bool), "_action_mask": everyone}

        in_process = not own and isinstance(inner, gymnasium.vector.SyncVectorEnv)
        return through_members if in_process else afterwards

    def random_play(self, steps: int, rng: np.random.Generator) -> Iterator[Any]:
        reset, step = self._with_masks(self._env.reset), self._with_masks(self._env.step)
        observations, info = reset(seed=0)
        for _ in range(steps):
            rows, masks = self._rows(observations, info)
            yield rows
            chances = rng.random((self.num_envs, self.spec.actions)) * (
                1 if masks is None else masks
            )
            observations, _, *ended, info = step(self.spec.first_action + chances.argmax(axis=1))
            if np.any(ended):
                observations, info = reset()

    def _batched(self, singles: Any, present: Any) -> Any:
        """Single observations, with gaps, in the form that the vector gives its own."""
        space, filler = self._env.single_observation_space, singles[present.argmax()]
        items = [
            single if there else filler for single, there in zip(singles, present, strict=True)
        ]
        utils: Any = gymnasium.vector.utils
        return utils.concatenate(space, items, utils.create_empty_array(space, self.num_envs))

    def _rows(self, observations: Any, info: Any) -> tuple[Any, Any]:
        if self._masked:
            observations, masks = split_mask(observations, None)
            return flattened(observations, self.num_envs), masks
        masks = info.get("action_mask")
        if masks is not None and "_action_mask" in info:
            if masks.dtype == object:  # a vector stacks arrays, but not lists
                masks = np.array([[1] * self.spec.actions if m is None else m for m in masks])
            masks = np.where(info["_action_mask"][:, None], masks, 1)
        return flattened(observations, self.num_envs), masks

    def for_evaluation(self, seed: int, in_use: Env | None, idle: bool = False) -> _core.Env:
        raise ValueError("evaluation needs a single environment: pass one as env=")
