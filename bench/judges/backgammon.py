"""Cubeless backgammon, with gammons, against Tesauro's pubeval and GNU Backgammon at 0 plies."""

import math
import random
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import gnubg_nn

import tdplay
from bench.judges import workers
from tdplay.players import Player

Opponent = Literal["pubeval", "gnubg"]
Board = list[list[int]]
Steps = Iterable[tuple[int, int]]
"""Each die's start and end, where 25 is the bar and 0 is off."""
Engine = Callable[[Board, int, int], Steps]

_ROLLS = [(one, other) for one in range(1, 7) for other in range(1, 7)]
_OPENING_ROLLS = [(one, other) for one, other in _ROLLS if one != other]


@dataclass(frozen=True)
class Points:
    """The mean points a game, and its standard error."""

    mean: float
    error: float

    def __float__(self) -> float:
        return self.mean

    def __str__(self) -> str:
        return f"{self.mean:+.3f} ± {self.error:.3f}"


def points(
    player: Player,
    opponent: Opponent = "pubeval",
    games: int = 10_000,
    seed: int = 0,
    *,
    processes: int | None = None,
) -> Points:
    """Play from alternating seats. The seed and a game's number fix its dice."""
    if opponent not in _ENGINES:
        raise ValueError(f"there is no opponent {opponent!r}; choose from {', '.join(_ENGINES)}")
    results = workers.outcomes(partial(_play, player, _ENGINES[opponent], seed), games, processes)
    error = statistics.stdev(results) / math.sqrt(games) if games > 1 else math.inf
    return Points(statistics.fmean(results), error)


def _play(player: Player, engine: Engine, seed: int, number: int) -> int:
    rng = random.Random(f"{seed}/{number}")
    position = tdplay.game("backgammon").start()
    players_turn = number % 2 == 0
    dice = rng.choice(_OPENING_ROLLS)
    while (outcome := position.outcome) is None:
        rolled = position.roll(*dice)
        if players_turn:
            move = player.move(rolled)
        else:
            steps = engine(gnubg_nn.board_from_position_id(position.notation), *dice)
            move = " ".join([f"{start}/{end}" for start, end in steps]) or "pass"
        position = rolled.play(move)
        players_turn = not players_turn
        dice = rng.choice(_ROLLS)
    return int(outcome if players_turn else -outcome)


def _pubeval(board: Board, one: int, other: int) -> Steps:
    stops = [point + 1 for point in gnubg_nn.pub_best_move(board, one, other)]  # it counts from 0
    return zip(stops[::2], stops[1::2], strict=True)


_ENGINES: dict[str, Engine] = {"pubeval": _pubeval, "gnubg": partial(gnubg_nn.best_move, n=0)}
