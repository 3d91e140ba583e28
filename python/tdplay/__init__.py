"""Fast value-function reinforcement learning."""

from tdplay import (
    _old_pickles,
    bandits,
    callbacks,
    config,
    dp,
    engines,
    envs,
    experience,
    export,
    features,
    fitting,
    games,
    learners,
    models,
    optimizers,
    players,
    policies,
    schedules,
    study,
    sweeps,
)
from tdplay._backends.training import DivergenceError, Report
from tdplay._core import level as build
from tdplay._recording import record
from tdplay._version import __version__ as __version__
from tdplay.agents import Agent, GameAgent, TaskAgent, load, pretrained, unpickle_agent
from tdplay.envs import env
from tdplay.experience import read_games
from tdplay.fitting import distill
from tdplay.games import Game, Position, check_game, compiled, game, perft, playouts
from tdplay.matches import MatchResult, match
from tdplay.ratings import tournament
from tdplay.solo import evaluate
from tdplay.study import review, rollout
from tdplay.sweeps import sweep

_old_pickles.register()

__all__ = [
    "Agent",
    "DivergenceError",
    "Game",
    "GameAgent",
    "MatchResult",
    "Position",
    "Report",
    "TaskAgent",
    "bandits",
    "build",
    "callbacks",
    "check_game",
    "compiled",
    "config",
    "distill",
    "dp",
    "engines",
    "env",
    "envs",
    "evaluate",
    "experience",
    "export",
    "features",
    "fitting",
    "game",
    "games",
    "learners",
    "load",
    "match",
    "models",
    "optimizers",
    "perft",
    "players",
    "playouts",
    "policies",
    "pretrained",
    "read_games",
    "record",
    "review",
    "rollout",
    "schedules",
    "study",
    "sweep",
    "sweeps",
    "tournament",
    "unpickle_agent",
]
