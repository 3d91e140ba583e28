"""Keeps replay for short budgets. In a long one, new games teach more."""

from msgspec.structs import replace

from tdplay._backends.training import Run
from tdplay.games import Game
from tdplay.games._sample import sample
from tdplay.learners import GameLearner

_SCORED_A_SECOND, _SCORED_IN_PYTHON = 1e6, 5e4  # successors, on one core


def for_budget(learner: GameLearner, game: Game, run: Run, threads: int) -> GameLearner:
    """By the goal, which counts the agent's whole life. It never reads a clock, so runs repeat."""
    if (replay := getattr(learner, "replay", None)) is None or replay.most_steps is None:
        return learner
    branching, length, *_ = sample(game)
    scored = threads * (_SCORED_IN_PYTHON if game.holds_gil else _SCORED_A_SECOND)
    steps = run.goal * {"steps": 1, "games": length, "seconds": scored / branching}[run.unit]
    return learner if steps <= replay.most_steps else replace(learner, replay=None)
