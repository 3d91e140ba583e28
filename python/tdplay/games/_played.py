"""Games that the core plays from start to end, as columns."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay._util.guards import keeping_partial

Keeping = Literal["nothing", "ends", "scripts"]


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


def play[T](
    game: _core.Game,
    players: Sequence[_core.PlayerSpec],
    schedule: Schedule,
    convert: Callable[[Played], T],
    keeping: Keeping = "nothing",
    epsilon: float = 0.0,
) -> T:
    """The converted games. After Ctrl-C, `Interrupted` carries those that were finished."""
    return keeping_partial(
        lambda: _columns(game, players, schedule, keeping, epsilon),
        lambda columns: convert(Played(*columns)),
    )


def _columns(
    game: _core.Game,
    players: Sequence[_core.PlayerSpec],
    schedule: Schedule,
    keeping: Keeping,
    epsilon: float = 0.0,
) -> Any:
    """A lone player takes every seat, and would only repeat its game if it had an opening twice."""
    seated = list(players) * (game.views()[0].sides // len(players))
    return game.match(seated, *schedule, epsilon, get_args(Keeping).index(keeping), len(players))


def random_games(game: _core.Game, games: int, enough_moves: int | None = None) -> Played:
    """Fewer games, if they have `enough_moves`. The seed is fixed, as saved agents rely on them."""
    count = 1 if enough_moves else games
    while True:
        schedule = Schedule(game.start(), count)
        played = Played(*_columns(game, [_core.PlayerSpec.random()], schedule, "scripts"))
        if count == games or played.moves.sum() >= (enough_moves or 0):
            return played
        count = min(games, 4 * count)


def replayed(game: _core.Game, played: Played) -> _core.GameBatch:
    return _core.GameBatch.of_scripts(game, [game.start()], played.branches, played.ends)
