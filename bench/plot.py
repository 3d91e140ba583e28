"""Strength against training time: a panel for each game that has been trained."""

import io
import math
from collections.abc import Collection, Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.curves import Point, curve
from bench.protocols import PROTOCOLS, Measure
from bench.store import Results
from tdplay._util.system import write_atomically

_COLOURS = ("#1f6fb2", "#c8571b", "#2e8b57", "#7b52ab")
_COLUMNS = 3
_TICKS = (0.1, 1, 5, 15, 60, 240, 900, 3600)
_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "svg.fonttype": "none",
    "svg.hashsalt": "tdplay",  # The same results then give the same file.
}


def draw(results: Results, files: Sequence[Path], names: Collection[str] = ()) -> None:
    """Plot the measures named or, for a game that has none of them, its cheap ones."""
    games = [game for game in PROTOCOLS if any(run.game == game for run in results.runs.values())]
    rows = math.ceil(len(games) / _COLUMNS)
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(10, 3.4 * rows), layout="constrained")
        for place, game in enumerate(games, 1):
            _panel(figure.add_subplot(rows, min(_COLUMNS, len(games)), place), results, game, names)
        figure.supxlabel(
            "Training time from nothing, on two cores. Mean and standard deviation over seeds.",
            fontsize=9,
        )
        for file in files:
            image = io.BytesIO()
            figure.savefig(image, format=file.suffix[1:], dpi=130, metadata={"Date": None})
            write_atomically(file, image.getvalue())


def _panel(axes: Axes, results: Results, game: str, names: Collection[str]) -> None:
    protocol = PROTOCOLS[game]
    curves = {name: curve(results, game, name) for name in protocol.measures}
    shown = [name for name in curves if name in names] or max(
        protocol.curves, key=lambda group: sum(len(curves[name]) for name in group)
    )
    measures = [protocol.measures[name] for name in shown]
    for number, (name, measure) in enumerate(zip(shown, measures, strict=True)):
        colour = _COLOURS[number % len(_COLOURS)]
        _series(axes, curves[name], measure, colour)
        _anchors(axes, measure, colour, protocol.budgets[-1])

    times = [point.seconds for name in shown for point in curves[name]]
    times += [seconds for measure in measures for seconds in measure.targets] or protocol.budgets
    axes.set_xscale("log")
    axes.set_xticks(_TICKS, [_duration(seconds) for seconds in _TICKS])
    axes.minorticks_off()
    axes.set_xlim(min(*times, protocol.budgets[0]) / 1.4, max(times) * 1.4)
    axes.margins(y=0.14)
    axes.set_title(protocol.title, loc="left", fontweight="bold")
    axes.set_ylabel(", ".join(dict.fromkeys(measure.unit for measure in measures)))
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.1), frameon=False)


def _series(axes: Axes, points: list[Point], measure: Measure, colour: str) -> None:
    times = [point.seconds for point in points]
    means = np.array([point.score.value for point in points])
    spreads = np.array([point.score.deviation or 0.0 for point in points])
    axes.plot(times, means, "o-", color=colour, markersize=4, label=measure.title)
    axes.fill_between(times, means - spreads, means + spreads, color=colour, alpha=0.18, lw=0)


def _anchors(axes: Axes, measure: Measure, colour: str, longest: float) -> None:
    """Lines for the last target and for the record, labelled on the sides that face apart."""
    lines = []
    if measure.targets:
        seconds, bound = max(measure.targets.items())
        lines.append((bound, f"target: {bound:g} in {_duration(seconds)}", "--", colour))
    if measure.record:
        value, source = measure.record
        lines.append((value, f"published: {value:g} ({source})", ":", "#555555"))
    # A curve that crosses its target early leaves room only on the right, under the line.
    on_right = len(lines) == 1 and max(measure.targets, default=longest) < longest
    for rank, (value, label, dashes, ink) in enumerate(sorted(lines, reverse=True)):
        axes.axhline(value, color=ink, linestyle=dashes, linewidth=0.9)
        under = rank > 0 or on_right
        axes.annotate(
            label,
            (int(on_right), value),
            (-4 if on_right else 4, -3 if under else 2),
            xycoords=("axes fraction", "data"),
            textcoords="offset points",
            ha="right" if on_right else "left",
            va="top" if under else "bottom",
            color=ink,
            fontsize=8,
        )


def _duration(seconds: float) -> str:
    return f"{seconds:g} s" if seconds < 60 else f"{seconds / 60:g} min"
