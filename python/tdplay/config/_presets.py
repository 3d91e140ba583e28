"""The presets of games and tasks, and the defaults that adapt to the problem."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tdplay import envs, games
from tdplay._util.settings import parsed, suggestion
from tdplay.config._config import Config, read_toml
from tdplay.config._game_defaults import (
    for_blocks,
    for_board,
    for_cells,
    for_small_game,
    has_grid,
    suits_blocks,
)
from tdplay.config._task_defaults import fitted_to_range, with_affordable_replay, with_patterns
from tdplay.envs import Env, Spec
from tdplay.features import Features, Tiles
from tdplay.games.catalogue import ANY_GAME
from tdplay.games.user_games import small_game
from tdplay.learners import Learner, ReplayLearner
from tdplay.models import MLP, Model, Patterns

_PRESETS = Path(__file__).parents[1] / "presets"


def _files(*folders: str) -> dict[str, Path]:
    return {path.stem: path for name in folders for path in (_PRESETS / name).glob("*.toml")}


def _game_folder(name: str) -> str | None:
    """None for a task."""
    if games.is_built_in(name):
        return games.game(name).entry.presets
    return ANY_GAME if name == ANY_GAME or games.is_game(name) else None


def _read_preset(subject: str, folder: str, name: str) -> Config:
    _require_preset(subject, name, files := _files(folder))
    return parsed(read_toml(files[name]), Config)


def _task_files(spec: Spec) -> dict[str, Path]:
    twin = spec.twin or (spec.name if spec.by_name else None)
    return _files("any-task", *([twin.partition("-")[0]] if twin in envs.names() else []))


def _require_preset(subject: str, name: str, files: Mapping[str, Path]) -> None:
    if name not in (names := sorted({"default", *files})):
        raise ValueError(
            f"{subject} has no preset {name!r}{suggestion(str(name), names)}; "
            f"its presets are {names}"
        )


def presets(game: str) -> list[str]:
    """The names of the presets of a game or a task."""
    return sorted(
        {
            "default",
            *(
                _files(folder)
                if (folder := _game_folder(game))
                else _task_files(envs.env(game).spec)
            ),
        }
    )


def preset(game: str, name: str = "default") -> Config:
    """One of the presets of a game or a task."""
    if games.is_built_in(game):
        return game_preset(games.game(game), name)
    if folder := _game_folder(game):
        return _read_preset(game, folder, name)
    return task_preset(envs.env(game), name)


def task_preset(
    task: Env | Spec,
    name: str,
    features: Features | None = None,
    model: Model | None = None,
    learner: Learner | None = None,
) -> Config:
    """A task with no default of its own gets one that suits its spaces, or a given MLP or DQN."""
    spec = task if isinstance(task, Spec) else task.spec
    files = _task_files(spec)
    _require_preset(spec.name, name, files)
    if name == "default":
        bounded = all(None not in (axis.low, axis.high) for axis in spec.axes)
        if (isinstance(model, MLP) and learner is None) or (
            isinstance(learner, ReplayLearner) and model is None
        ):
            name = "dqn"
        elif name not in files:
            small = spec.states is not None and spec.states * spec.actions <= 10**6
            name = "table" if small else "tiles" if bounded and len(spec.axes) <= 4 else "dqn"
    chosen = parsed(read_toml(files[name]), Config)
    if isinstance(task, Spec) or spec.twin:
        return chosen
    if features is None and isinstance(chosen.features, Tiles):
        return replace(chosen, features=fitted_to_range(chosen.features, task))
    if name == "dqn" and features is None and (model is None or isinstance(model, Patterns)):
        chosen = with_patterns(chosen, task)
    return with_affordable_replay(chosen, task)


def game_preset(game: games.Game, name: str = "default", changed: Mapping[str, Any] = {}) -> Config:
    """A game without presets of its own gets a default that suits its board, size and length.

    `changed` holds the parts that the caller will replace or adjust, as objects or as tables.
    """
    config = _fitted_preset(game, name, changed)
    if not game.is_scoring:
        return config
    return replace(config, model=replace(config.model, output="identity"))


def _fitted_preset(game: games.Game, name: str, changed: Mapping[str, Any]) -> Config:
    model = changed.get("model")
    kind = (
        model.get("type") if isinstance(model, Mapping) else model and model.__struct_config__.tag
    )
    if name == "default" and kind == "patterns":
        return for_board(game, _read_preset(ANY_GAME, ANY_GAME, "patterns"))
    if name == "default" and kind == "mlp" and game.is_scoring:
        return for_cells(game, _read_preset(ANY_GAME, ANY_GAME, "default"))
    config = _read_preset(game.name if game.is_built_in else ANY_GAME, game.entry.presets, name)
    if game.entry.presets != ANY_GAME or name not in ("default", "patterns", "blocks"):
        return config
    # A small game's table, features and learner suit only each other.
    keeps_parts = name == "default" and {"features", "model", "learner"}.isdisjoint(changed)
    if keeps_parts and (small := small_game(game)):
        return for_small_game(game, small, preset(ANY_GAME, "small"))
    if name == "blocks" or (keeps_parts and suits_blocks(game)):
        return for_blocks(game, preset(ANY_GAME, "blocks"))
    if name == "patterns" or (kind is None and has_grid(game)):
        return for_board(game, preset(ANY_GAME, "patterns"))
    return for_cells(game, config)
