"""Carries out a sweep: what is left to run, where it runs, and what is written at the end."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tdplay import runs
from tdplay._metrics.curves import Curve
from tdplay._metrics.tensorboard import MetricsMirror, require_writer
from tdplay._util.settings import Threads, checked, plain
from tdplay._util.system import PathLike, require_package, usable_cores
from tdplay.config._assignments import nested
from tdplay.runs._settings import Layer
from tdplay.sweeps import _cluster, _local
from tdplay.sweeps._curves import read_curves
from tdplay.sweeps._folder import CURVES, SweepFolder, opened
from tdplay.sweeps._grid import label, plan
from tdplay.sweeps._job import Job


@dataclass(frozen=True)
class SweepResult:
    """What `tdplay.sweep` did: the folders of its finished `runs`, any `failures`, and the `rows`
    of results.csv.
    """

    path: Path
    runs: list[Path]  # the folders of the finished runs
    reused: int  # how many of them had finished before this call
    failures: dict[str, str]  # what went wrong, by the run's settings and seed
    rows: list[dict[str, Any]] = field(repr=False)  # those of results.csv

    def curves(self, metric: str | None = None, axis: str | None = None) -> list[Curve]:
        """A learning curve for each point of the grid. See `read_curves`."""
        return read_curves(self.path, metric=metric, axis=axis)


def sweep(
    game: str | None = None,
    grid: Mapping[str, Any] | None = None,
    *,
    out: PathLike,
    seeds: int | Iterable[int] = 5,
    settings: Layer | Sequence[Layer] = (),
    workers: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
    tensorboard: bool = False,
    progress: bool = True,
    **options: Any,
) -> SweepResult:
    """Trains every combination of the grid's values with every seed, unless `out` has it already.

    `grid` maps names such as "learner.lam" to lists. `settings` and `options`, such as
    `games=10_000`, are common to all runs, and are those of a settings file. `cluster` is the
    address of a Dask scheduler; without it, `workers` local processes are used.
    A sweep that would leave runs in `out` out of its table needs `overwrite`.
    """
    if not isinstance(game, str | None):
        raise TypeError(f'a sweep takes its game as text, such as "file.py:Name", not {game!r}')
    if cluster is not None:
        if workers is not None:
            raise ValueError("give workers or a cluster, not both: a cluster has its own workers")
        checked("cluster", cluster, str)
        require_package("distributed", "a sweep on a cluster", extra="dask")
    workers = checked("workers", usable_cores() if workers is None else workers, Threads)
    if tensorboard:
        require_writer()
    common = [settings] if isinstance(settings, Mapping) else settings
    layers = [nested(plain(layer).items()) for layer in (*common, options)]
    jobs = plan([*layers, {} if game is None else {"game": game}], grid or {}, seeds)

    with opened(Path(out), jobs, overwrite) as folder:
        reused = {entry.run for entry in folder.finished()}
        if tensorboard:
            for name in reused:
                _mirror(folder, name)
        if progress:
            _say(f"{len(jobs):,} runs in {folder.path}, of which {len(reused):,} have finished")
        failures = {}
        if left := [job for job in jobs if job.name not in reused]:
            outcomes = (
                _local.outcomes(left, workers, folder.scratch)
                if cluster is None
                else _cluster.outcomes(left, cluster)
            )
            with closing(outcomes):
                for count, (job, outcome) in enumerate(outcomes, len(reused) + 1):
                    heading = f"[{count}/{len(jobs)}] {_title(job)}"
                    if isinstance(outcome, str):
                        folder.add_failure(job, outcome)
                        failures[_title(job)] = outcome
                        _say(f"{heading} failed: {outcome}")
                        continue
                    folder.add_run(job, outcome)
                    if tensorboard:
                        _mirror(folder, job.name)
                    if progress:
                        _say(heading)
        finished = [folder.run_path(entry.run) for entry in folder.finished()]
        if finished and find_spec("matplotlib"):
            from tdplay.plotting import comparison, save_figure

            save_figure(comparison(read_curves(folder.path)), folder.path / CURVES)
        return SweepResult(folder.path, finished, len(reused), failures, folder.rows())


def _title(job: Job) -> str:
    return label(job.point | {"seed": job.settings["seed"]})


def _mirror(folder: SweepFolder, name: str) -> None:
    MetricsMirror(folder.run_path(name) / runs.METRICS)()


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
