"""Replays the games of a text file, and sets aside those that break the rules."""

import math
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tdplay import _core, games
from tdplay._util.settings import checked
from tdplay._util.system import PathLike
from tdplay.experience import _backgammon, _move_lists, _pdn
from tdplay.experience._games import Games
from tdplay.experience._text import WrittenGame, read_text
from tdplay.games import Game, Position

_LOOKS_LIKE_PDN = re.compile(r'\[\w+\s*"|\b1\.\s*\d+[-x]\d|\d\d[-x]\d\d? +\d\d?[-x]\d')
_SGF = re.compile(r"\A\s*\(;\s*[A-Z]{1,2}\[")
_ONE_HIGHER = {str(digit): str(digit + 1) for digit in range(10)}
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
    """What `tdplay.read_games` found: the `games`, and those that it `skipped`."""

    games: Games
    skipped: list[Skipped]


def read_games(
    path: PathLike, game: Game | str | None = None, *, counted_from: Literal[0, 1] | None = None
) -> Records:
    """Reads checkers PDN, backgammon's .mat, .txt and .sgf, or lists of any game's moves.

    Without `game`, a record is told by its look, and a list is taken for Connect-4 unless it looks
    like another game. `counted_from` is a list's number for the first column or cell. Games that
    cannot be replayed are skipped with a warning, but a file with no other games is an error.
    """
    counted_from = checked("counted_from", counted_from, Literal[0, 1] | None)
    try:
        records = _read(read_text(path), Path(path).suffix.lower(), game, counted_from)
    except ValueError as error:
        raise ValueError(f"cannot read {path}: {error}") from None
    if skipped := records.skipped:
        total = len(records.games) + len(skipped)
        message = f"{path}: skipped {len(skipped):,} of {total:,} games: {_listed(skipped)}"
        warnings.warn(message, SkippedGamesWarning, stacklevel=2)
    return records


def _read(text: str, suffix: str, game: Game | str | None, counted_from: int | None) -> Records:
    if _backgammon.is_record(text):
        rules = games.game(game or "backgammon")
        if not rules.entry.is_backgammon:
            raise ValueError(f"it is a record of backgammon, and not of {rules.name}")
        return _replayed(_backgammon.written_games(text), rules)
    if _SGF.search(text):
        raise ValueError("it is an SGF record, and only those of backgammon can be read")
    is_pdn = suffix == ".pdn" or _LOOKS_LIKE_PDN.search(text)
    rules = games.game(game or ("checkers" if is_pdn else "connect4"))
    if suffix == ".pdn" or (is_pdn and rules.entry.records):
        _pdn.require_checkers(rules)
    if rules.entry.records == "digits":
        return _read_list(text, rules, game is None, counted_from)
    if counted_from == 0:
        raise ValueError(
            f"the moves of {rules.name} keep their own names, so leave out counted_from"
        )
    if rules.entry.records == "pdn":
        return _replayed(_pdn.written_games(text), rules)
    if rules.entry.is_backgammon:
        raise ValueError("it is not a backgammon record: those are .mat, .txt or .sgf")
    rules.require_contest("reading games")
    return _replayed(_move_lists.named_moves(text), rules)


def _listed(skipped: list[Skipped], most: int = _MOST_SHOWN) -> str:
    more = [f"and {len(skipped) - most:,} more"] if len(skipped) > most else []
    return "; ".join([*map(str, skipped[:most]), *more])


def _read_list(text: str, game: Game, is_guess: bool, counted_from: int | None) -> Records:
    """Most strings of digits are some game, so those that replay prove little about the file."""
    written = _move_lists.written_games(text)
    if counted_from == 0:
        written = list(map(_renumbered, written))
    elif counted_from is None and any("0" in each.moves for each in written):
        # Counting from 0 must mend as many games as it breaks or leaves broken.
        fit, would_fit = _fitting(written, game), _fitting(map(_renumbered, written), game)
        if len(would_fit - fit) >= max(1, len(written) - len(would_fit)):
            raise ValueError(
                "its moves seem to be counted from 0: pass counted_from=0 if they are, or "
                "counted_from=1 to skip the games with a 0"
            )
    if is_guess and _is_tictactoe(written):
        raise ValueError("it may be tic-tac-toe: pass game='tictactoe' or game='connect4'")
    records = _replayed(written, game)
    if is_guess and len(records.skipped) > len(records.games):
        raise ValueError(
            f"most of it is not {game.name} ({_listed(records.skipped, 1)}): "
            f"pass game={game.name!r} to read the rest"
        )
    return records


def _renumbered(written: WrittenGame) -> WrittenGame:
    return replace(written, moves=[_ONE_HIGHER.get(move, move) for move in written.moves])


def _fitting(written_games: Iterable[WrittenGame], game: Game) -> set[int]:
    """The lines of the games that can be replayed."""
    lines, opening = set(), game.start()
    for written in written_games:
        with suppress(ValueError):
            _checked(written, opening)
            lines.add(written.line)
    return lines


def _is_tictactoe(written: list[WrittenGame]) -> bool:
    """Whether all are games of it, and some use its last two cells or else all are finished."""
    game = games.game("tictactoe")
    try:
        ends = [game.position("".join(each.moves)) for each in written]
    except ValueError:
        return False
    is_wide = any({"8", "9"}.intersection(each.moves) for each in written)
    return bool(ends) and (is_wide or all(end.outcome is not None for end in ends))


def _replayed(written_games: Iterable[WrittenGame], game: Game) -> Records:
    opening = game.start()
    starts: dict[Position, int] = {}
    scripts: list[NDArray[np.uint16]] = []
    results, start_of, skipped, tags = [], [], [], {}
    for number, written in enumerate(written_games, 1):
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
    if opening.game.native.has_chance():
        return start, np.array(list(_branches_with_dice(start, written.moves)), np.uint16)
    return start, _core.read_moves(start.native, written.moves)


def _branches_with_dice(position: Position, steps: list[str]) -> Iterator[int]:
    """A roll is written before its move, as in "31: 8/5 6/5", or alone by number, as "?3"."""
    for number, step in enumerate(steps, 1):
        try:
            rolls = [rolled for rolled, _ in position.chances()]
            if rolls and not position.game.entry.is_backgammon:
                if step not in (names := [f"?{place + 1}" for place in range(len(rolls))]):
                    raise ValueError(f"the rolls are ?1 to {names[-1]}, not {step!r}")
                yield names.index(step)
                position = rolls[names.index(step)]
                continue
            if rolls:
                if (position := position.roll(int(step[0]), int(step[1]))) not in rolls:
                    raise ValueError("a game cannot open with a double")
                # A player who resigns after rolling leaves a roll with no move.
                if (
                    number == len(steps)
                    and step.endswith(":")
                    and position.legal_moves() != ["pass"]
                ):
                    return
                yield rolls.index(position)
            after = position.play(step)
            yield int(_core.read_moves(position.native, [step])[0])
            position = after
        except ValueError as error:
            raise ValueError(f"at move {number}, {error}") from None


def _fill_in_results(found: Games) -> None:
    """Where the record gives none, the rules may. Checkers players need not claim a draw."""
    unknown = np.isnan(found.results)
    if unknown.any():
        scores = np.concatenate(
            [part.game_batch().scores() for part in found[unknown].chunks(4096)]
        )
        if found.game.entry.records == "pdn":
            scores[scores == 0] = np.nan
        found.results[unknown] = scores
