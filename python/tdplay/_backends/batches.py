"""Plays many games side by side, so that a model is asked about a whole batch at a time."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay._backends.successors import Indices
from tdplay.games import Game, Position
from tdplay.games._game import native_position

BATCH_GAMES = 2000  # even, so that no pair of games is split


def turns(games: _core.GameBatch) -> Iterator[tuple[Indices, NDArray[np.int8]]]:
    """The unfinished games and their movers, until there are none. The caller makes the moves."""
    while True:
        deciders = games.deciders()
        if not len(which := np.flatnonzero(deciders >= 0)):
            return
        yield which, deciders[which]


def of_position(game: Game, position: Position) -> _core.GameBatch:
    """A batch of one position that has a move to make."""
    native = native_position(position)
    if position.game is not game:
        raise ValueError(f"an agent that plays {game.name} cannot play {position.game.name}")
    if position.outcome is not None:
        raise ValueError("the game is over, so there is no move to make")
    games = _core.GameBatch.of_positions(game.native, [native])
    if games.deciders()[0] < 0:
        raise ValueError("the dice are due: call position.roll first")
    return games
