"""Positions as SVG. A game's catalogue entry names the function that draws it."""

from typing import Protocol


class Drawable(Protocol):
    """What a drawing reads of a position, besides `str`."""

    @property
    def notation(self) -> str: ...
    @property
    def exact_notation(self) -> str: ...
    @property
    def mover(self) -> int: ...
    @property
    def dice(self) -> tuple[int, ...]: ...
