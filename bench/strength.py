"""The strength rows. A row takes the settings and yields its results."""

import math
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import tdplay
from bench import connectx, fitting, thresholds
from bench.judges import backgammon, checkers, clock, connect4, tictactoe
from bench.results import Result, Score, Target
from bench.training import train_default
from tdplay.players import Searching

THREADS = 2
_PONS_TARGETS = {"L1_R2": 1.0, "L2_R2": 1.4, "L1_R3": 3.7}


@dataclass(frozen=True)
class Settings:
    """How long to train, from which seeds, and how much of each protocol to run."""

    seconds: float | None
    seeds: tuple[int, ...]
    task_seeds: tuple[int, ...]
    full: bool
    data: Path | None
    games: int | None


class _Trial:
    """A game's default preset, trained once from each seed."""

    def __init__(self, title: str, game: str, usual_seconds: float, settings: Settings) -> None:
        self._seconds = settings.seconds or usual_seconds
        self._settings = settings
        self._name = f"{title}, {self._seconds:g} s"
        runs = [
            train_default(game, seed=seed, threads=THREADS, seconds=self._seconds)
            for seed in settings.seeds
        ]
        self.agents = [agent for agent, _ in runs]
        self._costs = [cost for _, cost in runs]

    def games(self, by_protocol: int) -> int:
        return self._settings.games or by_protocol

    def target(self, by_seconds: Mapping[float, float], ceiling: bool = False) -> Target | None:
        """A target holds only at the training time that it names, and under the whole protocol."""
        if self._seconds not in by_seconds or self._settings.games:
            return None
        return Target(by_seconds[self._seconds], ceiling)

    def label(self, measure: str) -> str:
        return f"{self._name}: {measure}"

    def costs(self) -> Iterator[Score]:
        memory = [cost.peak_memory_mb for cost in self._costs]
        yield self._at_most(1000, "peak memory", "MB", memory)
        spent = [100 * cost.seconds / self._seconds for cost in self._costs]
        yield self._at_most(110, "training time", "% of budget", spent)
        for seconds in (0.01, 0.1):
            moves = self.games(round(2 / seconds))
            times = [100 * clock.longest_move(a, seconds, moves, a.seed) for a in self.agents]
            yield self._at_most(110, f"slowest move at {1000 * seconds:g} ms", "% of budget", times)

    def _at_most(self, bound: float, measure: str, unit: str, samples: list[float]) -> Score:
        target = Target(bound, ceiling=True)
        return Score(self.label(measure), unit, samples, target, every_seed=True)


def tictactoe_default(settings: Settings) -> Iterator[Result]:
    """Count the positions in which one second of training finds an optimal move."""
    total = len(tictactoe.optimal_moves())
    right: list[float] = []
    for seed in settings.seeds:
        agent, _ = train_default("tictactoe", seed=seed, threads=THREADS, seconds=1)
        right.append(total - len(tictactoe.mistakes(agent)))
    label = "Tic-tac-toe, 1 s: optimal move"
    yield Score(label, "positions", right, Target(total), every_seed=True)


def connect4_default(settings: Settings) -> Iterator[Result]:
    """Judge the agent against the solver, and on positions that the solver has labelled."""
    trial = _Trial("Connect-4", "connect4", 60, settings)

    def wins(first: bool, noise: float) -> list[float]:
        games = trial.games(200)
        return [
            100 * connect4.win_rate(agent, first=first, noise=noise, games=games, seed=agent.seed)
            for agent in trial.agents
        ]

    target = trial.target({60: 80, 240: 97})
    yield Score(trial.label("first, perfect opponent"), "% won", wins(True, 0.0), target)
    if settings.full:
        second = {noise: wins(False, noise) for noise in connect4.NOISE_LEVELS}
        for noise, samples in second.items():
            yield Score(trial.label(f"second, noise {noise}"), "% won", samples)
        means = [statistics.fmean(by_noise) for by_noise in zip(*second.values(), strict=True)]
        yield Score(trial.label("second, mean"), "% won", means, trial.target({240: 75}))
        if settings.data is not None:
            yield from _connect4_positions(trial, settings.data, settings.games)
    yield from trial.costs()


