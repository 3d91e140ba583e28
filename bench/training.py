"""Train an agent in its own process, so that its time and memory are its own."""

from __future__ import annotations

import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import tdplay
from bench.isolation import isolated
from bench.machine import peak_memory_mb
from tdplay.runs import load_agent

THREADS = 2
"""Strength is measured on two cores."""


@dataclass(frozen=True)
class Cost:
    """What a training run took."""

    games: int
    seconds: float
    peak_memory_mb: float


def train_default(
    game: str, *, seed: int, threads: int, seconds: float | None = None, games: int | None = None
) -> tuple[tdplay.Agent, Cost]:
    """Train a game's default preset from nothing, on one core for each thread."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "agent.safetensors")
        cost = train_into(file, game, seed=seed, threads=threads, seconds=seconds, games=games)
        return load_agent(file, game), cost


def train_into(
    file: Path,
    game: str,
    *,
    seed: int,
    threads: int,
    seconds: float | None,
    games: int | None = None,
) -> Cost:
    """The same, leaving the agent in a file."""
    return isolated(partial(_train, game, seed, threads, seconds, games, file), cores=threads)


def _train(
    game: str, seed: int, threads: int, seconds: float | None, games: int | None, file: Path
) -> Cost:
    agent = tdplay.Agent(tdplay.game(game), seed=seed)
    start = time.perf_counter()
    report = agent.train(seconds=seconds, games=games, threads=threads, progress=False)
    elapsed = time.perf_counter() - start
    agent.save(file)
    return Cost(report.games, elapsed, peak_memory_mb())
