"""A sweep's folder: its list of runs, the runs that have finished, and their table."""

import csv
import io
import math
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

import msgspec

from tdplay import runs
from tdplay._metrics.rows import Row
from tdplay._util.guards import sole_use
from tdplay._util.system import write_atomically
from tdplay._util.tables import inert
from tdplay.runs._settings import UNITS
from tdplay.sweeps._grid import as_text
from tdplay.sweeps._job import Job

MANIFEST = "sweep.json"
TABLE = "results.csv"
CURVES = "curves.png"


class Entry(msgspec.Struct, omit_defaults=True):
    run: str
    point: dict[str, Any]
    seed: int
    error: str | None = None


class _Manifest(msgspec.Struct):
    version: Literal[1]
    runs: list[Entry]


class SweepFolder:
    """A run's folder appears in one rename, so a run that has one has finished."""

    def __init__(self, path: Path, entries: Sequence[Entry]) -> None:
        self.path = path
        self.scratch = path.resolve() / ".unfinished"
        self.entries = {entry.run: entry for entry in entries}

    def run_path(self, name: str) -> Path:
        return self.path / "runs" / name

    def finished(self) -> list[Entry]:
        return [entry for name, entry in self.entries.items() if self.run_path(name).is_dir()]

    def metrics(self, name: str) -> list[Row]:
        """Of the sweep's own budget, even if the run has been extended since."""
        end = min(runs.finished_agents(self.run_path(name)), default=math.inf)
        return [row for row in runs.read_metrics(self.run_path(name)) if row["steps"] <= end]

    def add_run(self, job: Job, files: Mapping[str, bytes]) -> None:
        draft = self.scratch / job.name / "finished"
        for name, contents in {**files, runs.CONFIG: msgspec.toml.encode(job.settings)}.items():
            write_atomically(draft / name, contents)
        draft.rename(self.run_path(job.name))

    def add_failure(self, job: Job, error: str) -> None:
        self.entries[job.name].error = error
        self.write_manifest()

    def rows(self) -> list[dict[str, Any]]:
        """One for each measurement of each finished run."""
        return [
            {"run": entry.run, **_columns(entry.point), "seed": entry.seed, **row}
            for entry in self.finished()
            for row in self.metrics(entry.run)
        ]

    def tidy(self) -> None:
        """Keeps only the checkpoints of this sweep's runs that were stopped."""
        finished = {entry.run for entry in self.finished()}
        for path in self.scratch.glob("*/"):
            entry = self.entries.get(path.name)
            if entry is None or entry.error or entry.run in finished:
                shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            self.scratch.rmdir()

    def write_manifest(self) -> None:
        manifest = msgspec.json.encode(_Manifest(1, list(self.entries.values())))
        write_atomically(self.path / MANIFEST, msgspec.json.format(manifest))

    def write_table(self) -> None:
        rows = self.rows()
        columns = dict.fromkeys(["run", *(name for row in rows for name in row)])
        text = io.StringIO()
        writer = csv.DictWriter(text, columns, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        writer.writeheader()
        writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
        write_atomically(self.path / TABLE, text.getvalue().encode())


def read_folder(path: Path) -> SweepFolder:
    try:
        manifest = msgspec.json.decode((path / MANIFEST).read_bytes(), type=_Manifest)
    except msgspec.DecodeError as error:
        raise ValueError(f"{path / MANIFEST} is not a sweep of version 1: {error}") from None
    return SweepFolder(path, manifest.runs)


@contextmanager
def opened(path: Path, jobs: Sequence[Job], overwrite: bool) -> Iterator[SweepFolder]:
    """Makes `jobs` the folder's runs. The table is brought up to date however the block ends."""
    if (path / runs.CONFIG).exists() and (path / runs.METRICS).exists():
        raise FileExistsError(f"{path} holds a single run: give the sweep another folder")
    folder = SweepFolder(path, [Entry(job.name, job.point, job.settings["seed"]) for job in jobs])
    with sole_use(path):
        if (loss := _what_is_lost(folder)) and not overwrite:
            raise FileExistsError(f"{loss}: pass --overwrite, or choose another folder")
        (path / "runs").mkdir(exist_ok=True)
        for stale in (TABLE, CURVES):
            (path / stale).unlink(missing_ok=True)
        folder.write_manifest()
        try:
            yield folder
        finally:
            folder.write_table()
            folder.tidy()


def _what_is_lost(folder: SweepFolder) -> str | None:
    """A sweep may grow, but its table is not replaced by one that lacks any of its runs."""
    path = folder.path
    if not (path / MANIFEST).exists():
        exists = (path / TABLE).exists() or (path / CURVES).exists()
        return (
            f"{path} is not a sweep, and its {TABLE} or {CURVES} would be lost" if exists else None
        )
    old = read_folder(path)  # which refuses a later format
    begun = {entry.run for entry in old.finished()}
    begun |= {agent.parts[-3] for agent in old.scratch.glob(f"*/run/{runs.AGENT}")}
    if dropped := begun - folder.entries.keys():
        return (
            f"{path} holds another sweep, and this one would leave out {len(dropped)} of its runs"
        )
    return None


def _columns(point: Mapping[str, Any]) -> dict[str, Any]:
    """A budget in the grid must not share a name with the count of training so far."""
    return {f"budget.{name}" if name in UNITS else name: value for name, value in point.items()}


def _cell(value: Any) -> float | str:
    if isinstance(value, int | float):
        return value
    return inert(as_text(value))
