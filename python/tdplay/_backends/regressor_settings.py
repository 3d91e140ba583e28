"""Which settings an agent whose model is a regressor honours. It refuses the others."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import fields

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
    for part, name, _ in unused_settings(config, game):
        raise ValueError(
            f"the {part}'s setting {name!r} is not for this regressor: give a {part} without it"
        )


def unused_settings(config: Config, game: bool) -> Iterator[tuple[str, str, Any]]:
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
