"""How strong an agent is: the points of a learning curve, and a closer look at the end."""

import csv
import io
import math
from collections.abc import Mapping
from pathlib import Path

from tdplay._backends.training import Episodes, Report
from tdplay._metrics.rows import (
    MEAN_RETURN,
    POINTS_PREFIX,
    RETURN_DEVIATION,
    SCORE_PREFIX,
    Row,
    read_rows,
)
from tdplay._util.system import write_atomically
from tdplay.agents import Agent, TaskAgent
from tdplay.agents._training import Callback
from tdplay.envs import BuiltIn
from tdplay.matches import MatchResult, match
from tdplay.runs._opponents import opponents
from tdplay.runs._settings import RunSettings
from tdplay.solo import evaluate

# Matches are sized from the budget and not by the clock, so that a seeded run repeats its rows.
_ROUGHLY_PER_SECOND = {"seconds": 1, "games": 20_000, "steps": 500_000}


def strength(agent: Agent, threads: int | None = None) -> Mapping[str, MatchResult | Episodes]:
    """Short matches against the opponents that suit a game, or "greedy" play where it has none."""
    if plays_alone(agent):
        return {"greedy": _episodes(agent, 10 * _curve_episodes(agent), threads)}
    rivals = opponents(agent.game, final=True)
    return {name: match(agent, rival, 200, threads=threads) for name, rival in rivals.items()}


def plays_alone(agent: Agent) -> bool:
    """Whether it learns a task or a game for one."""
    return isinstance(agent, TaskAgent) or agent.game.players == 1


def _episodes(agent: Agent, count: int, threads: int | None) -> Episodes:
    if isinstance(agent, TaskAgent):
        return agent.evaluate(count)
    return evaluate(agent, count, threads=threads)


def _curve_episodes(agent: Agent) -> int:
    """Rules in Python are a hundred times slower than built-in ones, or worse."""
    if isinstance(agent, TaskAgent):
        return 100 if isinstance(agent.env, BuiltIn) else 10
    return 10 if agent.game.holds_gil else 100


def _returns(agent: Agent, threads: int | None) -> Row:
    played = _episodes(agent, _curve_episodes(agent), threads)
    return {
        "test_episodes": len(played.returns),
        MEAN_RETURN: round(played.mean, 4),
        RETURN_DEVIATION: round(float(played.returns.std()), 4),
        "mean_length": round(float(played.lengths.mean()), 4),
    }


class Metrics(Callback):
    """Adds a row to a CSV file at evenly spaced points of the budget, and at its end."""

    def __init__(self, path: Path, settings: RunSettings, agent: Agent) -> None:
        rough_seconds = settings.budget / _ROUGHLY_PER_SECOND[settings.unit]
        interval = settings.budget / (10 if rough_seconds < 10 else 20)
        if settings.unit != "seconds":
            interval = math.ceil(interval)
        super().__init__(**{settings.unit: interval})  # type: ignore[arg-type]
        self._path = path
        self._settings = settings
        self._match_games = 2 * round(min(max(2 * rough_seconds, 10), 500))
        # Rows from after the last checkpoint are of training that was lost, and is done again.
        rows = read_rows(path) if path.exists() and agent.steps else []
        self._rows = [row for row in rows if row["steps"] <= agent.steps]

    def __call__(self, agent: Agent, report: Report) -> None:
        self.catch_up(agent)

    def catch_up(self, agent: Agent) -> None:
        """Adds a row if one is due. A stop between two points adds none."""
        if not self._rows or self._point(getattr(agent, self.unit)) > self._last_point():
            self._rows.append(self._measure(agent))
        self._write()

    def _point(self, count: float) -> float:
        return math.inf if count >= self._settings.goal else count // self.interval

    def _last_point(self) -> float:
        return self._point(self._rows[-1][self.unit])

    def _measure(self, agent: Agent) -> Row:
        row: Row = {"games": agent.games, "steps": agent.steps, "seconds": agent.seconds}
        if plays_alone(agent):
            return row | _returns(agent, self._settings.threads)
        return row | self._scores(agent)

    def _scores(self, agent: Agent) -> Row:
        row: Row = {"match_games": self._match_games}
        for name, rival in opponents(agent.game, final=False).items():
            result = match(agent, rival, self._match_games, threads=self._settings.threads)
            row[SCORE_PREFIX + name] = round(result.score, 4)
            if result.most_points > 1:
                row[POINTS_PREFIX + name] = round(result.points, 4)
        return row

    def _write(self) -> None:
        text = io.StringIO()
        columns = dict.fromkeys(name for row in self._rows for name in row)
        writer = csv.DictWriter(text, columns, restval="nan", lineterminator="\n")
        writer.writeheader()
        writer.writerows(self._rows)
        write_atomically(self._path, text.getvalue().encode())
