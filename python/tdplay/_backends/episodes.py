"""Runs copies of a task side by side, so that a model is asked about all of them at once."""

import copy
from collections.abc import Callable, Sequence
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


class Episode:
    """One episode, in a copy of the environment."""

    def __init__(self, env: Env, rng: np.random.Generator) -> None:
        self._env, self._spec = _copy(env), env.spec
        self.total, self.length, self.is_over = 0.0, 0, False
        self._observe(*self._env.reset(seed=int(rng.integers(2**63))))

    def step(self, action: int) -> Step:
        state = self.state
        seen, reward, ended, cut, info = self._env.step(self._spec.first_action + action)
        self._observe(seen, info)
        self.total += float(reward)
        self.length += 1
        self.is_over = ended or cut
        return Step(state, action, reward, self.state, ended, self.legal)

    def _observe(self, observation: Any, info: dict[str, Any]) -> None:
        observation, mask = split_mask(observation, info.get("action_mask"))
        self.state = np.array(flattened(observation, 1)[0], np.float32)
        self.legal = np.ones(self._spec.actions, bool) if mask is None else np.array(mask, bool)


def play(episodes: Sequence[Episode], choose: Choose, max_steps: int) -> list[Step]:
    """Up to `max_steps` more steps of each episode, one episode after another."""
    steps: dict[Episode, list[Step]] = {episode: [] for episode in episodes}
    for _ in range(max_steps):
        if not (running := [episode for episode in episodes if not episode.is_over]):
            break
        states, masks = np.array([e.state for e in running]), np.array([e.legal for e in running])
        for episode, action in zip(running, choose(states, masks).tolist(), strict=True):
            steps[episode].append(episode.step(action))
    return [step for taken in steps.values() for step in taken]
