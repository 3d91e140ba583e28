"""What lies under the outside of a Gymnasium environment: its wrappers and their attributes."""

import copy
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import vector
from gymnasium.utils import EzPickle

_CLASSIC_CONTROL = {
    "gymnasium.envs.classic_control.acrobot": "Acrobot-v1",
    "gymnasium.envs.classic_control.cartpole": "CartPole-v1",
    "gymnasium.envs.classic_control.mountain_car": "MountainCar-v0",
}
_TRANSFORMS = (
    gymnasium.ObservationWrapper,
    gymnasium.ActionWrapper,
    gymnasium.RewardWrapper,
    gymnasium.wrappers.NormalizeReward,
    vector.VectorObservationWrapper,
    vector.VectorActionWrapper,
    vector.VectorRewardWrapper,
    gymnasium.wrappers.vector.NormalizeReward,
)


def layers(env: Any) -> Iterator[Any]:
    """Each wrapper from the outside in, and then the environment."""
    yield env
    while isinstance(env, gymnasium.Wrapper | vector.VectorWrapper):
        env = env.env
        yield env


def attributes(env: Any, name: str) -> list[Any]:
    """The outermost attribute of that name, or that of each environment of a vector, or none."""
    for layer in layers(env):
        if hasattr(layer, name):
            return [getattr(layer, name)]
    return list(env.unwrapped.get_attr(name)) if members_have(env, name) else []


def set_attributes(env: Any, name: str, values: list[Any]) -> None:
    """Replaces what `attributes` gave."""
    for layer in layers(env):
        if hasattr(layer, name):
            return setattr(layer, name, values[0])
    env.unwrapped.set_attr(name, values)


def members_have(env: Any, name: str) -> bool:
    """Whether this is a vector of separate environments, which all have that attribute."""
    inner = env.unwrapped
    separate = isinstance(inner, vector.SyncVectorEnv | vector.AsyncVectorEnv)
    return separate and all(inner.call("has_wrapper_attr", name))


def footprint(env: Any) -> list[object]:
    """The plain attributes and the random state of each layer."""
    found: list[object] = []
    for value in (value for layer in layers(env) for value in vars(layer).values()):
        if isinstance(value, np.random.Generator):
            found.append(repr(value.bit_generator.state))
        elif isinstance(value, np.ndarray | np.generic):
            found.append(value.tobytes())
        elif isinstance(value, int | float | str | tuple | list):
            found.append(repr(value))
    return found


def built_in_twin(env: Any) -> str | None:
    """The built-in task with presets of its own whose observations and rewards this one has."""
    stack = list(layers(env))
    if isinstance(env.unwrapped, vector.SyncVectorEnv):
        stack += layers(env.unwrapped.envs[0])
    inner = stack[-1]
    module = type(inner).__module__
    if isinstance(inner, vector.AsyncVectorEnv):  # its environments are in other processes
        spec = inner.get_attr("spec")[0]
        plain = spec and not spec.additional_wrappers and not spec.kwargs.get("sutton_barto_reward")
        module = str(spec.entry_point).partition(":")[0] if plain else ""
    outside, inside = (
        getattr(layer, "single_observation_space", layer.observation_space)
        for layer in (env, inner)
    )
    changed = (
        outside != inside
        or any(isinstance(layer, _TRANSFORMS) for layer in stack)
        or getattr(inner, "_sutton_barto_reward", False)
    )
    return None if changed else _CLASSIC_CONTROL.get(module)


def copied(env: Any, whole: bool) -> Any:
    """A deep copy. That of an `EzPickle` is only made anew, so it is given the present attributes.

    Unless the copy must be `whole`, one that cannot be copied, such as an emulator, stays as made.
    """
    memo: dict[int, Any] = {}
    twin = copy.deepcopy(env, memo)
    for layer in layers(env):
        if not isinstance(layer, EzPickle):
            continue
        remade = copy.deepcopy(layer, memo)
        for name, value in vars(layer).items():
            attempt = dict(memo)  # a failure leaves half-made objects in it
            try:
                vars(remade)[name] = copy.deepcopy(value, attempt)
                memo = attempt
            except Exception:
                if whole:
                    raise
    return twin


class MasksInInfo(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Puts what sb3-contrib's `action_masks()` returns where Gymnasium's own tasks have it."""

    def reset(self, **arguments: Any) -> Any:
        observation, info = self.env.reset(**arguments)
        return observation, self._with_mask(info)

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        info = info if terminated else self._with_mask(info)
        return observation, reward, terminated, truncated, info

    def _with_mask(self, info: dict[str, Any]) -> dict[str, Any]:
        mask = self.env.get_wrapper_attr("action_masks")
        return info | {"action_mask": copy.copy(mask() if callable(mask) else mask)}
