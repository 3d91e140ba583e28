"""A regressor as the value function of a game."""

import math

import numpy as np

from tdplay import _core
from tdplay._backends import self_play
from tdplay._backends.batches import of_position
from tdplay._backends.game import GameBackend
from tdplay._backends.rounds import adopted, in_rounds
from tdplay._backends.successors import Indices, Successors
from tdplay._backends.training import Run, Trainer
from tdplay.config import Config
from tdplay.games import Game, Position
from tdplay.learners import GameLearner
from tdplay.search import Analysis, Candidate, limits


class RegressorGameBackend(GameBackend):
    """Learns by fitted value iteration, from batches of self-play."""

    def __init__(self, game: Game, config: Config, seed: int) -> None:
        game.require_contest("a regressor")
        super().__init__(game, config, seed)
        self.regressor = adopted(self, config, game=True)

    def trainer(
        self, run: Run, opponent: _core.PlayerSpec | None, starts: list[Position]
    ) -> Trainer:
        starts = starts or self._usual_starts(opponent)
        return in_rounds(self.regressor, self._round, run, opponent, starts)

    def move(
        self,
        position: Position,
        depth: int | None = None,
        seconds: float | None = None,
        threads: int | None = None,
    ) -> str:
        with self.lock:
            moves = self._successors(position, depth, seconds, threads)
            self.moves_made += 1
            rng = np.random.default_rng([self.seed, self.moves_made])
        return position.legal_moves()[int(moves.best_rows(moves.ranks(), rng)[0])]

    def search(
        self,
        position: Position,
        depth: int | None = None,
        seconds: float | None = None,
        threads: int | None = None,
    ) -> Analysis:
        with self.lock:
            moves = self._successors(position, depth, seconds, threads)
        zero, scale = self._value_scale()
        names, values = position.legal_moves(), (zero + scale * moves.values).tolist()
        order = np.argsort(-moves.ranks(), kind="stable")
        found = (Candidate(names[i], values[i], (names[i],), None) for i in order)
        return Analysis(tuple(found), 1, len(names))

    def _best_value(
        self,
        position: Position,
        seat: int,
        depth: int | None,
        seconds: float | None,
        threads: int | None,
    ) -> float:
        with self.lock:
            moves = self._successors(position, depth, seconds, threads)
        best = float(moves.values[np.argmax(moves.ranks())])
        return best if position.mover == seat else -best

    def _successors(
        self, position: Position, depth: int | None, seconds: float | None, threads: int | None
    ) -> Successors:
        if limits(depth, seconds, threads)[0] > 1:
            raise ValueError(
                "search would call a regressor once for each position: tdplay.distill it into a "
                "built-in model, and search with that"
            )
        batch = of_position(self.game, position)
        return self.regressor.successors(batch, np.zeros(1, np.int64))

    def choose(self, games: _core.GameBatch, which: Indices, rng: np.random.Generator) -> Indices:
        moves = self.regressor.successors(games, which)
        return moves.best_rows(moves.ranks(), rng) - moves.firsts

    def _round(self, run: Run, now: self_play.RateNow, rng: np.random.Generator) -> float:
        model, training, learner = self.regressor, self.training, self.config.learner
        assert isinstance(learner, GameLearner)
        count = model.settings.batch or (100 if model.is_incremental else 2000)
        if run.unit != "seconds":
            # Until some games have shown their length, a budget in steps is approached warily.
            length = self.training.steps / self.training.games if self.training.games else 100
            each = length if run.unit == "steps" else 1
            count = min(count, math.ceil(run.remaining(training) / each))
        batch = _core.GameBatch.of_match(
            self.game.native, self.game.native.start(), count, int(rng.integers(2**63)), 0
        )
        history = self_play.play(model, batch, self.config.policy, now, rng)
        observations, targets, values = self_play.lambda_returns(
            history, learner, now(getattr(learner, "lam", 1.0)), self.game.native.max_score()
        )
        errors = targets - values
        if len(targets):
            if not model.is_incremental:
                observations, targets = model.remember(observations, targets)
            model.fit(observations, targets, None, model.step_sizes(1), rng)
        training.games += count
        training.steps += sum(len(turn.which) for turn in history)
        return float(errors @ errors) / max(1, len(errors))
