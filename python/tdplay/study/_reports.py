"""A review as text, as CSV and as a page. Whatever came from a file stays text in each."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby

from tdplay._util.system import PathLike, write_atomically
from tdplay._util.tables import aligned, inert
from tdplay.games.drawing._shapes import circle, picture, rectangle, stroke
from tdplay.study._rows import Decision, Summary, summarised

_HEADINGS = ("Game", "Move", "Player", "Dice", "Played", "Best", "Loss", "")
_SUMMARY_HEADINGS = ("Player", "Decisions", "Error rate", "Blunders")
_COLUMNS = "game number seat player kind played best loss value position note"
_MOST_DIAGRAMS = 200
_STYLE = """
body { max-width: 60em; margin: 2em auto; padding: 0 1em; font: 15px/1.4 system-ui, sans-serif; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 10px; text-align: left; overflow-wrap: anywhere; }
.note { padding: 8px 12px; border-left: 4px solid #e0a010; background: #fdf6e3; color: #23252d; }
.marked { background: #d9453d22; }
.diagrams { display: grid; grid-template-columns: repeat(auto-fill, minmax(18em, 1fr)); gap: 1em; }
figure { margin: 0; }
svg { max-width: 100%; height: auto; }
"""


def _cells(decision: Decision) -> list[str]:
    dice = "-".join(map(str, decision.position.dice))
    choice = [decision.player, dice, decision.played, decision.best]
    verdict = [f"{decision.loss:.3f}", decision.mark]
    return [str(decision.game), str(decision.number), *choice, *verdict]


def _summary_cells(summary: Summary) -> list[str]:
    return [
        summary.player,
        str(summary.decisions),
        f"{summary.error_rate:.4f}",
        str(summary.blunders),
    ]


def text(review: Sequence[Decision], notes: Sequence[str], every_move: bool) -> str:
    summaries = summarised(review)
    parts = [
        "\n".join(notes),
        aligned([_HEADINGS, *map(_cells, review)]) if every_move else "",
        aligned([_SUMMARY_HEADINGS, *map(_summary_cells, summaries)]),
        *(
            f"Worst of {each.player}:\n{aligned([_HEADINGS, *map(_cells, each.worst)])}"
            for each in summaries
            if each.worst
        ),
    ]
    # A name could hold a terminal's control codes.
    whole = "\n\n".join(filter(None, parts))
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in whole)


def _csv_cell(cell: object) -> object:
    if isinstance(cell, float):
        return round(cell, 5)
    return inert(cell) if isinstance(cell, str) else cell


def write_csv(review: Sequence[Decision], notes: Sequence[str], path: PathLike) -> None:
    writer = csv.writer(file := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_COLUMNS.split())
    note = " ".join(notes)
    for *fields, position in review:
        cells = [*fields, position.exact_notation, note]
        writer.writerow(map(_csv_cell, cells))
    write_atomically(path, file.getvalue().encode("utf-8-sig", "replace"))


def page(review: Sequence[Decision], notes: Sequence[str]) -> str:
    summaries = summarised(review)
    mistakes = {id(each) for summary in summaries for each in summary.worst}
    worst = sorted(review, key=lambda each: -each.loss)[:_MOST_DIAGRAMS]
    mistakes |= {id(each) for each in worst if each.mark}
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Review</title><style>{_STYLE}</style><h1>Review</h1>",
        *(f'<p class="note">{escape(note)}</p>' for note in notes),
        _table(_SUMMARY_HEADINGS, (("", _summary_cells(each)) for each in summaries)),
    ]
    for number, group in groupby(review, lambda each: each.game):
        decisions = list(group)
        rows = (("marked" * bool(each.mark), _cells(each)) for each in decisions)
        diagrams = "".join(_diagram(each) for each in decisions if id(each) in mistakes)
        parts += [f"<h2>Game {number}</h2>", *_graph(decisions)]
        parts += [f'<div class="diagrams">{diagrams}</div>', _table(_HEADINGS, rows)]
    return "\n".join(parts) + "</html>\n"


def _table(headings: Sequence[str], rows: Iterable[tuple[str, list[str]]]) -> str:
    lines = (
        f'<tr class="{kind}">{"".join(f"<td>{escape(cell)}</td>" for cell in cells)}</tr>'
        for kind, cells in rows
    )
    return f"<table><tr><th>{'</th><th>'.join(headings)}</th></tr>{''.join(lines)}</table>"


def _diagram(decision: Decision) -> str:
    caption = (
        f"Move {decision.number}. {decision.player} played {decision.played}, which loses "
        f"{decision.loss:.3f}. Best: {decision.best}."
    )
    return f"<figure>{decision.position.svg()}<figcaption>{escape(caption)}</figcaption></figure>"


def _graph(decisions: Sequence[Decision]) -> Iterator[str]:
    """The value for the side that decided first. With more than two, only its own decisions say."""
    first, width, height = decisions[0], 900, 160
    shown = [
        each for each in decisions if each.seat == first.seat or each.position.game.players == 2
    ]
    values = [each.value if each.seat == first.seat else -each.value for each in shown]
    reach = max(1, *map(abs, values))
    points = [
        (10 + (width - 20) * at / max(1, len(values) - 1), height / 2 * (1 - 0.9 * value / reach))
        for at, value in enumerate(values)
    ]
    parts = [
        rectangle((0, 0, width, height), "#f3f1ec", rx=8),
        stroke(f"M0 {height / 2}H{width}", "#b9b6ad", 1),
        stroke("M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points), "#2a62b8", 2),
        *(circle(at, 4, "#d9453d") for at, each in zip(points, shown, strict=True) if each.mark),
    ]
    yield picture(width, height, "The value after each move", parts)
    scale = f"from -{reach:.3g} to {reach:.3g}"
    yield f"<p>The value for {escape(first.player)}, {scale}. Dots are mistakes.</p>"
