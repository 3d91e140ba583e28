"""The Universal Chess Interface, which Fairy-Stockfish speaks for many games."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from tdplay._engines.limits import Limits
from tdplay._engines.positions import PASS, board, history
from tdplay._engines.process import EngineError, Process
from tdplay._util.settings import suggestion
from tdplay.games import Game, Position

NULL_MOVE = "0000"
_VARIANT = "uci_variant"
_OPTION = re.compile(r"option\s+name\s+(.+?)\s+type\s+(.*)")
_DEFAULT_LIMITS = Limits(seconds=0.1)


class UCI:
    """Each move is a new game to the engine, so that it does not depend on earlier searches."""

    def __init__(
        self, process: Process, limits: Limits, options: Mapping[str, object], setup: Sequence[str]
    ) -> None:
        self._process = process
        self._go = _go(_DEFAULT_LIMITS if limits == Limits() else limits)
        listed = filter(None, map(_OPTION.match, self._lines("uci", until="uciok")))
        # The choices of each option that has any. Names and values are not case sensitive.
        self._choices = {o[1].lower(): re.findall(r"\bvar\s+(\S+)", o[2].lower()) for o in listed}
        for name, value in options.items():
            self._set(name, value)
        for command in setup:
            process.send(command)
        is_told = _VARIANT in " ".join([*options, *setup]).lower()
        self._needs_variant = _VARIANT in self._choices and not is_told
        self._game: Game | None = None

    def move(self, position: Position) -> str:
        if self._needs_variant and position.game is not self._game:
            self._set("UCI_Variant", position.game.name.lower())
            self._game = position.game
        self._process.send("ucinewgame")
        for _ in self._lines("isready", until="readyok"):
            pass
        self._process.send(f"position {_described(position)}")
        answer = next(line for line in self._process.ask(self._go) if line.startswith("bestmove"))
        move = "".join(answer.split()[1:2])
        return PASS if move == NULL_MOVE else move

    def _lines(self, command: str, until: str) -> Iterator[str]:
        return takewhile(lambda line: line != until, self._process.ask(command))

    def _set(self, name: str, value: object) -> None:
        """An engine ignores what it does not know, and would go on to play chess."""
        if (choices := self._choices.get(name.lower())) is None:
            raise EngineError(f"has no option {name!r}{suggestion(name, self._choices)}")
        text = str(value).lower() if isinstance(value, bool) else str(value)
        if choices and " " not in text and text.lower() not in choices:
            raise EngineError(f"has no {name} {text!r}{suggestion(text, choices)}")
        self._process.send(f"setoption name {name} value {text}")


def _go(limits: Limits) -> str:
    milliseconds = limits.seconds and max(1, round(1000 * limits.seconds))
    given = {"nodes": limits.nodes, "depth": limits.depth, "movetime": milliseconds}
    return " ".join(["go", *(f"{name} {value}" for name, value in given.items() if value)])


def _described(position: Position) -> str:
    if (plies := history(position)) is not None:
        moves = [NULL_MOVE if move == PASS else move for _, move in plies]
        return " ".join(["startpos", "moves", *moves]) if moves else "startpos"
    pawns = "/".join(board(position)).translate(str.maketrans("XO", "Pp"))
    ranks = re.sub(r"\.+", lambda empty: str(len(empty[0])), pawns)
    return f"fen {ranks} {'wb'[position.mover]} - - 0 1"
