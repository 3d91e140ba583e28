"""For each game with a curve: its budgets, its measures, and their targets."""

import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import tdplay
from bench.judges import backgammon, checkers, clock, connect4, matches
from bench.judges.matches import fairy, mcts, rhino
from bench.store import Figure
from bench.user_games import EXAMPLES
from tdplay.players import Searching

SEEDS = 3
ONE_SEED_FROM = 601
"""From this many seconds, one seed will do."""


class Trial(NamedTuple):
    """What a judge is given."""

    agent: tdplay.Agent
    games: int
    file: Path | None
    shorter: tdplay.Agent | None = None


@dataclass(frozen=True)
class Measure:
    """One way to judge an agent. A target holds only at the training time that it names."""

    title: str
    unit: str
    judge: Callable[[Trial], Figure]
    games: int
    targets: Mapping[float, float] = field(default_factory=dict)
    ceiling: bool = False
    limit: float | None = None
    """A ceiling for every seed at every training time."""
    record: tuple[float, str] | None = None
    """The best published figure, and whose it is."""
    file: Path | None = None
    """What it needs from the data folder."""
    decimals: int = 1
    shorter_by: int | None = None
    """It needs a second agent, whose training is this many times shorter."""


@dataclass(frozen=True)
class Protocol:
    """A game's measures, by name. One called `a-b` is also chosen by the name `a`."""

    title: str
    measures: Mapping[str, Measure]
    budgets: tuple[float, ...]
    """The training times of the full form."""
    curves: tuple[tuple[str, ...], ...]
    """The cheap measures that are judged at every budget: the first group that has its data."""
    quick_games: int
    """The most games or positions for a measure in the quick form."""
    game: str | None = None
    """The game's name, where it is not that of the row."""
    memory_mb: int = 1000
    """The most that training may take."""


def seeds_needed(seconds: float) -> int:
    return 1 if seconds >= ONE_SEED_FROM else SEEDS


@lru_cache(len(connect4.NOISE_LEVELS))  # The mean takes the games that its parts have played.
def _wins(trial: Trial, first: bool, noise: float) -> Figure:
    agent, games, *_ = trial
    share = connect4.win_rate(agent, first=first, noise=noise, games=games, seed=agent.seed)
    return Figure(100 * share, games)


def _first(trial: Trial) -> Figure:
    return _wins(trial, True, 0.0)


def _second(noises: tuple[float, ...], trial: Trial) -> Figure:
    return Figure(statistics.fmean(_wins(trial, False, p).value for p in noises), trial.games)


def _critical(trial: Trial) -> Figure:
    assert trial.file is not None
    return Figure(100 * connect4.accuracy(trial.agent, trial.file, trial.games), trial.games)


def _pons_errors(trial: Trial) -> Figure:
    assert trial.file is not None
    right = connect4.accuracy(Searching(trial.agent, seconds=0.05), trial.file, trial.games)
    return Figure(100 * (1 - right), trial.games)


def _points(opponent: backgammon.Opponent, trial: Trial) -> Figure:
    points = backgammon.points(trial.agent, opponent, trial.games, trial.agent.seed)
    return Figure(points.mean, trial.games, points.error)


def _search_gain(trial: Trial) -> Figure:
    agent, games, *_ = trial
    match = tdplay.match(Searching(agent, depth=2), agent, games, agent.seed)
    return Figure(match.points, games, match.points_error)


def _checkers_score(seconds: float | None, trial: Trial) -> Figure:
    agent, games, *_ = trial
    tally = checkers.score(Searching(agent, seconds=seconds), games, agent.seed)
    return Figure(100 * tally.score, games)


def _score(opponent: matches.Opponent, seconds: float | None, trial: Trial) -> Figure:
    agent, games, *_ = trial
    share = matches.score(Searching(agent, seconds=seconds), opponent, games, agent.seed)
    return Figure(100 * share, games)


def _against_shorter(trial: Trial) -> Figure:
    assert trial.shorter is not None
    return _score(matches.fixed(trial.shorter), None, trial)


def _mean_score(depth: int, trial: Trial) -> Figure:
    agent, games, *_ = trial
    played = agent.evaluate(games, agent.seed, depth=depth)
    return Figure(played.mean, games, played.returns.std() / games**0.5)


def _slowest_move(seconds: float, trial: Trial) -> Figure:
    agent, moves, *_ = trial
    return Figure(100 * clock.longest_move(agent, seconds, moves, agent.seed), moves)


_CLOCKS = {
    f"clock-{ms}": Measure(
        f"slowest move at {ms} ms",
        "% of budget",
        partial(_slowest_move, ms / 1000),
        2000 // ms,
        limit=110,
    )
    for ms in (10, 100)
}

_CONNECT4 = {
    "critical": Measure(
        "greedy, critical positions",
        "% right",
        _critical,
        4000,
        {60: 94.5},
        file=connect4.CRITICAL_FILE,
    ),
    "first": Measure(
        "greedy, first, against perfect play",
        "% won",
        _first,
        200,
        {60: 99},
        record=(96.6, "Thill 2026"),
    ),
    **{
        f"second-{noise}": Measure(
            f"greedy, second, noise {noise}", "% won", partial(_second, (noise,)), 200
        )
        for noise in connect4.NOISE_LEVELS
    },
    "second": Measure(
        "greedy, second, mean over noise",
        "% won",
        partial(_second, connect4.NOISE_LEVELS),
        200,
        {60: 75},
        record=(74.9, "Thill 2026"),
    ),
    **{
        f"pons-{name}": Measure(
            f"Pons {name} at 50 ms",
            "% errors",
            _pons_errors,
            1000,
            {60: target},
            ceiling=True,
            record=(record, "AlphaZero.jl"),
            file=connect4.PONS_FILES[name],
        )
        for name, target, record in (("L1_R2", 0.5, 2.1), ("L2_R2", 0.5, 2.8), ("L1_R3", 2.5, 7.5))
    },
}

