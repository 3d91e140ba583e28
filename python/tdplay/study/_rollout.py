"""Plays a position out many times, to find its value more surely than a search can."""

import math
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import count
from typing import Annotated, Literal, overload

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from tdplay._backends.game import GameBackend
from tdplay._util.progress import progress_bar
from tdplay._util.settings import NonNegativeInt, Probability, Threads, checked
from tdplay._util.system import usable_cores
from tdplay.agents import GameAgent
from tdplay.games import Position
from tdplay.games._game import for_money
from tdplay.players import require_game
from tdplay.search import named_outcomes

_EPSILON_WITHOUT_DICE = 0.05
_Games = Annotated[int, Meta(ge=1, le=10**7)]


@dataclass(frozen=True)
class Rollout:
    """The mean result for the side to move, and its standard `error`, over so many `games`."""

    value: float
    error: float
    outcomes: dict[str, float] | None  # None in a game for points
    games: int

    def __str__(self) -> str:
        return f"{self.value:+z.3f} ± {self.error:.3f} in {self.games:,} games"


@overload
def rollout(
    agent: GameAgent,
    position: Position,
    games: int = ...,
    *,
    moves: None = None,
    seed: int = ...,
    epsilon: float | None = ...,
    threads: int | None = ...,
    progress: bool = ...,
) -> Rollout: ...
@overload
def rollout(
    agent: GameAgent,
    position: Position,
    games: int = ...,
    *,
    moves: Iterable[str] | Literal[True],
    seed: int = ...,
    epsilon: float | None = ...,
    threads: int | None = ...,
    progress: bool = ...,
) -> dict[str, Rollout]: ...
def rollout(
    agent: GameAgent,
    position: Position,
    games: int = 1296,
    *,
    moves: Iterable[str] | Literal[True] | None = None,
    seed: int = 0,
    epsilon: float | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Rollout | dict[str, Rollout]:
    """The agent plays every side greedily, on every core. Ctrl-C returns the result so far.

    With `moves`, or True for all, each is played out with the same dice, and the best comes first.
    The share `epsilon` of moves is random: by default none with dice, and 0.05 without.
    """
    if not (isinstance(agent, GameAgent) and type(agent.backend) is GameBackend):
        raise TypeError(f"a rollout needs a game's agent with a built-in model, not {agent!r}")
    seat = for_money(position).mover()
    require_game(position.game, agent)
    if position.outcome is not None:
        raise ValueError("there is nothing to roll out: the game is over")
    if epsilon is None:
        epsilon = 0 if agent.game.native.has_chance() else _EPSILON_WITHOUT_DICE
    names = (
        position.legal_moves() if moves is True else [moves] if isinstance(moves, str) else moves
    )
    starts = {"": position} if names is None else {move: position.play(move) for move in names}
    if not starts:
        raise ValueError("there are no moves to roll out: name some, or roll the dice first")
    team = 1 if agent.game.holds_gil else checked("threads", threads, Threads | None)
    job = _Job(agent.backend, list(starts.values()), seat, checked("games", games, _Games))
    settings = checked("epsilon", epsilon, Probability), checked("seed", seed, NonNegativeInt)
    with agent.backend.lock:
        rows = job.run(*settings, team or usable_cores(), progress)
    found = {
        name: _summary(agent.backend, rows[:, at], start.scores[seat] - position.scores[seat])
        for at, (name, start) in enumerate(starts.items())
    }
    return found[""] if moves is None else dict(sorted(found.items(), key=lambda e: -e[1].value))


class _Job:
    """A game's dice depend on its number alone, so the threads do not change the result."""

    def __init__(self, backend: GameBackend, starts: list[Position], seat: int, games: int) -> None:
        self._backend, self._starts, self._seat, self._games = backend, starts, seat, games
        self._numbers, self._stopping = count(), threading.Event()
        self._rows: dict[int, NDArray[np.float32]] = {}

    def run(self, epsilon: float, seed: int, threads: int, progress: bool) -> NDArray[np.float32]:
        """By game and start: the score, and then the luck as the model's estimate."""
        with (
            ThreadPoolExecutor(threads) as pool,
            progress_bar("Rolling out", self._games, progress) as show,
        ):
            try:
                workers = [pool.submit(self._work, epsilon, seed) for _ in range(threads)]
                is_running = True
                while is_running:
                    is_running = bool(wait(workers, timeout=0.05).not_done)
                    show(len(self._rows), f"{len(self._rows):,} games")
            except KeyboardInterrupt:
                if not self._rows:
                    raise
                workers = []
            finally:
                self._stopping.set()
        for worker in workers:
            worker.result()
        return np.array([self._rows[number] for number in sorted(self._rows)])

    def _work(self, epsilon: float, seed: int) -> None:
        player = self._backend.game.native.player(self._backend.native_spec())
        try:
            while (number := next(self._numbers)) < self._games:
                rows = []
                for start in self._starts:
                    if self._stopping.is_set():
                        return
                    score, luck = player.play_out(start.native, self._seat, epsilon, seed, number)
                    rows.append([score, *luck])
                self._rows[number] = np.array(rows, np.float32)
        except Exception:
            self._stopping.set()
            raise


def _summary(backend: GameBackend, rows: NDArray[np.float32], gained: float) -> Rollout:
    """`gained` is what the move to the start paid, with the final score if it ended the game."""
    scores, luck = backend.scale * rows[:, 0].astype(float) + gained, rows[:, 1:].astype(float)
    results, outcomes = scores - backend.scale * luck[:, 0], None
    if not backend.game.is_scoring:
        most = round(backend.game.native.max_score())
        points = np.arange(-most, most + 1)
        chances = np.maximum(0, 1 - abs(scores[:, None] - points))
        if backend.config.model.output == "outcomes":
            chances -= luck[:, : len(points)]
            results = chances @ points
        means = chances.mean(axis=0).clip(0)
        outcomes = named_outcomes((means / means.sum()).tolist())
    error = results.std(ddof=1) / math.sqrt(len(rows)) if len(rows) > 1 else math.inf
    return Rollout(float(results.mean()), float(error), outcomes, len(rows))
