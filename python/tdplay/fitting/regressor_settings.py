"""Which settings an agent whose model is a regressor honours. It refuses the others."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import fields, replace

from tdplay.config import Config
from tdplay.learners import ExpectedSarsa, QLearning, Sarsa
from tdplay.models import Regressor

_OF_GAME_LEARNERS = {"discount", "lam", "exploration", "tactics", "draw", "probabilities"}
_OF_TASK_LEARNERS = {"discount", "costs", "target"}


def require_honoured(config: Config, game: bool) -> None:
    if not (game or isinstance(config.learner, QLearning | Sarsa | ExpectedSarsa)):
        raise ValueError(
            f"a regressor learns action values by fitted Q iteration, not by "
            f"{type(config.learner).__name__}: use QLearning, Sarsa or ExpectedSarsa"
        )
    for part, name, _ in _unused(config, game):
        raise ValueError(
            f"the {part}'s setting {name!r} is not for this regressor: give a {part} without it"
        )


def as_trained(config: Config, game: bool) -> Config:
    """What the settings in a pickle of version 1 came to: it took any learner of a task for
    Q-learning, and passed over what it had no use for.
    """
    if not game:
        learner: Any = config.learner
        config = replace(config, learner=QLearning(discount=learner.discount, costs=learner.costs))
    for part, name, default in list(_unused(config, game)):
        config = replace(config, **{part: replace(getattr(config, part), **{name: default})})
    return config


def _unused(config: Config, game: bool) -> Iterator[tuple[str, str, Any]]:
    """The part, name and default of each setting that is given and would have no effect."""
    assert isinstance(config.model, Regressor)
    honoured = _OF_GAME_LEARNERS if game else _OF_TASK_LEARNERS
    unused = {"learner": {field.name for field in fields(config.learner)} - honoured}
    if game:
        is_incremental = hasattr(config.model.estimator, "partial_fit")
        unused["model"] = {"crossed", "window"} if is_incremental else {"crossed"}
    for part, names in unused.items():
        for field in fields(settings := getattr(config, part)):
            if field.name in names and getattr(settings, field.name) != field.default:
                yield part, field.name, field.default
