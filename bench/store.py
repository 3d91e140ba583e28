"""The output folder: one JSON file that every invocation adds to, and the trained agents."""

import fcntl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from bench import machine
from bench.results import Comparison, Result, Score, Timing
from bench.training import Cost
from tdplay._util.system import write_atomically

RESULTS_FILE = "results.json"


@dataclass(frozen=True)
class Origin:
    """When, where and with what a figure was measured."""

    date: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    hardware: dict[str, Any] = field(default_factory=machine.hardware)
    versions: dict[str, str | None] = field(default_factory=machine.versions)


@dataclass(frozen=True)
class Figure:
    """One measure of one agent."""

    value: float
    games: int
    """Or the positions, or moves, that were judged."""
    error: float | None = None


@dataclass(frozen=True)
class Run:
    """One agent, trained from nothing, and what has been measured of it."""

    game: str
    seconds: float
    seed: int
    cost: Cost
    figures: dict[str, Figure] = field(default_factory=dict)
    origin: Origin = field(default_factory=Origin)


@dataclass(frozen=True)
class Row:
    """The results of a row that keeps no agent."""

    settings: dict[str, Any]
    comparisons: list[Comparison]
    scores: list[Score]
    timings: list[Timing]
    origin: Origin = field(default_factory=Origin)


@dataclass(frozen=True)
class Results:
    """All that the tables and the plot are drawn from."""

    runs: dict[str, Run] = field(default_factory=dict)
    rows: dict[str, Row] = field(default_factory=dict)


def run_name(game: str, seconds: float, seed: int) -> str:
    return f"{game}-{seconds:g}s-seed{seed}"


class Store:
    """Each change is on disk when its method returns. Invocations may share a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.file = folder / RESULTS_FILE

    def read(self) -> Results:
        if not self.file.exists():
            return Results()
        return msgspec.json.decode(self.file.read_bytes(), type=Results)

    def agent_file(self, name: str) -> Path:
        return self.folder / "agents" / f"{name}.safetensors"

    def put_run(self, run: Run, agent: Path) -> None:
        """Move in a new agent. It replaces any of the same name, whose figures go with it."""
        name = run_name(run.game, run.seconds, run.seed)
        with self._editing() as results:
            self.agent_file(name).parent.mkdir(exist_ok=True)
            agent.replace(self.agent_file(name))
            results.runs[name] = run

    def put_figure(self, name: str, measure: str, figure: Figure) -> None:
        with self._editing() as results:
            results.runs[name].figures[measure] = figure

    def put_row(self, name: str, settings: object, found: Sequence[Result]) -> None:
        with self._editing() as results:
            results.rows[name] = Row(
                vars(settings),
                [result for result in found if isinstance(result, Comparison)],
                [result for result in found if isinstance(result, Score)],
                [result for result in found if isinstance(result, Timing)],
            )

    @contextmanager
    def _editing(self) -> Iterator[Results]:
        with (self.folder / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            results = self.read()
            yield results
            text = msgspec.json.encode(results, enc_hook=_plain)
            write_atomically(self.file, msgspec.json.format(text) + b"\n")


def _plain(value: Any) -> Any:
    """Paths, and NumPy's numbers."""
    return str(value) if isinstance(value, Path) else value.item()
