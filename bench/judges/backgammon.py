"""Cubeless backgammon, with gammons, against Tesauro's pubeval and GNU Backgammon at 0 plies."""

import math
import os
import random
import statistics
import subprocess
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Literal, get_args

import tdplay
from bench.judges import workers
from tdplay.players import Player

Opponent = Literal["pubeval", "gnubg"]

_SERVER = Path(__file__).with_name("gnubg_server.py")
_OLD_PYTHON = Path(__file__).parents[1] / ".venv-gnubg/bin/python"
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
    if opponent not in get_args(Opponent):
        raise ValueError(f"there is no opponent {opponent!r}; choose from {get_args(Opponent)}")
    if not _OLD_PYTHON.exists():
        raise ModuleNotFoundError("gnubg-nn needs Python 3.11 to 3.13 on PATH: then use bench/run")
    results = workers.outcomes(partial(_play, player, opponent, seed), games, processes)
    error = statistics.stdev(results) / math.sqrt(games) if games > 1 else math.inf
    return Points(statistics.fmean(results), error)


def _play(player: Player, opponent: Opponent, seed: int, number: int) -> int:
    rng = random.Random(f"{seed}/{number}")
    position = tdplay.game("backgammon").start()
    players_turn = number % 2 == 0
    dice = rng.choice(_OPENING_ROLLS)
    while (outcome := position.outcome) is None:
        rolled = position.roll(*dice)
        move = player.move(rolled) if players_turn else _ask(opponent, position.notation, *dice)
        position = rolled.play(move)
        players_turn = not players_turn
        dice = rng.choice(_ROLLS)
    return int(outcome if players_turn else -outcome)


def _ask(*question: object) -> str:
    server = _server(os.getpid())
    assert server.stdin and server.stdout
    print(*question, file=server.stdin, flush=True)
    if not (answer := server.stdout.readline()):
        raise RuntimeError("gnubg-nn has stopped")
    return answer


@cache
def _server(owner: int) -> subprocess.Popen[str]:
    """Each process has its own, which ends when its input closes."""
    pipe = subprocess.PIPE
    return subprocess.Popen([_OLD_PYTHON, "-I", _SERVER], stdin=pipe, stdout=pipe, text=True)
