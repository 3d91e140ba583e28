"""Checkers against GuiCheckers 1.05, with its database of four pieces and no opening book.

Its source is in PyPI's `samuel`, under the GPL. The first use downloads and compiles it.
"""

import random
import subprocess
import sys
import tarfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import tdplay
from bench.judges import servers, workers
from tdplay.players import Player

ENGINE_DEPTH = 12
OPENING_PLIES = 3

_VERSION = "0.1.9"
_FOLDER = Path(__file__).parents[1] / f".cache/samuel-{_VERSION}"
_PROGRAM = _FOLDER / "guicheckers"

type Opponent = Callable[..., str]
"""Is given each move of the game so far, and returns the next."""


class Tally(NamedTuple):
    """From the view of the player being judged."""

    wins: int
    draws: int
    losses: int

    @property
    def score(self) -> float:
        """The share of games won, with a draw as half."""
        return (self.wins + self.draws / 2) / sum(self)


def score(
    player: Player,
    games: int = 100,
    seed: int = 0,
    *,
    opponent: Opponent | None = None,
    processes: int | None = None,
) -> Tally:
    """Play each random opening from both sides. None repeats until all have been played."""
    opponent = opponent or _guicheckers()
    openings = _openings(tdplay.game("checkers").start(), OPENING_PLIES)
    random.Random(seed).shuffle(openings)
    results = workers.outcomes(partial(_play, player, opponent, openings), games, processes)
    return Tally(results.count(1), results.count(0), results.count(-1))


def _guicheckers() -> Opponent:
    if not _PROGRAM.exists():
        _build()
    return partial(servers.ask, (_PROGRAM, str(ENGINE_DEPTH)), folder=_FOLDER)


def _build() -> None:
    download = ["download", "--quiet", "--no-deps", f"--dest={_FOLDER.parent}"]
    subprocess.check_call([sys.executable, "-m", "pip", *download, f"samuel=={_VERSION}"])
    with tarfile.open(f"{_FOLDER}.tar.gz") as archive:
        archive.extractall(_FOLDER.parent, filter="data")
    # The engine's variables are defined in the middle of its bindings for Python.
    bindings = (_FOLDER / "engine/enginemodule.cpp").read_text()
    variables = bindings[bindings.index("int gameover") : bindings.index("int flipped")]
    (shared := _FOLDER / "variables.cpp").write_text(
        f"#include <cstdio>\n#include <ctime>\n{variables}"
    )
    flags = ["-O2", "-w", "-fpermissive", "-fsigned-char", "-fno-strict-aliasing"]
    driver = Path(__file__).with_name("guicheckers.cpp")
    subprocess.check_call(["c++", *flags, "-I", _FOLDER / "engine", driver, shared, "-o", _PROGRAM])


def _openings(position: tdplay.Position, plies: int) -> list[list[str]]:
    if plies == 0:
        return [[]]
    return [
        [move, *rest]
        for move in sorted(position.legal_moves())
        for rest in _openings(position.play(move), plies - 1)
    ]


def _play(player: Player, opponent: Opponent, openings: list[list[str]], number: int) -> int:
    """Each program refuses a move that its own rules forbid."""
    opening, seat = openings[number // 2 % len(openings)], number % 2
    position, moves = tdplay.game("checkers").start(), list[str]()
    while (outcome := position.outcome) is None:
        if len(moves) < len(opening):
            move = opening[len(moves)]
        elif position.mover == seat:
            move = player.move(position)
        else:
            move = opponent(*moves)
        position = position.play(move)
        moves.append(move)
    return int(outcome if position.mover == seat else -outcome)
