"""Cubeless backgammon, with gammons, against Tesauro's pubeval and GNU Backgammon at 0 plies.

Two games share their dice, with the seats swapped. The luck of each roll is taken off the result:
it is the agent's value after that roll, less the mean over all rolls. Its expectation is 0 however
good the agent is, so it removes noise and adds no bias.
"""

import math
import random
import statistics
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, get_args

import tdplay
from bench.judges import servers, workers

Opponent = Literal["pubeval", "gnubg"]

_OLD_PYTHON = Path(__file__).parents[1] / ".venv-gnubg/bin/python"
_SERVER = (_OLD_PYTHON, "-I", Path(__file__).with_name("gnubg_server.py"))
_ROLLS = [(max(one, other), min(one, other)) for one in range(1, 7) for other in range(1, 7)]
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
    agent: tdplay.GameAgent,
    opponent: Opponent = "pubeval",
    games: int = 2000,
    seed: int = 0,
    *,
    processes: int | None = None,
) -> Points:
    """The seed and a pair's number fix its dice."""
    if opponent not in get_args(Opponent):
        raise ValueError(f"there is no opponent {opponent!r}; choose from {get_args(Opponent)}")
    if not _OLD_PYTHON.exists():
        raise ModuleNotFoundError("gnubg-nn needs Python 3.11 to 3.13 on PATH: then use bench/run")
    pairs = (games + 1) // 2
    results = workers.outcomes(partial(_play_pair, agent, opponent, seed), pairs, processes)
    error = statistics.stdev(results) / math.sqrt(pairs) if pairs > 1 else math.inf
    return Points(statistics.fmean(results), error)


def _play_pair(agent: tdplay.GameAgent, opponent: Opponent, seed: int, pair: int) -> float:
    dice = partial(random.Random, f"{seed}/{pair}")
    return statistics.fmean(_play(agent, opponent, dice(), first) for first in (True, False))


def _play(
    agent: tdplay.GameAgent, opponent: Opponent, rng: random.Random, agents_turn: bool
) -> float:
    position, rolls, luck = agent.game.start(), _OPENING_ROLLS, 0.0
    while (outcome := position.outcome) is None:
        dice = rng.choice(rolls)
        values = {roll: agent.value(position.roll(*roll)) for roll in set(rolls)}
        gain = values[dice] - statistics.fmean(map(values.__getitem__, rolls))
        luck += gain if agents_turn else -gain
        rolled = position.roll(*dice)
        if agents_turn:
            position = rolled.play(agent.move(rolled))
        else:
            position = rolled.play(servers.ask(_SERVER, opponent, position.notation, *dice))
        agents_turn, rolls = not agents_turn, _ROLLS
    return (outcome if agents_turn else -outcome) - luck
