"""The shipped backgammon agent's cube, reviews and rollouts, against GNU Backgammon's."""

import re
import statistics
import tempfile
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import tdplay
from bench.judges import gnubg
from bench.results import Comparison, Result, Score, Target
from bench.training import THREADS
from bench.trials import Settings

_NEAR = 0.2  # a double is near if it gains, or loses less than this
_BLUNDER = 0.08
_ROLLOUT_GAMES, _WANTED_ERROR = 648, 0.01


def _before_rolls(agent: tdplay.GameAgent, games: int, seed: int) -> list[tdplay.Position]:
    return [
        position.play(move)
        for game in tdplay.record(agent, games=games, seed=seed)
        for (position, _), move in zip(pairwise(game.positions[:-1]), game.moves, strict=False)
    ]


def _cube_loss(truth: list[float], believed: list[float]) -> float:
    """The doubler's loss, and that of the answer to a double."""

    def gains(no_double: float, taken: float) -> tuple[float, float]:
        return min(taken, 1) - no_double, 1 - taken

    pairs = zip(gains(*truth), gains(*believed), strict=True)
    return sum(abs(gain) for gain, guess in pairs if (gain > 0) != (guess > 0)) / 2


def cube(settings: Settings) -> Iterator[Result]:
    """Positions of the agent's own games, with the cube in the middle and owned in turn."""
    agent, ours, theirs = tdplay.pretrained("backgammon"), [], []
    for seed in settings.seeds():
        positions = _before_rolls(agent, settings.games or 60, seed)
        cases = [(each, ("centered", "player")[n % 2]) for n, each in enumerate(positions)]
        asked = [(each.notation, owner) for each, owner in cases]
        deep, plain = (gnubg.ask("cube_equities", positions=asked, plies=n)[0] for n in (2, 0))
        near = [n for n, (wait, taken) in enumerate(deep) if abs(min(taken, 1) - wait) < _NEAR]
        near = [n for n in near if deep[n][1] < 1 + 5 * _NEAR]  # the rest are sure wins
        found = {n: agent.cube(*cases[n]) for n in near}  # type: ignore[arg-type]
        own = {n: [each.no_double, each.double_take] for n, each in found.items()}
        ours.append(statistics.fmean(_cube_loss(deep[n], own[n]) for n in near))
        theirs.append(statistics.fmean(_cube_loss(deep[n], plain[n]) for n in near))
    bound = Target(statistics.fmean(theirs), ceiling=True)
    yield Score("Cube: lost by GNU Backgammon 0-ply", "a decision", theirs, decimals=4)
    yield Score("Cube: lost by the shipped agent", "a decision", ours, bound, decimals=4)


def review(settings: Settings) -> Iterator[Result]:
    """Both analyse the same games, on one thread."""
    agent, flagged, wrongly, ours, theirs = tdplay.pretrained("backgammon"), [], [], [], []
    for seed in settings.seeds():
        with tempfile.TemporaryDirectory() as folder:
            file, games = Path(folder, "session.mat"), settings.games or 20
            asked = dict(games=games, seed=seed, file=str(file))
            (seconds, losses), _ = gnubg.ask("analysed_session", **asked)
            started = time.perf_counter()
            found = tdplay.review(agent, file)
            ours.append(games / (time.perf_counter() - started))
        theirs.append(games / seconds)
        moves = [each for each in found if each.kind == "move"]
        marks = [(losses[each.game - 1][each.number - 1], bool(each.mark)) for each in moves]
        flagged.append(100 * statistics.fmean(mark for loss, mark in marks if loss > _BLUNDER))
        wrongly.append(100 * statistics.fmean(mark for loss, mark in marks if loss < 0.01))
    yield Score("Review: GNU Backgammon's blunders that it marks", "%", flagged, Target(90))
    yield Score("Review: moves that lose under 0.01 that it marks", "%", wrongly)
    yield Comparison("Review", "games", ours, "GNU Backgammon 2-ply", theirs, Target(5))


def rollout(settings: Settings) -> Iterator[Result]:
    """Of the position after ten moves of a game. Each side's time is scaled to the same error."""
    agent, ours, theirs = tdplay.pretrained("backgammon"), [], []
    for seed in settings.seeds():
        position, started = _before_rolls(agent, 1, seed)[9], time.perf_counter()
        found = tdplay.rollout(agent, position, _ROLLOUT_GAMES, threads=THREADS, progress=False)
        ours.append((_WANTED_ERROR / found.error) ** 2 / (time.perf_counter() - started))
        asked = dict(position=position.notation, games=_ROLLOUT_GAMES, threads=THREADS)
        seconds, printed = gnubg.ask("rollout", **asked)
        error = float(re.findall(r"\[[^]]*CL +([\d.]+)", printed)[-1])
        theirs.append((_WANTED_ERROR / error) ** 2 / seconds)
    label = f"Rollout to a standard error of {_WANTED_ERROR}"
    yield Comparison(label, "rollouts", ours, "GNU Backgammon 0-ply", theirs, Target(2))
