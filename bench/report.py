"""The stored results as tables, for the terminal and in Markdown."""

import statistics
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from bench import curves, plot
from bench.protocols import PROTOCOLS
from bench.results import Comparison, Score, Target, Timing
from bench.store import Results, Store
from tdplay._util.system import write_atomically

TABLES_FILE = "results.md"
PLOT_FILES = ("strength.svg", "strength.png")


class Table(NamedTuple):
    title: str
    heads: tuple[str, ...]
    lines: list[list[str]]


def write(store: Store, plotted: Collection[str] = ()) -> None:
    """Redraw the tables and the plot from the JSON file."""
    results = store.read()
    parts = ["# Benchmarks", *_machines(results), *map(_markdown, _tables(results))]
    if results.runs:
        plot.draw(results, [store.folder / name for name in PLOT_FILES], plotted)
        parts.insert(1, f"![Strength against training time]({PLOT_FILES[0]})")
    write_atomically(store.folder / TABLES_FILE, ("\n\n".join(parts) + "\n").encode())


def print_tables(results: Results) -> None:
    console = Console(markup=False)
    if not console.is_terminal:
        console.width = 220  # Keeps each result on one line of a log.
    for title, heads, lines in _tables(results):
        table = RichTable(*heads, title=title, title_justify="left", box=box.SIMPLE_HEAD)
        for line in lines:
            table.add_row(*line)
        console.print(table)


def _machines(results: Results) -> list[str]:
    origins = [each.origin for each in results.runs.values()]
    origins += [each.origin for each in results.rows.values()]
    line = "Measured on {processor}, {cores} cores, with Python {python} and tdplay {tdplay}."
    return sorted({line.format(**origin.hardware, **origin.versions) for origin in origins})


def _markdown(table: Table) -> str:
    head, *lines = (f"| {' | '.join(line)} |" for line in (table.heads, *table.lines))
    return "\n".join([f"## {table.title}\n", head, "|---" * len(table.heads) + "|", *lines])


def _tables(results: Results) -> list[Table]:
    rows = results.rows.values()
    scores = [score for game in PROTOCOLS for score in curves.costs(results, game)]
    scores += [score for row in rows for score in row.scores]
    timings = [timing for row in rows for timing in row.timings]
    timings.sort(key=lambda timing: timing.distance if timing.seconds else 0, reverse=True)
    tables = [
        Table(
            "Strength",
            (
                "Game",
                "Measure",
                "Training",
                "Games a seed",
                "Mean ± SD",
                "Seeds",
                "By seed",
                "Target",
                "Verdict",
                "Published",
            ),
            list(_strength_lines(results)),
        ),
        Table(
            "Speed",
            ("Work", "tdplay", "Peer", "Ratio", "Target", "Verdict"),
            [_comparison_cells(each) for row in rows for each in row.comparisons],
        ),
        Table(
            "Other measures",
            ("Measure", "Mean ± SD", "Samples", "By seed or repeat", "Target", "Verdict"),
            [[f"{score.label} ({score.unit})", *_score_cells(score)] for score in scores],
        ),
        Table(
            "Calls, by processor time on one core, furthest from the yardstick first",
            ("Call", "Sizes", "tdplay", "Yardstick", "Its figures", "Times as long"),
            [_timing_cells(timing) for timing in timings],
        ),
    ]
    return [table for table in tables if table.lines]


def _strength_lines(results: Results) -> Iterator[list[str]]:
    for game, protocol in PROTOCOLS.items():
        for name, measure in protocol.measures.items():
            record = "{:g} ({})".format(*measure.record) if measure.record else ""
            for seconds, score, games in curves.curve(results, game, name):
                what = [protocol.title, f"{score.label} ({score.unit})", f"{seconds:g} s"]
                yield [*what, f"{games:,}", *_score_cells(score), record]


def _comparison_cells(result: Comparison) -> list[str]:
    return [
        result.label,
        f"{_rate(result.our_rates)} {result.unit}/s",
        f"{_rate(result.peer_rates)} ({result.peer})",
        f"{result.value:,.2f}x",
        f"{_bound(result.target)}x",
        _verdict(result.met),
    ]


def _score_cells(result: Score) -> list[str]:
    places = result.decimals
    spread = "" if result.deviation is None else f" ± {result.deviation:.{places}f}"
    error = "" if result.error is None else f" (SE {result.error:.{places}f})"
    scope = " each" if result.every_seed else ""
    if result.spare_seeds:
        scope = f" in {len(result.samples) - result.spare_seeds} of {len(result.samples)}"
    return [
        f"{result.value:.{places}f}{spread}{error}",
        str(len(result.samples)),
        ", ".join(f"{round(sample, places):g}" for sample in result.samples),
        f"{_bound(result.target)}{scope}" if result.target else "",
        _verdict(result.met, result.provisional),
    ]


def _timing_cells(result: Timing) -> list[str]:
    if not result.seconds:
        return [result.label, "", f"Skipped: {result.note}", "", "", ""]
    return [
        result.label,
        " / ".join(result.sizes),
        _pace(result.seconds, result.unit),
        result.peer or "the small size",
        _pace(result.peer_seconds, result.unit) if result.peer else "",
        f"{result.distance:,.2f}",
    ]


def _pace(times: list[float], unit: str) -> str:
    if unit == "FLOP":
        return " / ".join(f"{1e-9 / seconds:.1f}" for seconds in times) + " GFLOP/s"
    return " / ".join(map(_time, times)) + f" per {unit}"


def _rate(rates: Sequence[float]) -> str:
    rate = statistics.median(rates)
    return f"{rate:,.0f}" if rate >= 100 else f"{rate:.3g}"


def _time(seconds: float) -> str:
    for name, size in (("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {name}"
    return f"{seconds:.3g} s"


def _verdict(met: bool | None, provisional: bool = False) -> str:
    if met is None:
        return ""
    return ("met" if met else "missed") + (", on a short protocol" if provisional else "")


def _bound(target: Target) -> str:
    return f"{'≤' if target.ceiling else '≥'} {target.bound:g}"
