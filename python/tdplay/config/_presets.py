"""The presets of games and tasks, and the defaults that adapt to the problem."""

from collections.abc import Collection, Mapping
from pathlib import Path

from msgspec.structs import replace

from tdplay import envs, games
from tdplay._util.settings import parsed, suggestion
from tdplay.config._config import Config, read_toml
from tdplay.config._ranges import fitted_to_range
from tdplay.envs import Env, Spec
from tdplay.features import Features, StateKeys, Unary
from tdplay.games.catalogue import ANY_GAME, entry_for
from tdplay.games.user_games import SmallGame, small_game
from tdplay.learners import DQN, Learner, Search
from tdplay.models import MLP, Model

_MOST_FOLDED_SYMMETRIES = 16


_PRESETS = Path(__file__).parents[1] / "presets"


def _files(*folders: str) -> dict[str, Path]:
    return {path.stem: path for name in folders for path in (_PRESETS / name).glob("*.toml")}


def _game_folder(name: str) -> str | None:
    """None for a task."""
    if isinstance(name, str) and (entry := entry_for(name)):
        return entry.presets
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
            isinstance(learner, DQN) and model is None
        ):
            name = "dqn"
        elif name not in files:
            small = spec.states is not None and spec.states * spec.actions <= 10**6
            name = "table" if small else "tiles" if bounded and len(spec.axes) <= 4 else "dqn"
    chosen = parsed(read_toml(files[name]), Config)
    if isinstance(task, Spec) or spec.twin or features is not None:
        return chosen
    return replace(chosen, features=fitted_to_range(chosen.features, task))


def game_preset(game: games.Game, name: str = "default", changed: Collection[str] = ()) -> Config:
    """A game without presets of its own gets a default that suits its size, cells and speed.

    `changed` names the parts that the caller will replace or adjust.
    """
    config = _read_preset(game.name if game.is_built_in else ANY_GAME, game.entry.presets, name)
    if game.entry.presets != ANY_GAME or name != "default":
        return config
    # A small game's table, features and learner suit only each other.
    if {"features", "model", "learner"}.isdisjoint(changed) and (small := small_game(game)):
        return _for_small_game(game, small)
    board = game.view("board")
    holds_counts = max(board.states[: len(board.states) - board.measures], default=0) > 8
    if len(board.symmetries) > 1 and len(board.states) >= 25 and max(board.states) <= 4:
        config = preset(ANY_GAME, "ntuples")
    return config.with_parts(
        features=Unary(per_side=True) if holds_counts else config.features,
        learner=replace(config.learner, tactics=not game.holds_gil),
    )


def _for_small_game(game: games.Game, small: SmallGame) -> Config:
    config = preset(ANY_GAME, "small")
    learner = replace(
        config.learner,
        # Looking ahead teaches every successor, and averages dice exactly. But it discounts two
        # moves as one, which would blur how near a win is.
        search=None if small.has_cycles and not small.has_dice else Search(depth=2, learn="tree"),
        # Where play can go round in a circle, a win must be worth more the sooner it comes.
        discount=0.999 if small.has_cycles else 1.0,
    )
    features = StateKeys(symmetric=len(game.symmetries()) <= _MOST_FOLDED_SYMMETRIES)
    return config.with_parts(features=features, learner=learner)
