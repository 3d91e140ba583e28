"""Learning curves averaged over seeds, with confidence intervals."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tdplay import runs
from tdplay._metrics.curves import Curve, mean_interval
from tdplay._metrics.rows import MEAN_RETURN, SCORE_PREFIX, Row
from tdplay._util.settings import suggestion
from tdplay._util.system import PathLike
from tdplay.sweeps._folder import MANIFEST, read_folder
from tdplay.sweeps._grid import label

_AXES = ("games", "steps", "seconds")


def read_curves(
    *folders: PathLike, metric: str | None = None, axis: str | None = None
) -> list[Curve]:
    """A curve for each metric of each run folder, and of each grid point of each sweep.

    The metrics are by default the scores of a game, or the mean return of a task.
    """
    if axis not in (None, *_AXES):
        raise ValueError(f"the axis is one of {', '.join(_AXES)}, not {axis!r}")
    groups = [group for path in folders for group in _groups(Path(path), alone=len(folders) == 1)]
    columns = list(dict.fromkeys(name for _, seeds in groups for name in seeds[0][0]))
    if metric is not None and metric not in columns:
        raise ValueError(
            f"there is no metric {metric!r}{suggestion(metric, columns)}; "
            f"the metrics are {', '.join(columns)}"
        )
    usual = [name for name in columns if name == MEAN_RETURN or name.startswith(SCORE_PREFIX)]
    axis = axis or ("steps" if MEAN_RETURN in columns else "games")
    return [
        _averaged(name, seeds, column, axis)
        for column in ([metric] if metric else usual)
        for name, seeds in groups
        if all(column in rows[0] for rows in seeds)
    ]


def _groups(path: Path, alone: bool) -> Iterator[tuple[str, list[list[Row]]]]:
    """Labels, each with the metrics of its seeds."""
    groups: dict[str, list[list[Row]]] = {}
    if (path / MANIFEST).is_file():
        sweep = read_folder(path)
        for entry in sweep.finished():
            words = [label(entry.point)] if alone else [str(path), label(entry.point)]
            name = ": ".join(filter(None, words)) or path.resolve().name
            groups.setdefault(name, []).append(sweep.metrics(entry.run))
        if not groups:
            raise ValueError(f"no run of the sweep {path} has finished")
    elif (path / runs.METRICS).is_file():
        groups[str(path)] = [runs.read_metrics(path)]
    else:
        raise ValueError(
            f"{path} is not a run folder or a sweep: it has no {runs.METRICS} or {MANIFEST}"
        )
    for name, seeds in groups.items():
        if not all(seeds):
            raise ValueError(f"a {runs.METRICS} in {path} has no rows")
        yield name, seeds


def _averaged(name: str, seeds: Sequence[Sequence[Row]], metric: str, axis: str) -> Curve:
    """Seeds are measured at different counts, so all are read at those of the shortest."""
    lines = [np.array([(row[axis], row[metric]) for row in rows], float).T for rows in seeds]
    x = min((counts for counts, _ in lines), key=lambda counts: counts[-1])
    values = np.array([np.interp(x, *line) for line in lines])
    low, high = mean_interval(values)
    if metric.startswith(SCORE_PREFIX):
        low, high = low.clip(0, 1), high.clip(0, 1)
    return Curve(name, metric, axis, len(seeds), x, values.mean(0), low, high)
