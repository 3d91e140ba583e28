"""The Go Text Protocol, version 2, which engines for Othello, Hex and Gomoku speak too."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice, takewhile
from string import ascii_lowercase

from tdplay._engines.limits import Limits
from tdplay._engines.positions import PASS, Ply, board, history, shape
from tdplay._engines.process import EngineError, Process
from tdplay.games import Game, Position

_COLOURS = ("black", "white")
GO_COLUMNS = ascii_lowercase.replace("i", "")
_COLUMN = re.compile(r"^[a-z](?=\d+$)")
_SET_BOARD = "grhino-setup_board"
_LONGEST_REPLY = 10_000  # lines


class _Refusal(EngineError):
    pass


class GTP:
    """The engine keeps a board, so it is sent only what has happened since its last move."""

    def __init__(
        self, process: Process, limits: Limits, options: Mapping[str, object], setup: Sequence[str]
    ) -> None:
        if limits.nodes or limits.depth or options:
            raise ValueError(
                "GTP has no nodes, depth or options: give the program's own flags in its command"
            )
        self._process, self._setup = process, list(setup)
        if limits.seconds:
            if limits.seconds % 1:
                raise ValueError(f"GTP counts whole seconds, and cannot ask for {limits.seconds}")
            self._setup.insert(0, f"time_settings 0 {limits.seconds:.0f} 1")
        self._commands = self._ask("list_commands").split()
        self._game: Game | None = None
        self._columns = ascii_lowercase
        self._sent: list[str] = []

    def move(self, position: Position) -> str:
        if position.game is not self._game:
            self._begin(position.game)
        wanted = self._commands_for(position)
        known = len(self._sent) if wanted[: len(self._sent)] == self._sent else 0
        for command in wanted[known:]:
            # Othello engines pass by themselves, and some refuse to be told.
            (self._accepts if command.endswith(f" {PASS}") else self._ask)(command)
        colour = _COLOURS[position.mover]
        vertex = self._ask(f"genmove {colour}").lower()
        if vertex == "resign":
            raise EngineError("resigned, but a game must be played out: turn its resigning off")
        self._sent = [*wanted, f"play {colour} {vertex}"]
        return translated(vertex, self._columns, ascii_lowercase)

    def _begin(self, game: Game) -> None:
        rows, columns = shape(game)
        has_games = {"list_games", "set_game"} <= set(self._commands)
        if has_games and game.entry.title in self._ask("list_games").splitlines():
            self._ask(f"set_game {game.entry.title}")
        if rows:
            self._ask(f"boardsize {columns}" if rows == columns else f"boardsize {columns} {rows}")
        self._columns = ascii_lowercase
        if ascii_lowercase.index("i") < columns <= len(GO_COLUMNS):
            # GTP has no column i, but Hex engines do, and so their boards end a letter sooner.
            self._ask("clear_board")
            if self._accepts(f"play black {GO_COLUMNS[columns - 1]}1"):
                self._columns = GO_COLUMNS
        for command in self._setup:
            self._ask(command)
        self._game, self._sent = game, []

    def _commands_for(self, position: Position) -> list[str]:
        plies = history(position)
        if plies is None:
            if _SET_BOARD in self._commands:
                cells = "".join(board(position))
                return ["clear_board", f"{_SET_BOARD} {cells} {'XO'[position.mover]}"]
            plies = _placements(position)
        return ["clear_board"] + [
            f"play {_COLOURS[side]} {translated(move, ascii_lowercase, self._columns)}"
            for side, move in plies
        ]

    def _ask(self, command: str) -> str:
        lines = self._process.ask(command)
        first = next(line for line in lines if line.startswith(("=", "?")))
        reply = "\n".join([first[1:], *islice(takewhile(bool, lines), _LONGEST_REPLY)]).strip()
        if first.startswith("?"):
            raise _Refusal(f"refused {command!r}, and said {reply[:200]!r}")
        return reply

    def _accepts(self, command: str) -> bool:
        try:
            self._ask(command)
        except _Refusal:
            return False
        return True


def translated(move: str, source: str, target: str) -> str:
    """With its column in another alphabet. A letter that is in none stays an illegal move."""
    letters = dict(zip(source, target, strict=False))
    return _COLUMN.sub(lambda column: letters.get(column[0], f"{column[0]}?"), move)


def _placements(position: Position) -> list[Ply]:
    """Moves that reach the board, in a game where each move only adds a piece."""
    cells, reached = "".join(board(position)), position.game.start()
    moves: tuple[list[str], list[str]] = [], []
    for move in reached.legal_moves():
        after = "".join(board(reached.play(move)))
        if after.count(".") == len(after) - 1 and (mark := cells[after.find("X")]) != ".":
            moves["XO".index(mark)].append(move)
    plies = []
    while moves[reached.mover]:
        plies.append(Ply(reached.mover, moves[reached.mover].pop()))
        reached = reached.play(plies[-1].move)
    if reached != position:
        raise EngineError("has no command to set up a board: give it moves from the start")
    return plies
