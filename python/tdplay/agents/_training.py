"""The outer loop of training: slices of C++ work, with progress and callbacks between them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from tdplay import _core
from tdplay._backends.training import Report, Run, amount_of_work
from tdplay._util.progress import progress_bar

SLICE_SECONDS = 0.05


class Callback:
    """Is called whenever the agent's count of games, steps or seconds passes a multiple, and at
    the end. Steps are counted when their game ends, so they may run a little over.
    """

    def __init__(
        self, *, seconds: float | None = None, games: int | None = None, steps: int | None = None
    ) -> None:
        self.unit, self.interval = amount_of_work(type(self).__name__, seconds, games, steps)

    def __call__(self, agent: Any, report: Report) -> bool | None:
        """Returns True to stop training."""
        raise NotImplementedError


def _next_due(callback: Callback, training: _core.TrainingState) -> float:
    count: float = getattr(training, callback.unit)
    due = (count // callback.interval + 1) * callback.interval
    return due if due > count else due + callback.interval


Hook = Callable[[Any, Report], bool | None]


def train_in_slices(
    agent: Any,
    run: Run,
    run_slice: Callable[[_core.Limits], None],
    threads: int,
    callbacks: Sequence[Hook],
    progress: bool,
) -> Report:
    """A plain function among the callbacks is called after every slice."""
    training = agent.backend.training
    counters = ("games", "steps", "seconds", "squared_error", "errors")
    before = [getattr(training, name) for name in counters]

    def report() -> Report:
        games, steps, seconds, squared_error, errors = (
            getattr(training, name) - start for name, start in zip(counters, before, strict=True)
        )
        error = agent.backend.scale * math.sqrt(squared_error / max(1, errors))
        return Report(games, steps, seconds, threads, error)

    total = run.remaining(training)
    with progress_bar(agent.name, total, progress) as show:
        stopping = total == 0
        while not stopping:
            due = {c: _next_due(c, training) for c in callbacks if isinstance(c, Callback)}
            pause: dict[str, Any] = {"seconds": training.seconds + SLICE_SECONDS}
            for timed, count in due.items():
                pause[timed.unit] = min(count, pause.get(timed.unit, count))
            run_slice(_core.Limits(**pause))

            so_far, left = report(), run.remaining(training)
            show(total - left, _counts(so_far))
            waiting = [c for c, count in due.items() if getattr(training, c.unit) < count]
            stops = [hook(agent, so_far) for hook in callbacks if hook not in waiting]
            stopping = left == 0 or any(stops)
            for hook in waiting if stopping else ():
                hook(agent, so_far)
    return report()


def _counts(report: Report) -> str:
    return f"{report.games:,} games, {report.steps / max(report.seconds, 1e-9):,.0f} steps/s"
