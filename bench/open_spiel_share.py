"""The share of training time on a game of OpenSpiel that is spent inside OpenSpiel.

Clocks around each call slow the run. So one process times only those calls, and a twin with the
same seed times the whole run without them.
"""

import inspect
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import Any

import tdplay
from bench.isolation import isolated
from bench.results import Score, Target

_GAME = "open_spiel:othello"


def scores(seconds: float, repeats: int) -> Iterator[Score]:
    steps, wholes = isolated(partial(_whole_runs, seconds, repeats), cores=1)
    insides = isolated(partial(_inside_runs, steps, repeats), cores=1)
    shares = [100 * inside / whole for inside, whole in zip(insides, wholes, strict=True)]
    yield Score(f"Training on {_GAME}, inside OpenSpiel", "%", shares, Target(75))


def _whole_runs(seconds: float, repeats: int) -> tuple[int, list[float]]:
    steps = tdplay.Agent(_GAME).train(seconds=seconds, threads=1, progress=False).steps
    return steps, [_train(tdplay.Agent(_GAME), steps) for _ in range(repeats)]


def _train(agent: tdplay.Agent, steps: int) -> float:
    return agent.train(steps=steps, threads=1, progress=False).seconds


def _inside_runs(steps: int, repeats: int) -> list[float]:
    import pyspiel

    times: list[float] = []

    def timed(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            started = perf_counter()
            result = method(*arguments, **keywords)
            times.append(perf_counter() - started)
            return result

        return call

    for _ in range(10_000):
        timed(tuple)()
    clock = statistics.median(times)

    for kind in (pyspiel.State, pyspiel.Game, pyspiel._Observation):
        for name, member in list(vars(kind).items()):
            if inspect.isroutine(member) and (name == "__str__" or not name.startswith("_")):
                setattr(kind, name, timed(getattr(kind, name)))

    insides = []
    for _ in range(repeats):
        agent = tdplay.Agent(_GAME)
        times.clear()
        _train(agent, steps)
        insides.append(sum(times) - clock * len(times))
    return insides
