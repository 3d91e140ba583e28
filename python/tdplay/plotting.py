"""Learning curves. This module needs matplotlib: `pip install "tdplay[plot]"`."""

import io
from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from tdplay._run_metrics import SCORE_PREFIX, Row
from tdplay._system import PathLike, write_atomically


def learning_curve(rows: Sequence[Row], title: str = "") -> Figure:
    """The score against each opponent over training, from the rows of `runs.read_metrics`."""
    if not rows:
        raise ValueError("a learning curve needs at least one row of metrics")
    figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
    axes = figure.subplots()
    games = [row["games"] for row in rows]
    for column in rows[0]:
        if column.startswith(SCORE_PREFIX):
            scores = [row[column] for row in rows]
            axes.plot(games, scores, marker=".", label=column.removeprefix(SCORE_PREFIX))
    axes.set(title=title, xlabel="training games", ylabel="score (a draw counts half)")
    axes.set_ylim(-0.02, 1.02)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    axes.legend(title="against", loc="lower right")
    return figure


def save_curve(rows: Sequence[Row], path: PathLike, title: str = "") -> None:
    """Writes the learning curve as a PNG file."""
    image = io.BytesIO()
    learning_curve(rows, title).savefig(image, format="png")
    write_atomically(path, image.getvalue())
