"""The four parts of an agent, and changes to them."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from tdplay._util.settings import parsed, plain, suggestion
from tdplay._util.system import PathLike
from tdplay.features import Features, OneHot, Planes, StateKeys, Unary
from tdplay.learners import GameLearner, Learner
from tdplay.models import Linear, Model, Patterns, Table
from tdplay.policies import Policy, PolicyFunction, as_policy

_FOR_PATTERNS = OneHot | Unary | Planes
_PARTS = {"features": Features, "model": Model, "learner": Learner, "policy": Policy}


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The four parts that say how an agent learns: features, model, learner and policy.

    `agent.config` and `tdplay.config.preset` give one, and `tdplay.Agent(game, preset=config)`
    takes one.
    """

    features: Features
    model: Model
    learner: Learner
    policy: Policy

    def __post_init__(self) -> None:
        for name, kinds in _PARTS.items():
            if not isinstance(part := getattr(self, name), kinds):
                choices = ", ".join(
                    f"{kind.__module__.partition('._')[0]}.{kind.__name__}()"
                    for kind in kinds.__args__
                )
                raise TypeError(f"{name} must be one of {choices}; it is {part!r}")

    def to_dict(self) -> dict[str, Any]:
        """The parts as TOML and JSON hold them. Settings that are None are left out."""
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
            if isinstance(model, Patterns) and not isinstance(features, _FOR_PATTERNS):
                features = OneHot(per_side=True)
        if model is None:
            model = self.model
            if isinstance(model, Patterns) and not isinstance(features, _FOR_PATTERNS):
                model = Linear()
            if isinstance(model, Table) != isinstance(features, StateKeys):
                model = Table() if isinstance(features, StateKeys) else Linear()
            can_learn = not isinstance(learner, GameLearner) or learner.learns_outcomes()
            if model.output == "outcomes" and not can_learn:
                model = replace(model, output="identity")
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
        model = adapted.model if "output" in changes.get("model", {}) else None
        return adapted.with_parts(model=model, learner=parsed({"learner": learner}, _Parts).learner)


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
