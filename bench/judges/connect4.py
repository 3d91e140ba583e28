"""Connect-4 against the solver, and on positions that it has labelled."""

from __future__ import annotations

import random
from functools import cache
from pathlib import Path
from typing import Any

import tdplay
from bench.judges import workers
from tdplay.players import Player

NOISE_LEVELS = (0.1, 0.2, 0.3)
CRITICAL_FILE = Path("connect4", "critical.txt")
PONS_FILES = {name: Path("connect4", f"pons_{name}.txt") for name in ("L1_R2", "L2_R2", "L1_R3")}


@cache  # Loads the opening book once, and only when needed.
def _shared_solver() -> Any:
    from bench.judges.connect4_solver import Solver  # needs bitbully

    return Solver()


def win_rate(
    agent: tdplay.Agent, *, first: bool = True, noise: float = 0.0, games: int = 200, seed: int = 0
) -> float:
    """Return the share of games that the greedy agent wins against the solver; a draw is no win."""

    def play(number: int) -> bool:
        # A generator for each game: agents meet the same replies until their own moves differ,
        # which steadies comparisons and makes the most of the solver's cache.
        return _wins(agent, first, noise, random.Random(f"{seed}/{noise}/{number}"))

    return sum(workers.outcomes(play, games, None)) / games


def accuracy(
    player: Player, file: Path | str, positions: int | None = None, *, processes: int | None = None
) -> float:
    """Return the share of a file's first `positions` in which the move keeps the best result.

    A line holds the columns played ("-" for none), then a letter for each column: W, D or L for
    the result of playing there, or "." if it is full.
    """
    game = tdplay.game("connect4")
    cases = [line.split() for line in Path(file).read_text().splitlines() if line.strip()]
    cases = cases[:positions]

    def is_right(number: int) -> bool:
        moves, labels = cases[number]
        column = int(player.move(game.position(moves.strip("-")))) - 1
        return labels[column] == max(labels, key=".LDW".index)

    return sum(workers.outcomes(is_right, len(cases), processes)) / len(cases)


def _wins(agent: tdplay.Agent, first: bool, noise: float, rng: random.Random) -> bool:
    from bitbully import Board

    # The solver's board is the referee, so a fault in our rules cannot award us a game.
    board = Board()
    position = tdplay.game("connect4").start()
    agents_turn = first
    while True:
        if agents_turn:
            column = int(agent.move(position)) - 1
        else:
            column = _shared_solver().move(board, rng, noise)
        if not board.play(column):
            raise ValueError(f"column {column + 1} is not legal after {position.notation!r}")
        if board.is_game_over():
            return agents_turn and board.has_win()
        position = position.play(str(column + 1))
        agents_turn = not agents_turn
