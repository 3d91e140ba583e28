"""Chooses and builds the back end for an agent's arguments."""

from typing import Any

from msgspec.structs import replace

from tdplay import envs, games
from tdplay._backends.game import GameBackend
from tdplay._backends.regressor_game import RegressorGameBackend
from tdplay._backends.regressor_task import RegressorTaskBackend
from tdplay._backends.task import TaskBackend
from tdplay.config import Config
from tdplay.config._presets import game_preset, task_preset
from tdplay.envs import Spec
from tdplay.features import OneHot, Raw
from tdplay.learners import LambdaReturn, QLearning
from tdplay.models import Regressor
from tdplay.policies import EpsilonGreedy


def game_backend(
    source: Any, preset: str | Config, parts: dict[str, Any], seed: int
) -> GameBackend:
    game = games.game(source)
    if preset == "default" and isinstance(parts["model"], Regressor):
        learner = LambdaReturn(lam=0.8, tactics=True)
        preset = Config(OneHot(), parts["model"], learner, EpsilonGreedy(0.2))
    if not isinstance(preset, Config):
        preset = game_preset(
            game, preset, {name: part for name, part in parts.items() if part is not None}
        )
    config = preset.with_parts(**parts)
    if isinstance(config.model, Regressor):
        return RegressorGameBackend(game, _for_regressor(config, parts), seed)
    return GameBackend(game, config, seed)


def task_backend(
    source: Any, preset: str | Config, parts: dict[str, Any], seed: int
) -> TaskBackend:
    task = source if isinstance(source, Spec) else envs.env(source)
    if preset == "default" and isinstance(parts["model"], Regressor):
        preset = Config(Raw(), parts["model"], QLearning(), EpsilonGreedy(0.2))
    if not isinstance(preset, Config):
        preset = task_preset(task, preset, parts["features"], parts["model"], parts["learner"])
    config = preset.with_parts(**parts)
    if isinstance(config.model, Regressor):
        return RegressorTaskBackend(task, _for_regressor(config, parts), seed)
    return TaskBackend(task, config, seed)


def _for_regressor(config: Config, parts: dict[str, Any]) -> Config:
    """A preset's step size and optimiser were for the model that the regressor replaces."""
    if parts["learner"] or not parts["model"]:
        return config
    return replace(config, learner=replace(config.learner, step_size=None, optimizer=None))
