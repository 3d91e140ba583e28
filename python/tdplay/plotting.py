"""Learning curves. This module needs matplotlib: `pip install "tdplay[plot]"`."""

import io
import math
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from tdplay._metrics.curves import Curve
from tdplay._metrics.rows import MEAN_RETURN, RETURN_DEVIATION, SCORE_PREFIX, Row
from tdplay._util.system import PathLike, write_atomically

_FORMATS = ("png", "svg", "pdf")
_LINE_STYLES = ("-", "--", ":", "-.")


def learning_curve(rows: Sequence[Row], title: str = "") -> Figure:
    """The score against each opponent, or a task's return, from the rows of `runs.read_metrics`."""
    if not rows:
        raise ValueError("a learning curve needs at least one row of metrics")
    figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
    axes = figure.subplots()
    (_draw_returns if MEAN_RETURN in rows[0] else _draw_scores)(axes, rows)
    axes.set_title(title)
    _tidy(axes)
    return figure


def _tidy(axes: Axes) -> None:
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)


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
    """Writes the learning curve as an image."""
    save_figure(learning_curve(rows, title), path)


def comparison(curves: Sequence[Curve], title: str = "") -> Figure:
    """A panel for each metric among the curves of `sweeps.read_curves`."""
    if not curves:
        raise ValueError("a comparison needs at least one curve")
    metrics = list(dict.fromkeys(curve.metric for curve in curves))
    labels = list(dict.fromkeys(curve.label for curve in curves))
    columns = min(len(metrics), 3)
    rows = math.ceil(len(metrics) / columns)
    size = (max(7, 4.2 * columns), 3.8 * rows + 0.22 * len(labels) + 0.4)
    figure = Figure(figsize=size, dpi=120, layout="constrained")
    panels = {name: figure.add_subplot(rows, columns, n) for n, name in enumerate(metrics, 1)}
    lines = {}
    for curve in curves:
        axes, number = panels[curve.metric], labels.index(curve.label)
        color, style = f"C{number % 10}", _LINE_STYLES[number // 10 % len(_LINE_STYLES)]
        [line] = axes.plot(curve.x, curve.mean, color=color, linestyle=style, marker=".")
        axes.fill_between(curve.x, curve.low, curve.high, color=color, alpha=0.18, linewidth=0)
        axes.set_xlabel(f"training {curve.axis}")
        seeds = f" ({curve.seeds} seeds)" if curve.seeds > 1 else ""
        lines[_literal(textwrap.fill(curve.label + seeds, 80))] = line
    for name, axes in panels.items():
        axes.set_title(name.replace("_vs_", " against ").replace("_", " "))
        if name.startswith(SCORE_PREFIX):
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        _tidy(axes)
    has_bands = any(curve.seeds > 1 for curve in curves)
    note = "mean over seeds, with a 95% interval" if has_bands else None
    figure.legend(lines.values(), lines, loc="outside lower center", title=note, frameon=False)
    figure.suptitle(_literal(title))
    return figure


def _literal(text: str) -> str:
    """Matplotlib reads mathematics between dollar signs."""
    return text.replace("$", r"\$")


def save_figure(figure: Figure, path: PathLike) -> None:
    """Writes a PNG, SVG or PDF file, as its name says."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _FORMATS:
        raise ValueError(f"{path} must end in .png, .svg or .pdf")
    image = io.BytesIO()
    figure.savefig(image, format=kind)
    write_atomically(path, image.getvalue())
