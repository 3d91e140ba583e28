"""Results as terminal tables and as JSON."""

import json
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from bench import machine
from bench.results import Comparison, Result, Score, Target

Results = Mapping[str, Sequence[Result]]

_VERDICTS = {True: "[green]met[/]", False: "[red]missed[/]", None: ""}


def print_tables(results: Results) -> None:
    """Print one table of the speed ratios and one of the scores."""
    ratios = Table("Work", "tdplay", "Peer", "Ratio", "Target", "", box=box.SIMPLE_HEAD)
    scores = Table("Measure", "Mean ± SD", "By seed", "Target", "", box=box.SIMPLE_HEAD)
    for row in results.values():
        for result in row:
            if isinstance(result, Comparison):
                ratios.add_row(*_comparison_cells(result), _VERDICTS[result.met])
            else:
                scores.add_row(*_score_cells(result), _VERDICTS[result.met])
    console = Console()
    if not console.is_terminal:
        console.width = 200  # Keeps each result on one line of a log.
    for table in (ratios, scores):
        if table.row_count:
            console.print(table)


def write_json(path: Path, results: Results, settings: object) -> None:
    """Write every sample, with what is needed to repeat the run."""
    document = {
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "hardware": machine.hardware(),
        "versions": machine.versions(),
        "settings": vars(settings),
        "rows": {
            name: [asdict(result) | {"value": result.value, "met": result.met} for result in row]
            for name, row in results.items()
        },
    }
    path.write_text(json.dumps(document, indent=2, default=str) + "\n")


def _comparison_cells(result: Comparison) -> list[str]:
    return [
        result.label,
        f"{statistics.median(result.our_rates):,.0f} {result.unit}/s",
        f"{statistics.median(result.peer_rates):,.0f} ({result.peer})",
        f"{result.value:,.2f}x",
        f"{_bound(result.target)}x",
    ]


def _score_cells(result: Score) -> list[str]:
    places = result.decimals
    spread = f" ± {statistics.stdev(result.samples):.{places}f}" if len(result.samples) > 1 else ""
    error = "" if result.error is None else f" (SE {result.error:.{places}f})"
    scope = " each" if result.every_seed else ""
    if result.spare_seeds:
        scope = f" in {len(result.samples) - result.spare_seeds} of {len(result.samples)}"
    return [
        f"{result.label} ({result.unit})",
        f"{result.value:.{places}f}{spread}{error}",
        ", ".join(f"{round(sample, places):g}" for sample in result.samples),
        f"{_bound(result.target)}{scope}" if result.target else "",
    ]


def _bound(target: Target) -> str:
    return f"{'≤' if target.ceiling else '≥'} {target.bound:g}"
