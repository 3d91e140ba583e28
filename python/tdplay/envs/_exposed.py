"""Our environments as Gymnasium's. Importing this needs Gymnasium."""

import copy
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces


class Exposed(gymnasium.Env[Any, Any]):
    """One of our environments, with Gymnasium's class and spaces."""

    def __init__(self, env: Any) -> None:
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
