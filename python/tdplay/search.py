"""The limits of a search, and what it finds."""

import math
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from msgspec import Meta

from tdplay._util.settings import Positive, Threads, checked

__all__ = ["Analysis", "Candidate"]

DEEPEST = 100
_Depth = Annotated[int, Meta(ge=1, le=DEEPEST)]


def limits(depth: int | None, seconds: float | None, threads: int | None) -> tuple[int, float, int]:
    """As the core takes them. With no depth or seconds, play is greedy, which is a depth of 1."""
    if depth is not None:
        depth = checked("depth", depth, _Depth)
    threads = 1 if threads is None else checked("threads", threads, Threads)
    if seconds is None:
        return depth or 1, math.inf, threads
    # The last few hundredths are for getting in and out of the search.
    return depth or DEEPEST, 0.97 * checked("seconds", seconds, Positive), threads


class Candidate(NamedTuple):
    """One legal move. Values and outcomes are for the side making it."""

    move: str
    value: float
    line: tuple[str, ...]  # the expected play, from this move to the horizon or the next dice
    outcomes: dict[str, float] | None  # from a model with the "outcomes" output


@dataclass(frozen=True)
class Analysis:
    """Every legal move, best first, the depth to which all were searched, and the work done."""

    candidates: tuple[Candidate, ...]
    depth: int
    nodes: int = field(default=0, compare=False)  # positions valued, on all threads

    @property
    def best(self) -> Candidate:
        """The candidate with the highest value."""
        return self.candidates[0]


def named_outcomes(chances: list[float]) -> dict[str, float] | None:
    """From the chance of each whole score, lowest first. A win includes the gammons, and so on."""
    middle = len(chances) // 2
    if middle == 0:
        return None
    if middle == 1:
        return {"win": chances[2], "draw": chances[1], "loss": chances[0]}
    return {
        # Backgammon has no draws. Sharing out any chance given to one keeps the value the same.
        "win": sum(chances[middle + 1 :]) + chances[middle] / 2,
        "win_gammon": sum(chances[middle + 2 :]),
        "win_backgammon": sum(chances[middle + 3 :]),
        "lose_gammon": sum(chances[: middle - 1]),
        "lose_backgammon": sum(chances[: middle - 2]),
    }
