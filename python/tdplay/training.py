"""The outer loop of training: slices of C++ work, with progress and callbacks between them."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay._settings import Count, NotNegative, Positive, Tally, Threads, checked

if TYPE_CHECKING:
    from tdplay.agent import Agent

SLICE_SECONDS = 0.05

Unit = Literal["games", "steps", "seconds"]


class DivergenceError(ArithmeticError):
    """Learning has blown up. The agent cannot be trained further, or saved over a good file."""


@dataclass(frozen=True)
class Report:
    """What one call of `train` or `resume` has done."""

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
    goal: Tally | NotNegative
    threads: Threads | None
    seat: Literal[0, 1] | None
    starts: list[str]
    opponent: str | None  # a reference player's name, or "" for one that must be passed again

    def __post_init__(self) -> None:
        if self.unit != "seconds" and not isinstance(self.goal, int):
            raise ValueError(f"a goal in {self.unit} must be a whole number")

    def limits(self) -> _core.Limits:
        return _core.Limits(**{self.unit: self.goal})  # type: ignore[arg-type]

    def remaining(self, experience: _core.Experience) -> float:
        spent: float = getattr(experience, self.unit)
        return max(0, self.goal - spent)


class Trainer(NamedTuple):
    """How one kind of agent carries out a run."""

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


class Callback:
    """Is called whenever the agent's count of games, steps or seconds passes a multiple, and at
    the end. Steps are counted when their game ends, so they may run a little over.
    """

    def __init__(
        self, *, seconds: float | None = None, games: int | None = None, steps: int | None = None
    ) -> None:
        self.unit, self.interval = amount_of_work(type(self).__name__, seconds, games, steps)

    def __call__(self, agent: Agent, report: Report) -> bool | None:
        """Returns True to stop training."""
        raise NotImplementedError

    def _next_due(self, experience: _core.Experience) -> float:
        count: float = getattr(experience, self.unit)
        due = (count // self.interval + 1) * self.interval
        return due if due > count else due + self.interval


Hook = Callable[["Agent", Report], bool | None]


def train_in_slices(
    agent: Agent,
    run: Run,
    run_slice: Callable[[_core.Limits], None],
    threads: int,
    callbacks: Sequence[Hook],
    progress: bool,
) -> Report:
    """A plain function among the callbacks is called after every slice."""
    experience = agent._machinery.experience
    counters = ("games", "steps", "seconds", "squared_error", "errors")
    before = [getattr(experience, name) for name in counters]

    def report() -> Report:
        games, steps, seconds, squared_error, errors = (
            getattr(experience, name) - start for name, start in zip(counters, before, strict=True)
        )
        return Report(games, steps, seconds, threads, math.sqrt(squared_error / max(1, errors)))

    total = run.remaining(experience)
    with _progress_bar(agent.name, total, progress) as show:
        stopping = total == 0
        while not stopping:
            due = {c: c._next_due(experience) for c in callbacks if isinstance(c, Callback)}
            pause: dict[str, Any] = {"seconds": experience.seconds + SLICE_SECONDS}
            for timed, count in due.items():
                pause[timed.unit] = min(count, pause.get(timed.unit, count))
            run_slice(_core.Limits(**pause))

            so_far, left = report(), run.remaining(experience)
            show(total - left, so_far)
            waiting = [c for c, count in due.items() if getattr(experience, c.unit) < count]
            stops = [hook(agent, so_far) for hook in callbacks if hook not in waiting]
            stopping = left == 0 or any(stops)
            for hook in waiting if stopping else ():
                hook(agent, so_far)
    return report()


@contextmanager
def _progress_bar(
    name: str, total: float, shown: bool
) -> Iterator[Callable[[float, Report], None]]:
    if not shown:
        yield lambda done, report: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        progress.TextColumn("{task.fields[counts]}"),
    )
    with progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(name, total=total, counts="")

        def show(done: float, report: Report) -> None:
            rate = report.steps / max(report.seconds, 1e-9)
            bar.update(task, completed=done, counts=f"{report.games:,} games, {rate:,.0f} steps/s")

        yield show
