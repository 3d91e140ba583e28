"""What the agents whose model is the user's regressor have in common."""

import math
import time
from dataclasses import replace
from typing import Any, NoReturn

import msgspec
import numpy as np

from tdplay import _core
from tdplay._agent_file import without_layout
from tdplay._loading import untrained
from tdplay._support import Support
from tdplay.agent import Agent
from tdplay.config import Config
from tdplay.fitting.regressor_settings import as_trained, require_honoured
from tdplay.fitting.self_play import RateNow
from tdplay.fitting.value_models import RegressorModel
from tdplay.games import Position
from tdplay.players import Player
from tdplay.schedules import Rate, native_rate, spans_budget
from tdplay.training import Report, Run, Trainer

_COUNTERS = ("games", "steps", "seconds", "rounds")


class RegressorAgent(Agent):
    """Trains in rounds: it plays a batch, and then fits."""

    _regressor: RegressorModel

    @property
    def estimator(self) -> Any:
        """The object that was given as the model. It is fitted in place."""
        return self._regressor.estimator

    def _adopt(self, preset: str | Config, parts: dict[str, Any], game: bool) -> None:
        """Makes the regressor, once the machinery is built."""
        config = self.config
        # The machinery fills in a step size and an optimiser, which only its own model would use.
        given = parts["learner"]
        if isinstance(preset, Config) and not parts["model"]:
            given = given or preset.learner
        learner = given or msgspec.structs.replace(config.learner, step_size=None, optimizer=None)
        self._machinery.config = msgspec.structs.replace(config, learner=learner)
        require_honoured(self.config, game)
        self._regressor = RegressorModel(self._machinery)

    def _round(self, run: Run, now: RateNow, rng: np.random.Generator) -> float:
        """Plays, counts and fits. Returns the mean squared error learnt from."""
        raise NotImplementedError

    def _trainer(self, run: Run, opponent: Player | None, starts: list[Position]) -> Trainer:
        if opponent is not None or starts:
            raise ValueError("a regressor trains by itself, so it takes no opponent or starts")
        experience = self._machinery.experience
        if run != self._run:
            self._budget = run.remaining(experience)
        errors: list[float] = []

        def now(rate: Rate) -> float:
            age = experience.games if getattr(rate, "games", None) else experience.steps
            spent = 1 - run.remaining(experience) / self._budget
            return native_rate(rate).at(spent if spans_budget(rate) else age)

        def train(pause: _core.Limits) -> None:
            started = time.perf_counter()
            rng = np.random.default_rng([self._seed, experience.rounds])
            errors.append(self._round(run, now, rng))
            experience.rounds += 1
            experience.seconds += time.perf_counter() - started

        def completed(report: Report) -> Report:
            return replace(report, error=math.sqrt(sum(errors) / max(1, len(errors))))

        return Trainer(train, completed=completed)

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
        support = regressor.support and (regressor.support.cells, regressor.support.logged)
        kept = ("_moves_made", "_run", "_budget")
        return (
            _unpickled,
            (
                (self._subject(), self._attachment(), self.config, self._seed),
                {name: getattr(experience, name) for name in _COUNTERS},
                {"is_fitted": regressor.is_fitted, "memory": regressor.memory, "support": support},
            ),
            {name: value for name, value in vars(self).items() if name in kept},
        )


def _unpickled(
    recipe: tuple[Any, ...], counters: dict[str, float], learnt: dict[str, Any]
) -> RegressorAgent:
    subject, attachment, config, seed = recipe
    if "support" not in learnt:
        config = as_trained(without_layout(subject, config), game=isinstance(subject, str))
    agent = untrained(subject, attachment, config, seed)
    assert isinstance(agent, RegressorAgent)
    regressor, support = agent._regressor, learnt.get("support")
    regressor.is_fitted, regressor.memory = learnt["is_fitted"], learnt["memory"]
    regressor.restrict(support and Support(*support))
    for name, count in counters.items():
        setattr(agent._machinery.experience, name, count)
    return agent
