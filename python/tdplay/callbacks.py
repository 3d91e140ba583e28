"""Evaluation, checkpoints and early stopping. None of them changes what a run learns.

Each takes one of `seconds`, `games` and `steps`, which says how often it is called.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tdplay._settings import Count, Share, checked
from tdplay._system import PathLike
from tdplay.matches import MatchResult, match
from tdplay.players import Player
from tdplay.training import Callback, Hook, Report

if TYPE_CHECKING:
    from tdplay.agent import Agent

__all__ = ["Callback", "Checkpoint", "Evaluate", "Evaluation", "Every"]


class Every(Callback):
    """Calls `function(agent, report)`, which may return True to stop training."""

    def __init__(self, function: Hook, **interval: Any) -> None:
        super().__init__(**interval)
        self.function = function

    def __call__(self, agent: "Agent", report: Report) -> bool | None:
        return self.function(agent, report)


class Checkpoint(Callback):
    """Saves the agent, with its run, so that `tdplay.load(path).resume()` goes on from there."""

    def __init__(self, path: PathLike, **interval: Any) -> None:
        super().__init__(**interval)
        self.path = path

    def __call__(self, agent: "Agent", report: Report) -> None:
        agent.save(self.path)


@dataclass(frozen=True)
class Evaluation:
    """A match, and how much the agent had trained in all its life before it."""

    games: int
    steps: int
    seconds: float
    result: MatchResult


class Evaluate(Callback):
    """Plays a match of `match_games` against `opponent`, and keeps the results in `history`.

    Stops training at a score of `stop_at`, or after `patience` matches with no new best score.
    """

    def __init__(
        self,
        opponent: Player,
        *,
        match_games: int = 200,
        stop_at: float | None = None,
        patience: int | None = None,
        seed: int = 0,
        **interval: Any,
    ) -> None:
        super().__init__(**interval)
        self.opponent = opponent
        self.match_games: int = checked("match_games", match_games, Count)
        self.stop_at: float | None = checked("stop_at", stop_at, Share | None)
        self.patience: int | None = checked("patience", patience, Count | None)
        self.seed = seed
        self.history: list[Evaluation] = []

    def __call__(self, agent: "Agent", report: Report) -> bool:
        result = match(agent, self.opponent, self.match_games, self.seed)
        self.history.append(Evaluation(agent.games, agent.steps, agent.seconds, result))
        scores = [evaluation.result.score for evaluation in self.history]
        since_best = len(scores) - 1 - scores.index(max(scores))
        reached = self.stop_at is not None and result.score >= self.stop_at
        return reached or (self.patience is not None and since_best >= self.patience)
