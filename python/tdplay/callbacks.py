"""Evaluation, checkpoints and early stopping. None of them changes what a run learns.

Each takes one of `seconds`, `games` and `steps`, which says how often it is called.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta

from tdplay import solo
from tdplay._backends.training import Episodes, Report
from tdplay._metrics.tensorboard import EventLog
from tdplay._util.settings import Count, Probability, checked
from tdplay._util.system import PathLike
from tdplay.agents import Agent, TaskAgent
from tdplay.agents._training import Callback, Hook
from tdplay.matches import MatchResult, match
from tdplay.players import Player

__all__ = ["Callback", "Checkpoint", "Evaluate", "Evaluation", "Every", "TensorBoard"]

_Return = Annotated[float, Meta(ge=-1e30, le=1e30)]


class Every(Callback):
    """Calls `function(agent, report)`, which may return True to stop training."""

    def __init__(self, function: Hook, **interval: Any) -> None:
        super().__init__(**interval)
        self.function = function

    def __call__(self, agent: Agent, report: Report) -> bool | None:
        return self.function(agent, report)


class Checkpoint(Callback):
    """Saves the agent, with its run, so that `tdplay.load(path).resume()` goes on from there."""

    def __init__(self, path: PathLike, **interval: Any) -> None:
        super().__init__(**interval)
        self.path = path

    def __call__(self, agent: Agent, report: Report) -> None:
        agent.save(self.path)


@dataclass(frozen=True)
class Evaluation:
    """A match or some episodes, and how much the agent had trained in all its life before it."""

    games: int
    steps: int
    seconds: float
    result: MatchResult | Episodes

    @property
    def score(self) -> float:
        """The match's score, or the episodes' mean return."""
        return self.result.mean if isinstance(self.result, Episodes) else self.result.score


class Evaluate(Callback):
    """Plays a match of `match_games` against `opponent`, and keeps the results in `history`.

    A task or a game for one has no opponent: that many greedy episodes are played, in `env` if it
    is given, and the score is their mean return. Stops training at a score of `stop_at`, or after
    `patience` evaluations with no new best score. With costs, lower is better.
    """

    def __init__(
        self,
        opponent: Player | None = None,
        *,
        match_games: int = 200,
        stop_at: float | None = None,
        patience: int | None = None,
        seed: int = 0,
        env: Any = None,
        **interval: Any,
    ) -> None:
        super().__init__(**interval)
        self.opponent = opponent
        self.match_games: int = checked("match_games", match_games, Count)
        scores = _Return if opponent is None else Probability
        self.stop_at: float | None = checked("stop_at", stop_at, scores | None)
        self.patience: int | None = checked("patience", patience, Count | None)
        self.seed = seed
        self.env = env
        self.history: list[Evaluation] = []

    def __call__(self, agent: Agent, report: Report) -> bool:
        self.history.append(Evaluation(agent.games, agent.steps, agent.seconds, self._play(agent)))
        sign = -1 if getattr(agent.config.learner, "costs", False) else 1
        scores = [sign * evaluation.score for evaluation in self.history]
        since_best = len(scores) - 1 - scores.index(max(scores))
        reached = self.stop_at is not None and scores[-1] >= sign * self.stop_at
        return reached or (self.patience is not None and since_best >= self.patience)

    def _play(self, agent: Agent) -> MatchResult | Episodes:
        if isinstance(agent, TaskAgent):
            if self.opponent is not None:
                raise ValueError(f"{agent.name} is a task, so Evaluate takes no opponent")
            return agent.evaluate(self.match_games, self.seed, env=self.env)
        if agent.game.players == 1 and self.opponent is None and self.env is None:
            return solo.evaluate(agent, self.match_games, self.seed)
        if self.opponent is None or self.env is not None:
            raise ValueError(f"{agent.name} is a game, so Evaluate takes an opponent, and no env")
        return match(agent, self.opponent, self.match_games, self.seed)


class TensorBoard(Callback):
    """Writes the counts and the training error to `folder`, against the agent's steps.

    The scores of `evaluations`, which come before this among the callbacks, are written by name.
    """

    def __init__(
        self, folder: PathLike, evaluations: Mapping[str, Evaluate] | None = None, **interval: Any
    ) -> None:
        super().__init__(**interval)
        self._log = EventLog(folder)
        self._evaluations = dict(evaluations or {})
        self._written = dict.fromkeys(self._evaluations, 0)

    def __call__(self, agent: Agent, report: Report) -> None:
        for name, evaluate in self._evaluations.items():
            for evaluation in evaluate.history[self._written[name] :]:
                self._log.add({name: evaluation.score}, evaluation.steps)
            self._written[name] = len(evaluate.history)
        scalars = {"games": agent.games, "seconds": agent.seconds, "error": report.error}
        self._log.add(scalars, agent.steps)
