"""Whether the default agents solve five of Gymnasium's tasks."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import tdplay
from bench.judges import tasks, workers
from bench.results import Score, Target


class _Task(NamedTuple):
    steps: int
    threshold: float
    judge: Callable[[tdplay.TaskAgent], float]


_HUNDRED_EPISODES = partial(tasks.mean_return, episodes=100)
_TASKS = {
    "CartPole-v1": _Task(500_000, 475, _HUNDRED_EPISODES),
    "MountainCar-v0": _Task(500_000, -110, _HUNDRED_EPISODES),
    "Acrobot-v1": _Task(500_000, -100, _HUNDRED_EPISODES),
    # The best policy is only 0.04 above the threshold, so luck must count for less than that.
    "FrozenLake-v1": _Task(500_000, 0.7, partial(tasks.mean_return, episodes=1000)),
    # Gymnasium registers 8, which is above the best policy's 7.93.
    "Taxi-v4": _Task(250_000, 7.9, tasks.taxi_return),
}


def scores(seeds: Sequence[int]) -> Iterator[Score]:
    """Nine seeds in ten must reach each threshold, and a built-in task must take 5 s at most."""
    for name, task in _TASKS.items():
        trials = workers.outcomes(partial(_trial, name, seeds), len(seeds), processes=2)
        returns, seconds = map(list, zip(*trials, strict=True))
        label = f"{name}, {task.steps:,} steps"
        yield Score(
            label,
            "mean return",
            returns,
            Target(task.threshold),
            every_seed=True,
            spare_seeds=len(seeds) // 10,
            decimals=2,
        )
        limit = Target(5, ceiling=True) if name in tdplay.envs.names() else None
        yield Score(f"{label}: training", "s", seconds, limit, every_seed=True, decimals=2)


def _trial(name: str, seeds: Sequence[int], number: int) -> tuple[float, float]:
    task, agent = _TASKS[name], tdplay.TaskAgent(name, seed=seeds[number])
    start = time.perf_counter()
    agent.train(steps=task.steps, progress=False)
    seconds = time.perf_counter() - start
    return task.judge(agent), seconds
