"""Runs copies of a task side by side, so that a model is asked about all of them at once."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdplay._backends.successors import Indices
from tdplay.envs import Env
from tdplay.envs._base import BuiltIn, flattened, split_mask

Choose = Callable[[NDArray[np.float32], NDArray[np.bool_]], Indices]


class Step(NamedTuple):
    """The columns of fitted Q iteration, for one transition or for many."""

    state: Any
    action: Any
    reward: Any
    next_state: Any
    terminated: Any
    next_legal: Any


def _observed(actions: int, observation: Any, info: dict[str, Any]) -> tuple[Any, Any]:
    observation, mask = split_mask(observation, info.get("action_mask"))
    state = np.array(flattened(observation, 1)[0], np.float32)
    return state, np.ones(actions, bool) if mask is None else np.array(mask, bool)


def _copy(env: Env) -> Any:
    if env.num_envs > 1:
        raise ValueError("a regressor makes its own copies: give it a single environment")
    try:
        return copy.copy(env) if isinstance(env, BuiltIn) else copy.deepcopy(env)
    except Exception as error:
        raise ValueError(
            f"a regressor plays copies of {env.name}, which cannot be made ({error}): "
            "use tdplay.record and agent.fit"
        ) from error


def play_episodes(
    env: Env, choose: Choose, count: int, max_steps: int, rng: np.random.Generator
) -> list[list[Step]]:
    spec = env.spec
    lanes = [_copy(env) for _ in range(count)]
    episodes: list[list[Step]] = [[] for _ in lanes]
    running = {
        index: _observed(spec.actions, *lane.reset(seed=int(rng.integers(2**63))))
        for index, lane in enumerate(lanes)
    }
    while running:
        states, masks = map(np.array, zip(*running.values(), strict=True))
        for index, state, action in zip(list(running), states, choose(states, masks), strict=True):
            seen, reward, ended, cut, info = lanes[index].step(spec.first_action + int(action))
            after, legal = running[index] = _observed(spec.actions, seen, info)
            episodes[index].append(Step(state, action, reward, after, ended, legal))
            if ended or cut or len(episodes[index]) == max_steps:
                del running[index]
    return episodes
