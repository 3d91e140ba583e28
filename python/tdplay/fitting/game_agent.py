"""A regressor as the value function of a game. `tdplay.Agent(game, model=regressor)` makes one."""

import math
from typing import Any

import numpy as np

from tdplay import _core, config
from tdplay.features import OneHot
from tdplay.fitting import lockstep, self_play
from tdplay.fitting.regressor_agent import RegressorAgent
from tdplay.fitting.successors import Indices, Successors
from tdplay.game_agent import GameAgent
from tdplay.games import Position
from tdplay.learners import GameLearner, LambdaReturn
from tdplay.policies import EpsilonGreedy
from tdplay.search import Analysis, Candidate, limits
from tdplay.training import Run


class RegressorGameAgent(RegressorAgent, GameAgent):
    """Learns by fitted value iteration, from self-play in lockstep."""

    def _assemble(self, game: Any, preset: str | config.Config, parts: dict[str, Any]) -> None:
        if preset == "default":
            learner = LambdaReturn(lam=0.8, tactics=True)
            preset = config.Config(OneHot(), parts["model"], learner, EpsilonGreedy(0.2))
        super()._assemble(game, preset, parts)
        self._adopt(preset, parts, game=True)

    def move(
        self, position: Position, *, depth: int | None = None, seconds: float | None = None
    ) -> str:
        with self._weights_lock:
            moves = self._successors(position, depth, seconds)
            self._moves_made += 1
            rng = np.random.default_rng([self._seed, self._moves_made])
        return position.legal_moves()[int(moves.best_rows(moves.ranks(), rng)[0])]

    def search(
        self, position: Position, *, depth: int | None = None, seconds: float | None = None
    ) -> Analysis:
        with self._weights_lock:
            moves = self._successors(position, depth, seconds)
        zero, scale = self._value_scale()
        names, values = position.legal_moves(), (zero + scale * moves.values).tolist()
        order = np.argsort(-moves.ranks(), kind="stable")
        found = (Candidate(names[i], values[i], (names[i],), None) for i in order)
        return Analysis(tuple(found), 1)

    def _successors(
        self, position: Position, depth: int | None, seconds: float | None
    ) -> Successors:
        if limits(depth, seconds)[0] > 1:
            raise ValueError(
                "search would call a regressor once for each position: tdplay.distill it into a "
                "built-in model, and search with that"
            )
        batch = lockstep.of_position(self._game, position)
        return self._regressor.successors(batch, np.zeros(1, np.int64))

    def _choose(self, games: _core.Lockstep, which: Indices, rng: np.random.Generator) -> Indices:
        moves = self._regressor.successors(games, which)
        return moves.best_rows(moves.ranks(), rng) - moves.firsts

    def _round(self, run: Run, now: self_play.RateNow, rng: np.random.Generator) -> float:
        model, experience, learner = self._regressor, self._board.experience, self.config.learner
        assert isinstance(learner, GameLearner)
        count = model.settings.batch or (100 if model.is_incremental else 2000)
        if run.unit != "seconds":
            # Until some games have shown their length, a budget in steps is approached warily.
            length = self.steps / self.games if self.games else 100
            each = length if run.unit == "steps" else 1
            count = min(count, math.ceil(run.remaining(experience) / each))
        batch = _core.Lockstep.of_match(self._game._native, count, int(rng.integers(2**63)), 0)
        history = self_play.play(model, batch, self.config.policy, now, rng)
        observations, targets, values = self_play.lambda_returns(
            history, learner, now(learner._lambda()), self._game._native.max_score()
        )
        errors = targets - values
        if len(targets):
            if not model.is_incremental:
                observations, targets = model.remember(observations, targets)
            model.fit(observations, targets, None, model.step_sizes(1), rng)
        experience.games += count
        experience.steps += sum(len(turn.which) for turn in history)
        return float(errors @ errors) / max(1, len(errors))
