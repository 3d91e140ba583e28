"""Text files as people save them, and the games written in them."""

from dataclasses import dataclass, field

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
    from charset_normalizer import from_path

    encodings = ["utf_8", "utf_16", "latin_1"]
    decoded = from_path(path, cp_isolation=encodings, threshold=1.0).best()
    if decoded is None:
        raise ValueError("it is not text in UTF-8, UTF-16 or Latin-1")
    text = str(decoded).replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise ValueError("it is empty")
    return text
