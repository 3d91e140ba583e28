"""Single-agent tasks: built in, from arrays or a map, or from Gymnasium."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tdplay import _core
from tdplay.envs._base import BuiltIn, Env, Spec
from tdplay.envs.bandit import Bandit
from tdplay.envs.mdp import MDP
from tdplay.envs.textbook import (
    access_control,
    baird,
    cliff_walking,
    dyna_maze,
    frozen_lake,
    grid,
    random_walk,
    windy_grid,
)

__all__ = [
    "MDP",
    "Bandit",
    "BuiltIn",
    "Env",
    "Spec",
    "access_control",
    "baird",
    "cliff_walking",
    "dyna_maze",
    "env",
    "frozen_lake",
    "grid",
    "names",
    "random_walk",
    "windy_grid",
]


class _Classic(BuiltIn):
    """`starts` bounds each number of the first state, drawn in Gymnasium's `precision`."""

    def __init__(
        self,
        name: str,
        make: Callable[[], _core.BuiltInEnv],
        starts: list[tuple[float, float]],
        precision: type = float,
    ) -> None:
        self._make, self._starts, self._precision = make, starts, precision
        super().__init__(name)

    def native(self) -> _core.BuiltInEnv:
        return self._make()

    def _draw_start(self) -> list[float]:
        # A fixed number takes no draw, so that equal seeds give Gymnasium's own starts.
        return [
            low if low == high else self._precision(self.np_random.uniform(low, high))
            for low, high in self._starts
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return env, (self.name,)


_BUILT_IN: dict[str, Callable[[], BuiltIn]] = {
    "CartPole-v1": lambda: _Classic("CartPole-v1", _core.BuiltInEnv.cart_pole, [(-0.05, 0.05)] * 4),
    "MountainCar-v0": lambda: _Classic(
        "MountainCar-v0", _core.BuiltInEnv.mountain_car, [(-0.6, -0.4), (0, 0)]
    ),
    "Acrobot-v1": lambda: _Classic(
        "Acrobot-v1", _core.BuiltInEnv.acrobot, [(-0.1, 0.1)] * 4, np.float32
    ),
    "FrozenLake-v1": frozen_lake,
    "cliff-walking": cliff_walking,
    "windy-grid": windy_grid,
    "random-walk": random_walk,
    "baird": baird,
    "dyna-maze": dyna_maze,
    "access-control": access_control,
    "bandit": Bandit,
}


def names() -> list[str]:
    """The names of the built-in environments."""
    return list(_BUILT_IN)


def env(source: Any, **options: Any) -> Env:
    """An environment by name, built in where we have it and there are no options, and else made by
    Gymnasium. A Gymnasium environment, single or vector, is adapted.
    """
    if options and not isinstance(source, str):
        raise ValueError("options go with a name: this environment is already made")
    if isinstance(source, Env):
        return source
    if isinstance(source, str) and source in _BUILT_IN and not options:
        made = _BUILT_IN[source]()
        made.spec = made.spec.named(source, by_name=True)
        return made
    from tdplay.envs import _gymnasium

    return (
        _gymnasium.make(source, options, names())
        if isinstance(source, str)
        else _gymnasium.adapt(source)
    )
