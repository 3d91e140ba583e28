"""Share a judge's games between processes."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from tdplay._util.system import usable_cores

type PlayGame[Outcome] = Callable[[int], Outcome]
"""Plays the game with this number, and returns its outcome for the player being judged."""

_play_game: PlayGame[Any]


def outcomes[Outcome](
    play_game: PlayGame[Outcome], games: int, processes: int | None
) -> list[Outcome]:
    """Play games 0 to `games` - 1, on every core by default.

    There are never more processes than cores, and the two sides of a game take turns in one
    process, so a timed player has a core to itself while it thinks.
    """
    if games < 1 or (processes is not None and processes < 1):
        raise ValueError("games and processes must be at least 1")
    processes = min(processes or games, usable_cores(), games)
    if processes == 1:
        return [play_game(number) for number in range(games)]
    # Forked workers share the agent's weights, and the player need not pickle.
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(processes, context, _adopt, (play_game,)) as pool:
        return list(pool.map(_play, range(games), chunksize=1 + games // 200))


def _adopt(play_game: PlayGame[Any]) -> None:
    global _play_game
    _play_game = play_game


def _play(number: int) -> Any:
    return _play_game(number)
