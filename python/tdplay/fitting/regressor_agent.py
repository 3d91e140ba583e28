"""What the agents whose model is the user's regressor have in common."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from tdplay import _core
from tdplay.agent import Agent
from tdplay.fitting.self_play import RateNow
from tdplay.fitting.value_models import RegressorModel
from tdplay.games import Position
from tdplay.players import Player
from tdplay.schedules import Rate, native_rate, spans_budget
from tdplay.training import Hook, Report, Run

_COUNTERS = ("games", "steps", "seconds", "rounds")


class RegressorAgent(Agent):
    """Trains in rounds: it plays a batch, and then fits."""

    _regressor: RegressorModel

    @property
    def estimator(self) -> Any:
        """The object that was given as the model. It is fitted in place."""
        return self._regressor.estimator

    def _round(self, run: Run, now: RateNow, rng: np.random.Generator) -> float:
        """Plays, counts and fits. Returns the mean squared error learnt from."""
        raise NotImplementedError

    def _slices(
        self, run: Run, opponent: Player | None, starts: list[Position]
    ) -> tuple[Callable[[_core.Limits], None], int]:
        if opponent is not None or starts:
            raise ValueError("a regressor trains by itself, so it takes no opponent or starts")
        experience = self._machinery.experience
        if run != self._run:
            self._budget = run.remaining(experience)
        self._errors: list[float] = []

        def now(rate: Rate) -> float:
            age = experience.games if getattr(rate, "games", None) else experience.steps
            spent = 1 - run.remaining(experience) / self._budget
            return native_rate(rate).at(spent if spans_budget(rate) else age)

        def train(pause: _core.Limits) -> None:
            started = time.perf_counter()
            rng = np.random.default_rng([self._seed, experience.rounds])
            self._errors.append(self._round(run, now, rng))
            experience.rounds += 1
            experience.seconds += time.perf_counter() - started

        return train, 1

    def _work(
        self,
        run: Run,
        opponent: Player | None,
        starts: list[Position],
        callbacks: Sequence[Hook],
        progress: bool,
    ) -> Report:
        report = super()._work(run, opponent, starts, callbacks, progress)
        return replace(report, error=math.sqrt(sum(self._errors) / max(1, len(self._errors))))

    def _weight_views(self) -> NoReturn:
        raise ValueError("a regressor keeps its own weights: see agent.estimator")

    def _snapshot(self) -> NoReturn:
        raise ValueError(
            f"tdplay's files hold no pickles, so they cannot hold a {type(self.estimator).__name__}"
            ": save agent.estimator by its own library's means, pickle the agent, or "
            "tdplay.distill it into a built-in model"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        experience, regressor = self._machinery.experience, self._regressor
        subject = self._subject() if hasattr(self, "spec") else self.game
        kept = ("_moves_made", "_run", "_budget")
        return (
            _unpickled,
            (
                (subject, self.config, self._seed, self._attachment()),
                {name: getattr(experience, name) for name in _COUNTERS},
                {"is_fitted": regressor.is_fitted, "memory": regressor.memory},
            ),
            {name: value for name, value in vars(self).items() if name in kept},
        )


def _unpickled(
    recipe: tuple[Any, ...], counters: dict[str, float], learnt: dict[str, Any]
) -> RegressorAgent:
    subject, config, seed, env = recipe
    agent = Agent(subject, preset=config, seed=seed)
    assert isinstance(agent, RegressorAgent)
    agent._attach(env)
    vars(agent._regressor).update(learnt)
    for name, count in counters.items():
        setattr(agent._machinery.experience, name, count)
    return agent
