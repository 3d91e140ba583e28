"""The rows of a run's metrics.csv."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from charset_normalizer import from_path

SCORE_PREFIX = "score_vs_"
POINTS_PREFIX = "points_vs_"
MEAN_RETURN = "mean_return"
RETURN_DEVIATION = "return_deviation"
Row = dict[str, float]
_COUNTS = {"games", "steps", "seconds"}


def read_rows(path: Path) -> list[Row]:
    """In the order of training, also after a spreadsheet has sorted and saved them."""
    text = from_path(path, cp_isolation=["utf_8", "utf_16", "latin_1"], threshold=1.0).best()
    try:
        return sorted(_rows(str(text or "").splitlines()), key=lambda row: row["steps"])
    except (ValueError, csv.Error) as error:
        raise ValueError(f"cannot read {path}: {error}. Correct it, or move it away") from None


def _rows(lines: list[str]) -> Iterator[Row]:
    headers = (n for n, line in enumerate(lines) if {*re.findall(r"\w+", line.lower())} >= _COUNTS)
    if (top := next(headers, None)) is None:
        raise ValueError("it has no header with the columns games, steps and seconds")
    separator = csv.Sniffer().sniff(lines[top], ",;\t|").delimiter
    header, *body = csv.reader(lines[top:], delimiter=separator, skipinitialspace=True)
    names = ["_".join(name.lower().split()) for name in header]
    named = [name for name in names if name]
    if len({*named}) < len(named) or not {*named} >= _COUNTS:
        raise ValueError("its header lacks or repeats a column")
    for line, cells in enumerate(body, top + 2):
        if not "".join(cells).strip():
            continue
        if "".join(cells[len(names) :]).strip() or any(names[len(cells) :]):
            raise ValueError(f"line {line} has {len(cells)} cells, and the header {len(names)}")
        pairs = zip(names, cells, strict=False)
        yield {name: _number(cell.strip(), name, line, separator) for name, cell in pairs if name}


def _number(text: str, column: str, line: int, separator: str) -> float:
    """A count has only digits: "1.000" may be one or a thousand, and "1.2E+06" is rounded."""
    if text.isdecimal():
        return int(text)
    if column in ("games", "steps", "match_games", "test_episodes"):
        if re.fullmatch(r"\d+[.,]00?", text):
            return int(re.split("[.,]", text)[0])
        if column in _COUNTS or text not in ("", "nan"):
            raise ValueError(f"line {line} has {text!r} for {column}, which takes plain digits")
    with suppress(ValueError):
        return float((text if separator == "," else text.replace(",", ".")) or "nan")
    raise ValueError(f"line {line} has {text!r} for {column}, which takes a plain number")
