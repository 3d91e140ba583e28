"""Rows of text for a terminal or a spreadsheet."""

from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)


def inert(text: str) -> str:
    """A spreadsheet would take some text for a formula, even in quotes."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