_in_points = partial(Measure, unit="points a game", decimals=3)
_BACKGAMMON = {
    "pubeval": _in_points(
        "against pubeval", judge=partial(_points, "pubeval"), games=3000, targets={30: 0.48}
    ),
    "gnubg": _in_points(
        "against GNU Backgammon 0-ply",
        judge=partial(_points, "gnubg"),
        games=3000,
        targets={600: 0.0, 3600: 0.03},
        record=(0.046, "PureTD 2026"),
    ),
    "search": _in_points("depth 2 against greedy", judge=_search_gain, games=2000),
}

_CHECKERS = {
    "greedy": Measure(
        "greedy, against GuiCheckers", "% score", partial(_checkers_score, None), 100
    ),
    "timed": Measure(
        "30 ms, against GuiCheckers", "% score", partial(_checkers_score, 0.03), 100, {600: 75}
    ),
}

_DEFAULT_MEMORY_MB = 500
_GAMES, _SLOW_GAMES = 100, 20
"""For each seed. An opponent is slow if it takes over 100 ms a move."""


def _against(
    name: str,
    opponent: matches.Opponent,
    target: float | None = None,
    *,
    ms: int | None = None,
    games: int = _GAMES,
) -> Measure:
    title = f"{f'{ms} ms' if ms else 'greedy'}, against {name}"
    judge = partial(_score, opponent, ms / 1000 if ms else None)
    return Measure(title, "% score", judge, games, {120: target} if target else {})


def _untuned(title: str, game: str | None = None, **measures: Measure) -> Protocol:
    longer = Measure(
        "greedy, against a fifth of the training",
        "% score",
        _against_shorter,
        _GAMES,
        {600: 65},
        shorter_by=5,
    )
    return Protocol(
        title,
        measures | {"longer": longer},
        (5, 30, 120, 600),
        (("greedy",),),
        4,
        game,
        _DEFAULT_MEMORY_MB,
    )


def _against_mcts(title: str, game: str | None = None, *, games: int) -> Protocol:
    return _untuned(
        title,
        game,
        greedy=_against("MCTS(10,000)", mcts(10_000), 90, games=games),
        easy=_against("MCTS(1000)", mcts(1000)),
    )


UNTUNED = {
    "othello": _untuned(
        "Othello",
        greedy=_against("GRhino at depth 4", rhino(4), 75),
        easy=_against("GRhino at depth 6, exact from 12", rhino(6, 12), ms=20),
        timed=_against(
            "GRhino at depth 8, exact from 14", rhino(8, 14), 80, ms=20, games=_SLOW_GAMES
        ),
    ),
    "breakthrough": _untuned(
        "Breakthrough",
        greedy=_against("Fairy-Stockfish at 10,000 nodes", fairy(10_000), 80),
        easy=_against("Fairy-Stockfish at 10,000 nodes", fairy(10_000), ms=20),
        timed=_against(
            "Fairy-Stockfish at 100,000 nodes", fairy(100_000), 95, ms=20, games=_SLOW_GAMES
        ),
    ),
    "gomoku": _against_mcts("Gomoku", games=_SLOW_GAMES),
    "hex": _against_mcts("Hex", games=_SLOW_GAMES),
    "ultimate-tictactoe": _against_mcts("Ultimate Tic-Tac-Toe", games=_GAMES),
    "connect-x": _against_mcts("Connect-X", "connect4(columns=9,rows=7,connect=5)", games=_GAMES),
    "open-spiel-othello": Protocol(
        "OpenSpiel's Othello",
        {"greedy": _against("MCTS(100)", mcts(100), 90, games=_SLOW_GAMES)},
        (5, 30, 120),
        (("greedy",),),
        2,
        "open_spiel:othello",
        _DEFAULT_MEMORY_MB,
    ),
}
"""The games that play with the general default."""

_in_scores = partial(Measure, unit="mean score", decimals=0)
_greedy_score = partial(_in_scores, "greedy", judge=partial(_mean_score, 1), games=1000)
_FOR_ONE = {
    "2048": Protocol(
        "2048",
        {
            "greedy": _greedy_score(
                targets={300: 120_000, 3600: 220_000}, record=(280_281, "TDL2048+")
            ),
            "search": _in_scores(
                "depth 3",
                judge=partial(_mean_score, 3),
                games=100,
                targets={3600: 320_000},
                record=(417_712, "TDL2048+"),
            ),
        },
        (10, 60, 300, 3600),
        (("greedy",),),
        100,
    ),
    "numba-2048": Protocol(
        "2048 for Numba",
        {"greedy": _greedy_score(targets={60: 50_000})},
        (10, 60),
        (("greedy",),),
        100,
        f"{EXAMPLES}/twenty48.py:game",
        _DEFAULT_MEMORY_MB,
    ),
}

PROTOCOLS = {
    "connect4": Protocol(
        "Connect-4", _CONNECT4 | _CLOCKS, (5, 15, 60, 240), (("critical",), ("first",)), 4000
    ),
    "backgammon": Protocol(
        "Backgammon", _BACKGAMMON | _CLOCKS, (5, 30, 120, 600, 3600), (("pubeval", "gnubg"),), 200
    ),
    "checkers": Protocol("Checkers", _CHECKERS | _CLOCKS, (5, 30, 120, 600), (("timed",),), 10),
    **UNTUNED,
    **_FOR_ONE,
}
