"""Learning curves. This module needs matplotlib: `pip install "tdplay[plot]"`."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from tdplay._run_metrics import MEAN_RETURN, RETURN_DEVIATION, SCORE_PREFIX, Row
from tdplay._system import PathLike, write_atomically


def learning_curve(rows: Sequence[Row], title: str = "") -> Figure:
    """The score against each opponent, or a task's return, from the rows of `runs.read_metrics`."""
    if not rows:
        raise ValueError("a learning curve needs at least one row of metrics")
    figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
    axes = figure.subplots()
    (_draw_returns if MEAN_RETURN in rows[0] else _draw_scores)(axes, rows)
    axes.set_title(title)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    return figure


def _draw_scores(axes: Axes, rows: Sequence[Row]) -> None:
    games = [row["games"] for row in rows]
    for column in rows[0]:
        if column.startswith(SCORE_PREFIX):
            scores = [row[column] for row in rows]
            axes.plot(games, scores, marker=".", label=column.removeprefix(SCORE_PREFIX))
    axes.set(xlabel="training games", ylabel="score (a draw counts half)", ylim=(-0.02, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(title="against", loc="lower right")


def _draw_returns(axes: Axes, rows: Sequence[Row]) -> None:
    steps, means, deviations = (
        np.array([row[column] for row in rows])
        for column in ("steps", MEAN_RETURN, RETURN_DEVIATION)
    )
    axes.plot(steps, means, marker=".")
    axes.fill_between(steps, means - deviations, means + deviations, alpha=0.2)
    axes.set(xlabel="training steps", ylabel="greedy return (mean ± standard deviation)")


def save_curve(rows: Sequence[Row], path: PathLike, title: str = "") -> None:
    """Writes the learning curve as a PNG file."""
    image = io.BytesIO()
    learning_curve(rows, title).savefig(image, format="png")
    write_atomically(path, image.getvalue())
