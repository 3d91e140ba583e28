"""Exported programs that must fit a contest's limits."""

import random
import runpy
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tdplay
from bench.judges import connect4, matches, workers
from bench.results import Result, Score, Target
from bench.training import THREADS, train_default
from bench.trials import Settings
from bench.user_games import EXAMPLES
from tdplay.export import to_program


def _exported(agent: tdplay.Agent, max_bytes: int, seconds: float) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        to_program(agent, file := Path(folder, "bot.py"), seconds=seconds, max_bytes=max_bytes)
        program: dict[str, Any] = runpy.run_path(str(file))["choose"].__globals__
    return program


def _move(program: dict[str, Any], moves: list[str]) -> str:
    return str(program["choose"](program["state_after"](moves))[0])


def connectx(settings: Settings) -> Iterator[Result]:
    """The shipped agent in a megabyte."""
    if settings.data is None:
        return
    program = _exported(tdplay.pretrained("connect4"), 1_000_000, 0.2)

    class Player:
        def move(self, position: tdplay.Position) -> str:
            return _move(program, list(position.notation))

    right = connect4.accuracy(Player(), settings.data / connect4.CRITICAL_FILE, 500)
    label = "ConnectX in 1 MB, 0.2 s a move: critical positions"
    yield Score(label, "% right", [100 * right], Target(97))


def ultimate(settings: Settings) -> Iterator[Result]:
    """Ultimate Tic-Tac-Toe as a user's game. The built-in game is the referee and the opponent."""
    source, games, scores = f"{EXAMPLES}/ultimate.py:game", settings.games or 60, []
    game, [seconds, *_] = tdplay.game("ultimate-tictactoe"), settings.seconds or [120]
    for seed in settings.seeds():
        agent, _ = train_default(source, seed=seed, threads=THREADS, seconds=seconds)
        program = _exported(agent, 100_000, 0.1)
        starts = matches.openings(game, (games + 1) // 2, random.Random(seed))

        def points(number: int, program: Any = program, starts: Any = starts) -> float:
            position, opponent = starts[number // 2], tdplay.players.MCTS(10_000, seed=number)
            while position.outcome is None:
                is_ours, moves = position.mover == number % 2, position.notation.split()
                position = position.play(
                    _move(program, moves) if is_ours else opponent.move(position)
                )
            return float(1 + position.scores[number % 2]) / 2

        scores.append(100 * sum(workers.outcomes(points, games, None)) / games)
    label = f"Ultimate Tic-Tac-Toe in 100 kB, {seconds:g} s, 0.1 s a move, against MCTS(10,000)"
    yield Score(label, "% score", scores, Target(80))
