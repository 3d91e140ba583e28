"""Chooses a game's preset."""

from msgspec.structs import replace

from tdplay import games
from tdplay.config import ANY_GAME, Config, preset
from tdplay.features import Unary


def game_preset(game: games.Game, name: str = "default") -> Config:
    """The default for a user's game suits its cells, and the cost of its rules."""
    config = preset(game.name if game.is_built_in else ANY_GAME, name)
    if game.is_built_in or name != "default":
        return config
    board = game._view("board")
    holds_counts = max(board.states[: len(board.states) - board.measures], default=0) > 8
    if len(board.symmetries) > 1 and len(board.states) >= 25 and max(board.states) <= 4:
        config = preset(ANY_GAME, "ntuples")
    return config.with_parts(
        features=Unary(per_side=True) if holds_counts else config.features,
        learner=replace(config.learner, tactics=not game._holds_gil),
    )
