"""The four parts of an agent, from presets, TOML files and arguments."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from tdplay import envs, games
from tdplay._settings import parsed, plain, suggestion
from tdplay._system import PathLike
from tdplay._task_ranges import fitted_to_range
from tdplay.envs import Env, Spec
from tdplay.features import Features, OneHot, StateKeys
from tdplay.learners import DQN, Learner
from tdplay.models import MLP, Linear, Model, Table
from tdplay.policies import Policy, PolicyFunction, as_policy

_PRESETS = Path(__file__).with_name("presets")
ANY_GAME = "any-game"
_PARTS = {"features": Features, "model": Model, "learner": Learner, "policy": Policy}


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Everything that says how an agent learns."""

    features: Features
    model: Model
    learner: Learner
    policy: Policy

    def __post_init__(self) -> None:
        for name, kinds in _PARTS.items():
            if not isinstance(part := getattr(self, name), kinds):
                choices = ", ".join(
                    f"{kind.__module__}.{kind.__name__}()" for kind in kinds.__args__
                )
                raise TypeError(f"{name} must be one of {choices}; it is {part!r}")

    def to_dict(self) -> dict[str, Any]:
        """As TOML and JSON hold it. Settings that are None are left out."""
        return _without_none(plain(self))

    def with_parts(
        self,
        features: Features | None = None,
        model: Model | None = None,
        learner: Learner | None = None,
        policy: Policy | PolicyFunction | None = None,
    ) -> Config:
        """Replaces whole parts, and adapts the others where they would no longer fit."""
        if features is None:
            features = self.features
            if model is not None and isinstance(model, Table) != isinstance(features, StateKeys):
                features = StateKeys() if isinstance(model, Table) else OneHot()
        if model is None:
            model = self.model
            if isinstance(model, Table) != isinstance(features, StateKeys):
                model = Table() if isinstance(features, StateKeys) else Linear()
        if learner is None:
            learner = self.learner
            if (type(features), type(model)) != (type(self.features), type(self.model)):
                learner = replace(learner, optimizer=None, step_size=None)
        return Config(features, model, learner, as_policy(policy or self.policy))

    def updated(self, changes: Mapping[str, Any]) -> Config:
        """Changes single settings, given as nested tables. A new `type` starts a table afresh."""
        current = self.to_dict()
        if unknown := sorted(changes.keys() - current.keys()):
            raise ValueError(f"unknown setting {unknown[0]!r}{suggestion(unknown[0], current)}")
        # The learner is changed last, so that its optimiser first adapts to a new model.
        merged = _merged(current, changes)
        named = {name: merged[name] for name in changes.keys() - {"learner"}}
        parts = msgspec.structs.asdict(parsed(named, _Parts))
        adapted = self.with_parts(**parts)
        learner = _merged(adapted.to_dict()["learner"], changes.get("learner", {}))
        return adapted.with_parts(learner=parsed({"learner": learner}, _Parts).learner)


class _Parts(msgspec.Struct):
    features: Features | None = None
    model: Model | None = None
    learner: Learner | None = None
    policy: Policy | None = None


def _without_none(table: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_none(value) if isinstance(value, dict) else value
        for key, value in table.items()
        if value is not None
    }


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, str) and isinstance(new, Mapping):
        old = {"type": old}  # an optimiser given by its name
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        return new
    if new.get("type", old.get("type")) != old.get("type"):
        return new
    return {**old, **{key: _merged(old.get(key), value) for key, value in new.items()}}


def read_toml(path: PathLike) -> dict[str, Any]:
    """The contents of a TOML file, with or without a byte order mark."""
    try:
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"{path} is not TOML in UTF-8: {error}") from None


def _files(*folders: str) -> dict[str, Path]:
    return {path.stem: path for name in folders for path in (_PRESETS / name).glob("*.toml")}


def _game_files(name: str) -> dict[str, Path] | None:
    """None for a task. A variant, such as backgammon-one-point, shares its game's presets."""
    if name in games.names():
        return _files(name.partition("-")[0])
    return _files(ANY_GAME) if name == ANY_GAME or games.is_game(name) else None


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
    return sorted({"default", *(_game_files(game) or _task_files(envs.env(game).spec))})


def preset(game: str, name: str = "default") -> Config:
    """One of the presets of a game or a task."""
    if (files := _game_files(game)) is None:
        return task_preset(envs.env(game), name)
    _require_preset(game, name, files)
    return parsed(read_toml(files[name]), Config)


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
