"""The speed of users' games and of the PettingZoo adapter."""

import os
import random
import runpy
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import tdplay
from bench.isolation import isolated
from bench.timing import Batch, Work

EXAMPLES = Path(__file__).parents[1] / "examples/games"
NUMBA_GAMES = {name: f"{EXAMPLES / name}.py:game" for name in ("othello", "breakthrough")}
"""By the name of the built-in game that has the same rules."""
PYTHON_GAMES = {
    "Connect4": Path(__file__).parent / "workloads/python_connect4.py",
    "Kalah": EXAMPLES / "kalah.py",
}


def connect4_self_play(compiled: bool) -> Batch:
    """The same features and model, on the example for Numba or on the built-in game."""
    game = f"{EXAMPLES}/connect4.py:game" if compiled else "connect4"
    return _self_play(tdplay.Agent(game, preset=tdplay.config.preset("connect4", "mlp-64-64")))


def default_self_play(game: str) -> Batch:
    return _self_play(tdplay.Agent(game))


def _self_play(agent: tdplay.Agent) -> Batch:
    def batch() -> Work:
        report = agent.train(seconds=0.25, threads=1, progress=False)
        return Work(report.games, report.steps)

    return batch


def start_seconds(game: str) -> tuple[float, float]:
    """From a compiled game's file to its first step of training, in two new processes."""
    with tempfile.TemporaryDirectory() as folder:
        job = partial(_start, game, folder)
        return isolated(job, cores=1), isolated(job, cores=1)


def _start(game: str, cache: str) -> float:
    os.environ.update(TDPLAY_CACHE_DIR=cache)
    started = time.perf_counter()
    tdplay.Agent(game).train(steps=1, progress=False)
    return time.perf_counter() - started


def shares_in_rules(file: Path, name: str, seconds: float, repeats: int) -> list[float]:
    """The percentage of training time in a Python game's methods.

    A clock around each call would cost as much as the call. So a twin agent with the same seed
    logs the calls, and they are timed again on their own.
    """
    rules = runpy.run_path(str(file))[name]
    calls: list[tuple[Any, Any]] = []

    def logged(method: Any) -> Any:
        def call(self: Any, state: Any) -> Any:
            calls.append((method, state))
            return method(self, state)

        return call

    names = ("successors", "outcome", "mover", "cells", "chances")
    twin = type(name, (rules,), {n: logged(getattr(rules, n)) for n in names if hasattr(rules, n)})
    steps = tdplay.Agent(rules).train(seconds=seconds / 2, threads=1, progress=False).steps
    logger = tdplay.Agent(twin)
    calls.clear()
    logger.train(steps=steps, progress=False)
    shares, instance = [], rules()
    for _ in range(repeats):
        whole = tdplay.Agent(rules).train(steps=steps, progress=False).seconds
        started = time.perf_counter()
        for method, state in calls:
            method(instance, state)
        shares.append(100 * (time.perf_counter() - started) / whole)
    return shares


def pettingzoo_steps(ours: bool) -> Batch:
    """Random Connect-4 through the usual loop of `agent_iter`, `last` and `step`."""
    from pettingzoo.classic.connect_four import connect_four

    from tdplay import pettingzoo

    env, rng = pettingzoo.env("connect4") if ours else connect_four.env(), random.Random(0)

    def batch(games: int = 50) -> Work:
        steps = 0
        for _ in range(games):
            env.reset()
            for _ in env.agent_iter():
                seen, _, over, _, _ = env.last()
                env.step(None if over else rng.choice(seen["action_mask"].nonzero()[0].tolist()))
                steps += not over
        return Work(games, steps)

    return batch