def _connect4_positions(trial: _Trial, data: Path, positions: int | None) -> Iterator[Score]:
    file = data / connect4.CRITICAL_FILE
    right = [100 * connect4.accuracy(agent, file, positions) for agent in trial.agents]
    yield Score(trial.label("critical positions"), "% right", right, trial.target({240: 93}))
    for name, file in connect4.PONS_FILES.items():
        errors = [
            100 * (1 - connect4.accuracy(Searching(agent, seconds=0.05), data / file, positions))
            for agent in trial.agents
        ]
        target = trial.target({240: _PONS_TARGETS[name]}, ceiling=True)
        yield Score(trial.label(f"Pons {name} at 50 ms"), "% errors", errors, target)


def backgammon_default(settings: Settings) -> Iterator[Result]:
    """Judge the greedy agent against other programs, and against itself searching a ply deeper."""
    trial = _Trial("Backgammon", "backgammon", 30, settings)

    def against(opponent: backgammon.Opponent, title: str, target: Target | None) -> Score:
        results = [
            backgammon.points(agent, opponent, trial.games(10_000), agent.seed)
            for agent in trial.agents
        ]
        return _points(trial.label(f"against {title}"), results, target)

    yield against("pubeval", "pubeval", trial.target({30: 0.48 if settings.full else 0.42}))
    if settings.full:
        yield against("gnubg", "GNU Backgammon", trial.target({600: -0.05, 2700: 0.0}))

    matches = [
        tdplay.match(Searching(agent, depth=2), agent, trial.games(2000), agent.seed)
        for agent in trial.agents
    ]
    gains = [backgammon.Points(match.points, match.points_error) for match in matches]
    measurable = round(2 * _error_of_mean(gains), 3)
    label = trial.label("depth 2 against greedy, by two SE")
    yield _points(label, gains, trial.target({30: measurable}))
    yield from trial.costs()


def _points(label: str, results: Sequence[backgammon.Points], target: Target | None) -> Score:
    means = [result.mean for result in results]
    return Score(label, "points a game", means, target, error=_error_of_mean(results), decimals=3)


def _error_of_mean(results: Sequence[backgammon.Points]) -> float:
    return math.hypot(*(result.error for result in results)) / len(results)


def checkers_default(settings: Settings) -> Iterator[Result]:
    """Judge the agent against py-draughts' engine: greedy, and with 10 ms a move."""
    trial = _Trial("Checkers", "checkers", 120, settings)
    games = trial.games(100 if settings.full else 50)

    greedy = [100 * checkers.score(agent, games, agent.seed).score for agent in trial.agents]
    target = trial.target({120: 55}) if settings.full else None
    yield Score(trial.label("greedy against py-draughts"), "% score", greedy, target)

    timed = [checkers.score(Searching(a, seconds=0.01), games, a.seed) for a in trial.agents]
    scores = [100 * tally.score for tally in timed]
    target = trial.target({120: 93 if settings.full else 88})
    yield Score(trial.label("10 ms against py-draughts"), "% score", scores, target)
    losses = [float(tally.losses) for tally in timed]
    target = trial.target({120: 0}, ceiling=True) if settings.full else None
    yield Score(trial.label("10 ms, lost"), f"of {games} games", losses, target)
    yield from trial.costs()


ROWS: dict[str, Callable[[Settings], Iterator[Result]]] = {
    "tictactoe": tictactoe_default,
    "connect4": connect4_default,
    "backgammon": backgammon_default,
    "checkers": checkers_default,
    "connectx": lambda settings: connectx.scores(settings.seeds, settings.seconds, settings.games),
    "tasks": lambda settings: thresholds.scores(settings.task_seeds),
    "extra-trees": lambda settings: fitting.on_one_core(fitting.extra_trees, settings.seeds),
    "nfq": lambda settings: fitting.on_one_core(fitting.neural_fitted_q, settings.seeds),
    "distillation": lambda settings: fitting.on_one_core(fitting.distillation, settings.seeds),
    "boosting": lambda settings: fitting.on_one_core(fitting.boosting, settings.seeds),
    "move-prediction": lambda settings: fitting.on_one_core(
        fitting.move_prediction, settings.seeds, settings.data
    ),
    "fitting-growth": lambda settings: fitting.on_one_core(fitting.growth, settings.seeds[0]),
}
