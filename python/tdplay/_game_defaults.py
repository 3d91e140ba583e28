"""Chooses a game's preset."""

from collections.abc import Collection

from msgspec.structs import replace

from tdplay import games
from tdplay.config import ANY_GAME, Config, preset
from tdplay.features import StateKeys, Unary
from tdplay.learners import Search
from tdplay.user_games import SmallGame, small_game

_MOST_FOLDED_SYMMETRIES = 16


def game_preset(game: games.Game, name: str = "default", changed: Collection[str] = ()) -> Config:
    """The default for a user's game suits its size, its cells, and the cost of its rules.

    `changed` names the parts that the caller will replace or adjust.
    """
    config = preset(game.name if game.is_built_in else ANY_GAME, name)
    if game.is_built_in or name != "default":
        return config
    # A small game's table, features and learner suit only each other.
    if {"features", "model", "learner"}.isdisjoint(changed) and (small := small_game(game)):
        return _for_small_game(game, small)
    board = game._view("board")
    holds_counts = max(board.states[: len(board.states) - board.measures], default=0) > 8
    if len(board.symmetries) > 1 and len(board.states) >= 25 and max(board.states) <= 4:
        config = preset(ANY_GAME, "ntuples")
    return config.with_parts(
        features=Unary(per_side=True) if holds_counts else config.features,
        learner=replace(config.learner, tactics=not game._holds_gil),
    )


def _for_small_game(game: games.Game, small: SmallGame) -> Config:
    config = preset(ANY_GAME, "small")
    learner = replace(
        config.learner,
        # Looking ahead teaches every successor, and averages dice exactly. But it discounts two
        # moves as one, which would blur how near a win is.
        search=None if small.has_circles and not small.has_dice else Search(depth=2, learn="tree"),
        # Where play can go round in a circle, a win must be worth more the sooner it comes.
        discount=0.999 if small.has_circles else 1.0,
    )
    features = StateKeys(symmetric=len(game.symmetries()) <= _MOST_FOLDED_SYMMETRIES)
    return config.with_parts(features=features, learner=learner)
