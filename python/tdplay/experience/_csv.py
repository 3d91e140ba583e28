"""A log of transitions, as a program writes it or a spreadsheet saves it."""

import io
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tdplay._util.system import PathLike
from tdplay._util.tensor_files import Arrays
from tdplay.envs import Spec
from tdplay.experience._arrays import DTYPES, OPTIONAL, checked_columns
from tdplay.experience._text import (
    delimiter_of,
    heading_key,
    heading_keys,
    read_text,
    table_rows,
    top_lines,
)

Headings = Mapping[str, str | Sequence[str]]

# The headings of each column, in order of preference. `done` may be a time limit, so it is last.
_USUAL = {
    "state": ("state", "observation", "obs"),
    "action": ("action",),
    "reward": ("reward",),
    "next_state": ("next_state", "next_observation", "next_obs"),
    "terminated": ("terminated", "terminal", "termination", "done"),
    "truncated": ("truncated", "truncation", "timeout"),
    "legal": ("legal",),
    "next_legal": ("next_legal",),
}
_WIDE = ("state", "next_state", "legal", "next_legal")
_FLAGS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
# A comma that cannot be separating thousands, as it can in 1,234.
_DECIMAL_COMMA = re.compile(
    r"[-+\u2212]?(?![1-9]\d{0,2},\d{3}$)[\d.'\u2019\s]*,\d+(?:[eE][-+\u2212]?\d+)?"
)
# Thousands that cannot be taken for a fraction: 1 234, 1'234 or 1,234.5.
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:(?:['\u2019\s]\d{3})+(?:\.\d*)?|(?:,\d{3})+\.\d+)")
_SWAP_MARKS = str.maketrans(".,", ",.")


def read(path: PathLike, env: Any, headings: Headings, decimal: str | None) -> tuple[Spec, Arrays]:
    if unknown := sorted(set(headings) - set(DTYPES)):
        raise ValueError(f"columns: there is no {unknown[0]!r}; the columns are {list(DTYPES)}")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal: expected '.' or ',', but it is {decimal!r}")
    try:
        return _parsed(read_text(path), env, headings, decimal)
    except ValueError as error:
        raise ValueError(f"cannot read {path}: {error}") from None


def _parsed(text: str, env: Any, headings: Headings, decimal: str | None) -> tuple[Spec, Arrays]:
    delimiter, header_line, header = _header(text, headings)
    keys = [heading_key(heading) for heading in header]
    places = _places(keys, headings)
    for name in DTYPES:
        if not places[name] and (name in headings or name not in OPTIONAL):
            wanted = headings.get(name, name)
            raise ValueError(
                f"line {header_line}: there is no column {wanted!r} among {header}: "
                f'rename one, or pass columns={{"{name}": ...}}'
            )
    used = [place for group in places.values() for place in group]
    counts, last_used = Counter(keys), max(used)
    for place in used:
        if counts[keys[place]] > 1:
            raise ValueError(f"line {header_line}: there are two columns {header[place]!r}")

    def rows() -> Iterator[tuple[int, list[str]]]:
        for line, cells in table_rows(io.StringIO(text), delimiter):
            if line > header_line and cells != header:  # joined logs repeat their header
                if len(cells) <= last_used or "".join(cells[len(header) :]).strip():
                    raise ValueError(
                        f"line {line} has {len(cells)} cells, and the header has {len(header)}"
                    )
                yield line, [cells[place] for place in used]

    if decimal is None and delimiter != ",":
        cells = (cell.strip() for _, row in rows() for cell in row if "," in cell)
        decimal = "," if any(map(_DECIMAL_COMMA.fullmatch, cells)) else "."
    numbers, lines = array("d"), array("q")
    for line, row in rows():
        lines.append(line)
        for place, cell in zip(used, row, strict=True):
            try:
                numbers.append(_number(cell, decimal == ","))
            except ValueError as error:
                raise ValueError(f"line {line}, column {header[place]!r}: {error}") from None
    if not lines:
        raise ValueError("it has a header and no transitions")
    table = np.frombuffer(numbers).reshape(len(lines), -1)
    column_of = {place: column for column, place in enumerate(used)}
    columns = {
        name: table[:, [column_of[place] for place in group]]
        for name, group in places.items()
        if group
    }
    return checked_columns(
        columns,
        env,
        lambda name, row, at: f"line {lines[row]}, column {header[places[name][at]]!r}",
    )


def _header(text: str, headings: Headings) -> tuple[str, int, list[str]]:
    """The delimiter, line and cells of whichever early row names the most columns."""

    def named(keys: list[str]) -> int:
        return sum(map(bool, _places(keys, headings).values()))

    top = top_lines(text)
    lines = [line for line in top if line.strip() and not line.startswith("# ")]
    delimiter = delimiter_of(max(lines, key=lambda line: named(heading_keys(line)), default=""))
    rows = list(table_rows(top, delimiter))
    if not rows:
        raise ValueError("it has no header")
    return delimiter, *max(rows, key=lambda row: named([heading_key(cell) for cell in row[1]]))


def _places(keys: list[str], headings: Headings) -> dict[str, list[int]]:
    """Where each column's numbers are in a row; nowhere, if it is missing."""
    place_of = {key: at for at, key in enumerate(keys)}
    places: dict[str, list[int]] = {}
    for name, usual in _USUAL.items():
        if name in headings:
            given = headings[name]
            wanted = [heading_key(each) for each in ([given] if isinstance(given, str) else given)]
            is_whole = set(wanted) <= place_of.keys()
            places[name] = [place_of[key] for key in wanted] if is_whole else []
            continue
        suffix = "(?:_(.+))?" if name in _WIDE else "()"
        groups = (
            [
                (found[1] or "", at)
                for at, key in enumerate(keys)
                if (found := re.fullmatch(f"{word}s?{suffix}", key))
            ]
            for word in usual
        )
        group = next(filter(None, groups), [])
        if all(part.isdecimal() for part, _ in group):
            group.sort(key=lambda entry: int(entry[0]))
        elif name == "next_state" and "state" not in headings:
            # Named parts pair with the state's by name, wherever their columns are.
            order = {keys[at].partition("_")[2]: at for at in places["state"]}
            group.sort(key=lambda entry: order.get(entry[0], len(keys)))
        places[name] = [at for _, at in group]
    return places


def _number(cell: str, decimal_comma: bool) -> float:
    text = cell.strip().replace("\u2212", "-")
    if not text:
        raise ValueError("the cell is empty")
    if decimal_comma:
        text = text.translate(_SWAP_MARKS)
    if len(text) > 4 and _GROUPED.fullmatch(text):
        text = re.sub(r"[^-\d.]", "", text)
    if "," in text:
        mark = "comma" if decimal_comma else "point"
        raise ValueError(
            f"{cell!r} is not a number with a decimal {mark}: give each number a column, with no "
            "thousands separator, and pass decimal=',' or '.' to say which is meant"
        )
    try:
        return float(text)
    except ValueError:
        if text.lower() not in _FLAGS:
            raise ValueError(f"expected a number, or true or false, not {cell[:40]!r}") from None
        return _FLAGS[text.lower()]
