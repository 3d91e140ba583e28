"""Learners: what each value is moved towards, and how fast.

`TD` and `MonteCarlo` serve games and single-agent tasks. `LambdaReturn` is for games, and the rest
are for tasks. docs/parts.md and docs/tasks.md say which settings belong to which.
"""

from tdplay.learners._games import TD, LambdaReturn, MonteCarlo, Replay, Search
from tdplay.learners._tasks import (
    DQN,
    GTD2,
    TDC,
    Batch,
    Custom,
    DifferentialSarsa,
    DynaQ,
    DynaQPlus,
    ExpectedSarsa,
    PrioritizedSweeping,
    QLearning,
    Sarsa,
)

__all__ = [
    "DQN",
    "GTD2",
    "TD",
    "TDC",
    "Batch",
    "Custom",
    "DifferentialSarsa",
    "DynaQ",
    "DynaQPlus",
    "ExpectedSarsa",
    "LambdaReturn",
    "MonteCarlo",
    "PrioritizedSweeping",
    "QLearning",
    "Replay",
    "Sarsa",
    "Search",
]

GameLearner = TD | LambdaReturn | MonteCarlo
ReplayLearner = DQN | Custom
TaskLearner = (
    TD
    | MonteCarlo
    | Sarsa
    | ExpectedSarsa
    | QLearning
    | GTD2
    | TDC
    | DifferentialSarsa
    | DynaQ
    | DynaQPlus
    | PrioritizedSweeping
    | ReplayLearner
)
Learner = GameLearner | TaskLearner
