"""What the back ends of a regressor share: each round plays a batch, and then fits."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tdplay import _core
from tdplay._backends.base import Backend
from tdplay._backends.regressor_settings import require_honoured
from tdplay._backends.self_play import RateNow
from tdplay._backends.training import Report, Run, Trainer
from tdplay._backends.value_models import RegressorModel
from tdplay.config import Config
from tdplay.games import Position
from tdplay.schedules import Rate, native_rate, spans_budget

# Plays, counts and fits. It returns the mean squared error learnt from.
Round = Callable[[Run, RateNow, np.random.Generator], float]


def adopted(backend: Backend, config: Config, game: bool) -> RegressorModel:
    """Undoes the step size and optimiser that the back end filled in for a model of its own."""
    backend.config = backend.config.with_parts(learner=config.learner)
    require_honoured(backend.config, game)
    return RegressorModel(backend)


def in_rounds(
    model: RegressorModel,
    play_round: Round,
    run: Run,
    opponent: _core.PlayerSpec | None,
    starts: list[Position],
) -> Trainer:
    if opponent is not None or starts:
        raise ValueError("a regressor trains by itself, so it takes no opponent or starts")
    training = model.backend.training
    if run != model.backend.run:
        model.budget = run.remaining(training)
    errors: list[float] = []

    def now(rate: Rate) -> float:
        age = training.games if getattr(rate, "games", None) else training.steps
        spent = 1 - run.remaining(training) / model.budget
        return native_rate(rate).at(spent if spans_budget(rate) else age)

    def train(pause: _core.Limits) -> None:
        started = time.perf_counter()
        rng = np.random.default_rng([model.backend.seed, training.rounds])
        errors.append(play_round(run, now, rng))
        training.rounds += 1
        training.seconds += time.perf_counter() - started

    def completed(report: Report) -> Report:
        return replace(report, error=math.sqrt(sum(errors) / max(1, len(errors))))

    return Trainer(train, completed=completed)
