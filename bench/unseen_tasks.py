"""The general default for tasks, on ones that have no preset of their own."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers

import tdplay
from bench.isolation import isolated
from bench.judges import tasks
from bench.results import Comparison, Result, Score, Target
from bench.training import THREADS
from bench.workloads import stable_baselines

type MakeEnv = Callable[[], gymnasium.Env[Any, Any]]

_STRETCH, _SHIFT = np.array([1000, 0.001, 50, 3]), np.array([-500, 7, 0, 1000])
_LANDER, _LANDED = "LunarLander-v3", 200
# DQN after five million frames (Young and Tian, 2019).
_MINATAR = {"Asterix": 16.5, "Breakout": 10, "Freeway": 50.5, "Seaquest": 20, "SpaceInvaders": 45}


def cart_with_rewards(factor: float) -> gymnasium.Env[Any, Any]:
    return wrappers.TransformReward(gymnasium.make("CartPole-v1"), lambda r: factor * float(r))


def stretched_cart() -> gymnasium.Env[Any, Any]:
    space = gymnasium.spaces.Box(-np.inf, np.inf, (4,), np.float64)
    cart = gymnasium.make("CartPole-v1")
    return wrappers.TransformObservation(cart, lambda seen: seen * _STRETCH + _SHIFT, space)


def minatar(game: str) -> gymnasium.Env[Any, Any]:
    """With its minimal actions. An episode could otherwise go on for ever."""
    from minatar.gym import BaseEnv

    name = game.replace("SpaceI", "space_i").lower()
    return wrappers.TimeLimit(BaseEnv(name, use_minimal_action_set=True), 10_000)


def _trial(make: MakeEnv, seconds: float, seed: int) -> tuple[float, float]:
    """The mean return of 100 greedy episodes, and the steps a second in training."""
    agent = tdplay.TaskAgent(make(), seed=seed)
    report = agent.train(seconds=seconds, threads=THREADS, progress=False)
    return tasks.mean_return(agent, 100, make()), report.steps / report.seconds


def _trials(make: MakeEnv, seconds: float, seeds: Sequence[int]) -> list[list[float]]:
    found = [isolated(partial(_trial, make, seconds, seed), cores=THREADS) for seed in seeds]
    return [list(column) for column in zip(*found, strict=True)]


def _solved(label: str, returns: list[float], threshold: float) -> Score:
    spare = len(returns) // 10
    return Score(label, "mean return", returns, Target(threshold), True, spare)


def scales(seeds: Sequence[int]) -> Iterator[Result]:
    """Returns are in CartPole's own units."""
    forms: dict[str, tuple[MakeEnv, float]] = {
        "rewards times 0.01": (partial(cart_with_rewards, 0.01), 0.01),
        "rewards times 100": (partial(cart_with_rewards, 100), 100),
        "stretched observations": (stretched_cart, 1),
    }
    for form, (make, unit) in forms.items():
        returns, _ = _trials(make, 10, seeds)
        yield _solved(f"CartPole with {form}, 10 s", [each / unit for each in returns], 475)


def mountain_car(seeds: Sequence[int]) -> Iterator[Result]:
    returns = []
    for seed in seeds:
        agent = tdplay.TaskAgent("MountainCar-v0", seed=seed)
        agent.train(seconds=5, progress=False)
        returns.append(tasks.mean_return(agent, 100))
    yield Score("MountainCar-v0, 5 s", "mean return", returns, Target(-110), every_seed=True)


def lander(seeds: Sequence[int]) -> Iterator[Result]:
    returns, _ = _trials(partial(gymnasium.make, _LANDER), 30, seeds)
    yield _solved(f"{_LANDER}, 30 s", returns, _LANDED)


def lander_race(seeds: Sequence[int]) -> Iterator[Result]:
    """A peer that has not landed by the end of its run is credited with the time of that run."""
    ours, theirs = (
        [isolated(partial(_seconds_to_land, learner, seed), cores=THREADS) for seed in seeds]
        for learner in (_our_stages, partial(stable_baselines.lander_stages, threads=THREADS))
    )
    yield Score(f"{_LANDER}: time to {_LANDED}", "s", ours)
    yield Score(f"{_LANDER}: time to {_LANDED}, Stable-Baselines3", "s", theirs)
    ratio = statistics.median(theirs) / statistics.median(ours)
    yield Score(f"{_LANDER}: sooner than Stable-Baselines3", "times", [ratio], Target(10))


def _our_stages(seed: int) -> Iterator[tasks.Actor]:
    agent = tdplay.TaskAgent(_LANDER, seed=seed)
    for _ in range(60):
        agent.train(seconds=2, threads=THREADS, progress=False)
        yield agent


def _seconds_to_land(stages: Callable[[int], Iterator[tasks.Actor]], seed: int) -> float:
    """The time that judging takes does not count."""
    spent, started = 0.0, time.perf_counter()
    for actor in stages(seed):
        spent += time.perf_counter() - started
        if tasks.mean_return(actor, 20, gymnasium.make(_LANDER)) >= _LANDED:
            break
        started = time.perf_counter()
    return spent


def arcade(seeds: Sequence[int], seconds: float) -> Iterator[Result]:
    for game, published in _MINATAR.items():
        returns, rates = _trials(partial(minatar, game), seconds, seeds)
        yield Score(f"MinAtar {game}, {seconds:g} s", "mean return", returns, Target(published))
        if game == "Breakout":
            bare = isolated(partial(_bare_rate, partial(minatar, game)), cores=1)
            label = f"MinAtar {game}, training"
            yield Comparison(label, "steps", rates, "the bare environment", [bare], Target(0.2))


def _bare_rate(make: MakeEnv, steps: int = 200_000) -> float:
    env = make()
    assert isinstance(env.action_space, gymnasium.spaces.Discrete)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=steps).tolist()
    env.reset(seed=0)
    started = time.perf_counter()
    for action in actions:
        if any(env.step(action)[2:4]):
            env.reset()
    return steps / (time.perf_counter() - started)
