"""How closely a timed search keeps to its time."""

import random
import time
from collections.abc import Iterator
from itertools import islice

import tdplay


def longest_move(agent: tdplay.Agent, seconds: float, moves: int, seed: int = 0) -> float:
    """Return the time of the slowest of some timed moves, as a share of the time allowed."""
    longest = 0.0
    for position in islice(_choices(agent.game, random.Random(seed)), moves):
        start = time.perf_counter()
        agent.move(position, seconds=seconds)
        longest = max(longest, time.perf_counter() - start)
    return longest / seconds


def _choices(game: tdplay.Game, rng: random.Random) -> Iterator[tdplay.Position]:
    """The positions of random games that have more than one move."""
    while True:
        position = game.start()
        while position.outcome is None:
            if chances := position.chances():
                position = rng.choice(chances)[0]
            moves = position.legal_moves()
            if len(moves) > 1:
                yield position
            position = position.play(rng.choice(moves))
