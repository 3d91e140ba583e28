"""Gather the stored runs into scores over seeds, which both the table and the plot show."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from bench.protocols import PROTOCOLS, Measure, seeds_needed
from bench.results import Score, Target
from bench.store import Figure, Results, Run


class Point(NamedTuple):
    """One measure at one budget."""

    seconds: float
    score: Score
    games: int
    """The fewest that a seed was judged on."""


def curve(results: Results, game: str, name: str) -> list[Point]:
    """Return a measure at each budget where it has been judged, shortest first."""
    measure = PROTOCOLS[game].measures[name]
    return [
        _point(measure, seconds, figures)
        for seconds, runs in _by_budget(results, game).items()
        if (figures := [run.figures[name] for run in runs if name in run.figures])
    ]


def costs(results: Results, game: str) -> Iterator[Score]:
    """Yield the memory and the time that training took at each budget."""
    most_memory = PROTOCOLS[game].memory_mb
    for seconds, runs in _by_budget(results, game).items():
        for title, unit, samples, limit in (
            ("peak memory", "MB", [run.cost.peak_memory_mb for run in runs], most_memory),
            ("training time", "% of budget", [100 * r.cost.seconds / seconds for r in runs], 110),
        ):
            label = f"{PROTOCOLS[game].title}, {seconds:g} s: {title}"
            yield Score(label, unit, samples, Target(limit, ceiling=True), every_seed=True)


def _by_budget(results: Results, game: str) -> dict[float, list[Run]]:
    budgets: dict[float, list[Run]] = {}
    for run in sorted(results.runs.values(), key=lambda run: (run.seconds, run.seed)):
        if run.game == game:
            budgets.setdefault(run.seconds, []).append(run)
    return budgets


def _point(measure: Measure, seconds: float, figures: list[Figure]) -> Point:
    target = None
    if measure.limit is not None:
        target = Target(measure.limit, ceiling=True)
    elif seconds in measure.targets:
        target = Target(measure.targets[seconds], measure.ceiling)
    errors = [figure.error for figure in figures if figure.error is not None]
    games = min(figure.games for figure in figures)
    score = Score(
        measure.title,
        measure.unit,
        [figure.value for figure in figures],
        target,
        every_seed=measure.limit is not None,
        error=math.hypot(*errors) / len(errors) if len(errors) == len(figures) else None,
        decimals=measure.decimals,
        provisional=games < measure.games or len(figures) < seeds_needed(seconds),
    )
    return Point(seconds, score, games)
