"""What a game's kind asks of an agent's settings: their checks, and the scale of its values."""

from typing import Any

from msgspec.structs import replace

from tdplay.config import Config
from tdplay.games import Game
from tdplay.games._sample import sample
from tdplay.models import MLP


def fitted_to_scores(game: Game, config: Config) -> Config:
    """Fills in the scale of a scoring game's values, so that a model learns numbers near 1."""
    learner: Any = config.learner
    if not game.is_scoring:
        if learner.initial or learner.scale is not None:
            name = "initial" if learner.initial else "scale"
            raise ValueError(
                f"the learner's setting {name!r} is not for games that are won or lost"
            )
        return config
    _require_scoring_settings(game, learner)
    if learner.scale is None:
        learner = replace(learner, scale=sample(game).scale)
        if isinstance(config.model, MLP) and not learner.initial:
            learner = replace(learner, initial=sample(game).centre)
    return replace(config, learner=replace(learner, tactics=False))


def _require_scoring_settings(game: Game, learner: Any) -> None:
    unfit = {
        "draw": learner.draw,
        "probabilities": learner.probabilities,
        "search that learns from a leaf": learner.search and learner.search.learn == "leaf",
    }
    if names := [name for name, is_set in unfit.items() if is_set]:
        raise ValueError(f"{game.name} is played for points, so its learner takes no {names[0]}")
    if game.players > 2 and learner.is_online() and learner.lam != 0:
        raise ValueError(
            "a trace follows one value, and each seat has its own: use LambdaReturn, or lam=0"
        )
