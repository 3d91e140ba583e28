"""A run of training, and what training, fitting and evaluation report."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay._util.settings import Count, NonNegative, NonNegativeInt, Positive, Threads, checked

Unit = Literal["games", "steps", "seconds"]
Seat = Annotated[int, msgspec.Meta(ge=0, le=7)]


class DivergenceError(ArithmeticError):
    """Learning has blown up. The agent cannot be trained further, or saved over a good file."""


@dataclass(frozen=True)
class Report:
    """What one call of `train` or `resume` has done.

    `seconds` leaves out callbacks. `error` is the root mean square of the errors learnt from. On
    a task, `returns` has the return of each episode that ended.
    """

    games: int
    steps: int
    seconds: float  # without the time spent in callbacks
    threads: int
    error: float  # the root mean square of the errors learnt from
    # On a task, once the call is over: the return of each episode that ended.
    returns: NDArray[np.float32] = field(
        default_factory=lambda: np.zeros(0, np.float32), repr=False, compare=False
    )


class Run(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One call of `train`, as it is saved. It ends when the agent's own count reaches `goal`."""

    unit: Unit
    goal: NonNegativeInt | NonNegative
    threads: Threads | None
    seat: Seat | None
    starts: list[str]
    opponent: str | None  # a reference player's name, or "" for one that must be passed again

    def __post_init__(self) -> None:
        if self.unit != "seconds" and not isinstance(self.goal, int):
            raise ValueError(f"a goal in {self.unit} must be a whole number")

    def limits(self) -> _core.Limits:
        return _core.Limits(**{self.unit: self.goal})  # type: ignore[arg-type]

    def remaining(self, training: _core.TrainingState) -> float:
        spent: float = getattr(training, self.unit)
        return max(0, self.goal - spent)


class Trainer(NamedTuple):
    """How a back end carries out a run."""

    run: Callable[[_core.Limits], None]  # trains until a pause
    threads: int = 1
    completed: Callable[[Report], Report] = lambda report: report  # adds what counters cannot tell


def amount_of_work(
    what: str, seconds: float | None, games: int | None, steps: int | None
) -> tuple[Unit, float]:
    """The one of the three that is given."""
    amounts: dict[Unit, float | None] = {"seconds": seconds, "games": games, "steps": steps}
    given = [(unit, amount) for unit, amount in amounts.items() if amount is not None]
    if len(given) != 1:
        raise ValueError(f"{what} needs exactly one of seconds=, games= and steps=")
    [(unit, amount)] = given
    if unit == "seconds":
        return unit, checked(unit, amount, Positive)
    whole = isinstance(amount, float) and amount.is_integer()  # such as 1e6
    return unit, checked(unit, int(amount) if whole else amount, Count)


@dataclass(frozen=True)
class FitReport:
    """What one call of `fit` has done.

    `error` is the root mean square error on the data, or a move predictor's mean cross-entropy.
    """

    samples: int
    iterations: int
    seconds: float
    error: float  # root mean square on the data; for a move predictor, the mean cross-entropy


@dataclass(frozen=True)
class Episodes:
    """The undiscounted return and the length of each episode of an evaluation."""

    returns: NDArray[np.float64]
    lengths: NDArray[np.int64]

    @property
    def mean(self) -> float:
        """The mean return."""
        return float(self.returns.mean())

    def __str__(self) -> str:
        return (
            f"mean return {self.mean:.4g} (standard deviation {self.returns.std():.3g}) over "
            f"{len(self.returns)} episodes"
        )
