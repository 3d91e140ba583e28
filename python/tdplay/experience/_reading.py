"""Replays the games of a text file, and sets aside those that break the rules."""

import math
import re
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tdplay import _core, games
from tdplay._system import PathLike
from tdplay.experience import _move_lists, _pdn
from tdplay.experience._games import Games
from tdplay.experience._text import WrittenGame, read_text
from tdplay.games import Game, Position

_LOOKS_LIKE_PDN = re.compile(r'\[\w+\s*"|\b1\.\s*\d+[-x]\d|\d\d[-x]\d\d? +\d\d?[-x]\d')
_MOST_SHOWN = 10


class SkippedGamesWarning(UserWarning):
    """Some games of a file could not be replayed."""


@dataclass(frozen=True)
class Skipped:
    """A game that was left out. Its `number` in the file and its first `line` count from 1."""

    number: int
    reason: str
    line: int

    def __str__(self) -> str:
        return f"game {self.number} (line {self.line}): {self.reason}"


@dataclass(frozen=True)
class Records:
    games: Games
    skipped: list[Skipped]


def read_games(path: PathLike, game: Game | str | None = None) -> Records:
    """Reads checkers PDN, or lists of Connect-4 or tic-tac-toe moves.

    Without `game`, PDN is told by its look, and anything else is taken for Connect-4. Games that
    cannot be replayed are skipped with a warning, but a file with no other games is an error.
    """
    try:
        text = read_text(path)
        is_pdn = Path(path).suffix.lower() == ".pdn" or _LOOKS_LIKE_PDN.search(text)
        rules = games.game(game or ("checkers" if is_pdn else "connect4"))
        if is_pdn:
            _pdn.require_checkers(rules)
        if rules.name not in ("checkers", "connect4", "tictactoe"):
            raise ValueError(f"games of {rules.name} cannot be read from text")
        records = _replayed(text, rules)
    except ValueError as error:
        raise ValueError(f"cannot read {path}: {error}") from None
    if skipped := records.skipped:
        total = len(records.games) + len(skipped)
        message = f"{path}: skipped {len(skipped):,} of {total:,} games: {_listed(skipped)}"
        warnings.warn(message, SkippedGamesWarning, stacklevel=2)
    return records


def _listed(skipped: list[Skipped], most: int = _MOST_SHOWN) -> str:
    more = [f"and {len(skipped) - most:,} more"] if len(skipped) > most else []
    return "; ".join([*map(str, skipped[:most]), *more])


def _replayed(text: str, game: Game) -> Records:
    notation = _pdn if game.name == "checkers" else _move_lists
    opening = game.start()
    starts: dict[Position, int] = {}
    scripts: list[NDArray[np.uint16]] = []
    results, start_of, skipped, tags = [], [], [], {}
    for number, written in enumerate(notation.written_games(text), 1):
        try:
            start, script = _checked(written, opening)
        except ValueError as error:
            skipped.append(Skipped(number, str(error), written.line))
            continue
        if written.tags:
            tags[len(scripts)] = written.tags
        scripts.append(script)
        results.append(math.nan if written.result is None else written.result)
        start_of.append(starts.setdefault(start, len(starts)))
    if not scripts:
        reasons = f" that can be replayed: {_listed(skipped, 1)}" if skipped else ""
        raise ValueError(f"it has no game of {game.name}{reasons}")
    found = Games(
        game,
        np.concatenate(scripts),
        np.cumsum([len(script) for script in scripts], dtype=np.uint64),
        np.array(results, np.float32),
        list(starts),
        np.array(start_of, np.uint32),
        tags,
    )
    _fill_in_results(found)
    return Records(found, skipped)


def _checked(written: WrittenGame, opening: Position) -> tuple[Position, NDArray[np.uint16]]:
    if written.fault:
        raise ValueError(written.fault)
    start = opening if written.start is None else opening.game.position(written.start)
    return start, _core.read_moves(start._native, written.moves)


def _fill_in_results(found: Games) -> None:
    """Where the record gives none, the rules may. Checkers players need not claim a draw."""
    unknown = np.isnan(found.results)
    if unknown.any():
        scores = np.concatenate([part._lockstep().scores() for part in found[unknown].chunks(4096)])
        if found.game.name == "checkers":
            scores[scores == 0] = np.nan
        found.results[unknown] = scores
