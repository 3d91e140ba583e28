"""Text files as people save them, and the games and tables written in them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from charset_normalizer import from_path

from tdplay._util.system import PathLike

DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 50
# In order of preference: files of numbers have too few letters to be judged by their language.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


@dataclass
class WrittenGame:
    """A game as a file gives it, not yet checked against the rules."""

    line: int
    moves: list[str] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    start: str | None = None
    result: float | None = None
    fault: str | None = None


def read_text(path: PathLike) -> str:
    """The file's text, with every line ended by a plain newline."""
    matches = from_path(path, cp_isolation=_ENCODINGS, threshold=1.0)
    decoded = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if decoded is None:
        raise ValueError("it is not text: save it as UTF-8")
    # Files that were joined keep a byte-order mark each.
    text = str(decoded).replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    if not text.strip():
        raise ValueError("it is empty")
    return text


def top_lines(text: str) -> list[str]:
    """The lines among which a table's header is looked for."""
    return list(islice(io.StringIO(text), _MOST_TITLE_LINES))


def delimiter_of(header: str) -> str:
    """The header alone is sniffed, because titles, ragged rows and decimal commas mislead."""
    sniffer = csv.Sniffer()
    sniffer.preferred = sorted(DELIMITERS, key=header.count, reverse=True)
    try:
        return sniffer.sniff(header, DELIMITERS).delimiter
    except csv.Error:
        raise ValueError(
            "it has no header whose cells are separated by commas, semicolons, tabs or bars"
        ) from None


def table_rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that is not empty or a comment."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if "".join(cells).strip() and not cells[0].startswith("# "):  # but not #DIV/0!
                yield reader.line_num, cells
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from None


def heading_key(heading: str) -> str:
    """`Next State`, `nextState` and `next_state` are one heading."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z\d])", "_", heading)).strip("_").lower()


def heading_keys(line: str) -> list[str]:
    """Of a line whose delimiter is not yet known."""
    return [heading_key(cell) for cell in re.split(f"[{DELIMITERS}]", line)]
