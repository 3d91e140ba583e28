"""What recording costs, and how fast published games are read."""

import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import tdplay
from bench.results import Score, Target

TINSLEY_FILE = "checkers/tinsley.pdn"


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _added(
    label: str, play: Callable[[], object], record: Callable[[], object], repeats: int
) -> Score:
    """Short runs alternate and the fastest of each counts, so that other load cancels out."""
    added = []
    for _ in range(repeats):
        played, recorded = zip(*((_seconds(play), _seconds(record)) for _ in range(5)), strict=True)
        added.append(100 * (min(recorded) / min(played) - 1))
    return Score(f"Recording {label}", "% added", added, Target(20, ceiling=True))


def recording(repeats: int) -> Iterator[Score]:
    """Default agents play the same games with and without a record."""
    for name, games in (("connect4", 2000), ("checkers", 200), ("backgammon", 50)):
        agent = tdplay.Agent(name, seed=0)
        agent.train(games=games, progress=False)
        play, record = (
            partial(f, agent, agent, games=games, threads=1) for f in (tdplay.match, tdplay.record)
        )
        yield _added(name, play, record, repeats)
    pole = tdplay.TaskAgent("CartPole-v1", seed=0)
    pole.train(steps=100_000, progress=False)
    steps = int(pole.evaluate(300).lengths.sum())
    yield _added(
        "CartPole-v1",
        partial(pole.evaluate, 300),
        partial(tdplay.record, pole, steps=steps),
        repeats,
    )


def reading(data: Path | None, repeats: int) -> Iterator[Score]:
    """Marion Tinsley's games, once and ten times over. Nothing is measured without the file."""
    if data is None or not (path := data / TINSLEY_FILE).is_file():
        return
    with warnings.catch_warnings(action="ignore"), tempfile.TemporaryDirectory() as folder:
        records = tdplay.read_games(path)
        tenfold = Path(folder, "tenfold.pdn")
        tenfold.write_bytes((path.read_bytes() + b"\n") * 10)
        once, ten_times = (
            [_seconds(partial(tdplay.read_games, file)) for _ in range(repeats)]
            for file in (path, tenfold)
        )
    skipped = ", ".join(f"game {game.number}" for game in records.skipped)
    yield Score(
        f"{path.name}, skipping {skipped}", "games", [len(records.games)], Target(723), decimals=0
    )
    yield Score(f"Reading {path.name}", "s", once, Target(0.3, ceiling=True), decimals=3)
    yield Score(
        "Reading ten times as much",
        "times as long",
        [min(ten_times) / min(once)],
        Target(12, ceiling=True),
    )
