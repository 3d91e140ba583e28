"""Text files as people save them, and the games written in them."""

from dataclasses import dataclass, field
from pathlib import Path

from tdplay._system import PathLike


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
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
    readings = from_bytes(Path(path).read_bytes(), cp_isolation=encodings, threshold=1.0)
    # The first that fits: a guess by language misreads a file that is mostly numbers.
    decoded = min(readings, key=lambda reading: encodings.index(reading.encoding), default=None)
    if decoded is None:
        raise ValueError("it is not text in UTF-8, UTF-16 or Latin-1")
    text = str(decoded).replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise ValueError("it is empty")
    return text
