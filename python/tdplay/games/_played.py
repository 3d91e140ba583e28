"""Games that the core plays from start to end, as columns."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdplay import _core

_KEEPING = ("nothing", "ends", "scripts")


class Played(NamedTuple):
    branches: NDArray[np.uint16]  # these two need "scripts"
    ends: NDArray[np.uint64]
    by_seat: NDArray[np.float32]  # these two need "scripts" or "ends"
    moves: NDArray[np.int64]
    last_cells: NDArray[np.uint8]  # this needs "ends"
    verdicts: NDArray[np.int8]  # 1, 0 or -1, for the first player
    signatures: NDArray[np.uint64]
    scores: NDArray[np.float32]  # the first player's


class Schedule(NamedTuple):
    start: _core.Position
    games: int
    seed: int = 0
    opening_moves: int = 0
    threads: int = 1


def play(
    game: _core.Game,
    players: Sequence[_core.PlayerSpec],
    schedule: Schedule,
    keeping: Literal["nothing", "ends", "scripts"] = "nothing",
    epsilon: float = 0.0,
) -> Played:
    """A lone player takes every seat, and would only repeat its game if it had an opening twice."""
    seats = game.views()[0].sides
    seated = list(players) * (seats // len(players))
    return Played(*game.match(seated, *schedule, epsilon, _KEEPING.index(keeping), len(players)))


def random_games(game: _core.Game, games: int, enough_moves: int | None = None) -> Played:
    """Fewer games, if they have `enough_moves`. The seed is fixed, as saved agents rely on them."""
    count = 1 if enough_moves else games
    while True:
        played = play(game, [_core.PlayerSpec.random()], Schedule(game.start(), count), "scripts")
        if count == games or played.moves.sum() >= (enough_moves or 0):
            return played
        count = min(games, 4 * count)


def replayed(game: _core.Game, played: Played) -> _core.GameBatch:
    return _core.GameBatch.of_scripts(game, [game.start()], played.branches, played.ends)
