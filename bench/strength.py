"""The strength rows. A row takes the settings and yields its results."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.judges import connect4, tictactoe
from bench.results import Result, Score, Target
from bench.training import train_default

THREADS = 2


@dataclass(frozen=True)
class Settings:
    """How long to train, from which seeds, and how much of each protocol to run."""

    seconds: float
    seeds: tuple[int, ...]
    full: bool
    data: Path | None


def tictactoe_default(settings: Settings) -> Iterator[Result]:
    """Count the positions in which one second of training finds an optimal move."""
    total = len(tictactoe.optimal_moves())
    right: list[float] = []
    for seed in settings.seeds:
        agent, _ = train_default("tictactoe", seed=seed, threads=THREADS, seconds=1)
        right.append(total - len(tictactoe.mistakes(agent)))
    label = "Tic-tac-toe, 1 s: optimal move"
    yield Score(label, "positions", right, Target(total), every_seed=True)


def connect4_default(settings: Settings) -> Iterator[Result]:
    """Judge the greedy agent against the solver."""
    first, memory, critical = [], [], []
    second: dict[float, list[float]] = {noise: [] for noise in connect4.NOISE_LEVELS}
    for seed in settings.seeds:
        agent, cost = train_default(
            "connect4", seed=seed, threads=THREADS, seconds=settings.seconds
        )
        memory.append(cost.peak_memory_mb)
        first.append(100 * connect4.win_rate(agent, seed=seed))
        if settings.full:
            for noise, wins in second.items():
                wins.append(100 * connect4.win_rate(agent, first=False, noise=noise, seed=seed))
            if settings.data is not None:
                critical.append(
                    100 * connect4.accuracy(agent, settings.data / connect4.CRITICAL_FILE)
                )

    # One target is set for a minute of training; all three are set for four minutes.
    long_run = settings.seconds >= 240
    name = f"Connect-4, {settings.seconds:g} s"
    yield Score(f"{name}: first, perfect opponent", "% won", first, Target(97 if long_run else 80))
    if settings.full:
        for noise, wins in second.items():
            yield Score(f"{name}: second, noise {noise}", "% won", wins)
        means = [statistics.fmean(by_noise) for by_noise in zip(*second.values(), strict=True)]
        yield Score(f"{name}: second, mean", "% won", means, Target(75) if long_run else None)
    if critical:
        target = Target(93) if long_run else None
        yield Score(f"{name}: critical positions", "% right", critical, target)
    yield Score(f"{name}: peak memory", "MB", memory, Target(1000, ceiling=True), every_seed=True)


ROWS: dict[str, Callable[[Settings], Iterator[Result]]] = {
    "tictactoe": tictactoe_default,
    "connect4": connect4_default,
}
