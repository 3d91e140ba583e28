"""How strong an agent is: the points of a learning curve, and a closer look at the end."""

import csv
import io
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from charset_normalizer import from_path

from tdplay._run_opponents import opponents
from tdplay._run_settings import RunSettings
from tdplay._system import write_atomically
from tdplay.agent import Agent
from tdplay.envs import BuiltIn
from tdplay.matches import MatchResult, match
from tdplay.task_agent import Episodes, TaskAgent
from tdplay.training import Callback, Report

SCORE_PREFIX = "score_vs_"
POINTS_PREFIX = "points_vs_"
MEAN_RETURN = "mean_return"
RETURN_DEVIATION = "return_deviation"

Row = dict[str, float]

# Matches are sized from the budget and not by the clock, so that a seeded run repeats its rows.
_ROUGHLY_PER_SECOND = {"seconds": 1, "games": 20_000, "steps": 500_000}


def strength(agent: Agent, threads: int | None = None) -> Mapping[str, MatchResult | Episodes]:
    """Short matches against the opponents that suit a game, or "greedy" episodes of a task."""
    if isinstance(agent, TaskAgent):
        return {"greedy": agent.evaluate(10 * _curve_episodes(agent))}
    rivals = opponents(agent.game, final=True)
    return {name: match(agent, rival, 200, threads=threads) for name, rival in rivals.items()}


def _curve_episodes(agent: TaskAgent) -> int:
    """An environment in Python is a hundred times slower than a built-in one, or worse."""
    return 100 if isinstance(agent.env, BuiltIn) else 10


def read_rows(path: Path) -> list[Row]:
    """In the order of training, also after a spreadsheet has sorted and saved them."""
    text = from_path(path, cp_isolation=["utf_8", "utf_16", "latin_1"], threshold=1.0).best()
    try:
        return sorted(_rows(str(text or "").splitlines()), key=lambda row: row["steps"])
    except (ValueError, csv.Error) as error:
        raise ValueError(f"cannot read {path}: {error}. Correct it, or move it away") from None


def _rows(lines: list[str]) -> Iterator[Row]:
    counts = _ROUGHLY_PER_SECOND.keys()
    headers = (n for n, line in enumerate(lines) if counts <= {*re.findall(r"\w+", line.lower())})
    if (top := next(headers, None)) is None:
        raise ValueError("it has no header with the columns games, steps and seconds")
    separator = csv.Sniffer().sniff(lines[top], ",;\t|").delimiter
    header, *body = csv.reader(lines[top:], delimiter=separator, skipinitialspace=True)
    names = ["_".join(name.lower().split()) for name in header]
    named = [name for name in names if name]
    if len({*named}) < len(named) or not counts <= {*named}:
        raise ValueError("its header lacks or repeats a column")
    for line, cells in enumerate(body, top + 2):
        if not "".join(cells).strip():
            continue
        if "".join(cells[len(names) :]).strip() or any(names[len(cells) :]):
            raise ValueError(f"line {line} has {len(cells)} cells, and the header {len(names)}")
        pairs = zip(names, cells, strict=False)
        yield {name: _number(cell.strip(), name, line, separator) for name, cell in pairs if name}


def _number(text: str, column: str, line: int, separator: str) -> float:
    """A count has only digits: "1.000" may be one or a thousand, and "1.2E+06" is rounded."""
    if text.isdecimal():
        return int(text)
    if column in ("games", "steps", "match_games", "test_episodes"):
        if re.fullmatch(r"\d+[.,]00?", text):
            return int(re.split("[.,]", text)[0])
        if column in _ROUGHLY_PER_SECOND or text not in ("", "nan"):
            raise ValueError(f"line {line} has {text!r} for {column}, which takes plain digits")
    with suppress(ValueError):
        return float((text if separator == "," else text.replace(",", ".")) or "nan")
    raise ValueError(f"line {line} has {text!r} for {column}, which takes a plain number")


def _returns(agent: TaskAgent) -> Row:
    played = agent.evaluate(_curve_episodes(agent))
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
        return row | (_returns(agent) if isinstance(agent, TaskAgent) else self._scores(agent))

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
