"""The engine's side of the Go Text Protocol, version 2."""

import re
from collections.abc import Callable, Iterable
from string import ascii_lowercase

from tdplay._engines.gtp import GO_COLUMNS, translated
from tdplay._engines.positions import PASS, shape
from tdplay._version import __version__
from tdplay.engines._clock import seconds_for
from tdplay.games import Position
from tdplay.players import Searching

_SEATS = {"b": 0, "black": 0, "w": 1, "white": 1}


class _Failure(Exception):
    """Its text is the one that the protocol gives, where it gives one."""


class GTPServer:
    def __init__(self, player: Searching, say: Callable[[str], None]) -> None:
        self._player, self._say, game = player, say, player.game
        self._positions = [game.start()]
        self._columns = GO_COLUMNS if game.entry.skips_i_in_gtp else ascii_lowercase
        self._settings: tuple[float, int] | None = None  # seconds left, and moves to make in them
        self._overtime = 0.0  # for each move
        self._clocks: dict[int, tuple[float, int]] = {}
        self._commands: dict[str, Callable[..., object]] = {
            "protocol_version": lambda: 2,
            "name": lambda: "tdplay",
            "version": lambda: __version__,
            "known_command": lambda name: str(name in self._commands).lower(),
            "list_commands": lambda: "\n".join(self._commands),
            "quit": lambda: "",
            "list_games": lambda: game.entry.title,
            "set_game": self._set_game,
            "boardsize": self._board_size,
            "clear_board": self._clear,
            "komi": lambda points: None,
            "play": self._play,
            "genmove": lambda colour: self._move(colour, plays=True),
            "reg_genmove": lambda colour: self._move(colour, plays=False),
            "undo": self._undo,
            "showboard": lambda: (
                "\n" + re.sub(r"\n\s*\n", "\n", str(self._positions[-1]).strip("\n"))
            ),
            "final_score": self._final_score,
            "time_settings": self._time_settings,
            "time_left": self._time_left,
        }

    def run(self, lines: Iterable[str]) -> None:
        for line in lines:
            words = re.sub(r"[\0-\x08\n-\x1f\x7f]", "", line).partition("#")[0].split()
            number = words.pop(0) if words and words[0].isdecimal() else ""
            if not words:
                continue
            try:
                self._say(f"={number} {self._answer(*words)}\n")
            except _Failure as failure:
                self._say(f"?{number} {failure}\n")
            if words[0] == "quit":
                return

    def _answer(self, name: str, *arguments: str) -> object:
        if name not in self._commands:
            raise _Failure("unknown command")
        try:
            answer = self._commands[name](*arguments)
        except TypeError, ValueError, KeyError:
            raise _Failure("syntax error") from None
        return "" if answer is None else answer

    def _set_game(self, *title: str) -> None:
        own = self._player.game.entry.title.lower()
        if " ".join(title).lower().replace("reversi", "othello") != own:
            raise _Failure("unsupported game")

    def _board_size(self, columns: str, rows: str | None = None) -> None:
        if (int(rows or columns), int(columns)) != shape(self._player.game):
            raise _Failure("unacceptable size")
        self._clear()

    def _clear(self) -> None:
        del self._positions[1:]
        self._clocks.clear()

    def _turn_of(self, colour: str) -> Position | None:
        """The position with that side to move. A pass that is forced need not be sent."""
        position, seat = self._positions[-1], _SEATS[colour.lower()]
        if position.mover != seat and position.legal_moves() == [PASS]:
            position = position.play(PASS)
        return position if position.mover == seat and position.outcome is None else None

    def _play(self, colour: str, vertex: str) -> None:
        position = self._turn_of(colour)
        if position is None and vertex.lower() == PASS and self._positions[-1].outcome is not None:
            return
        if position is not None:
            move = vertex if vertex in position.legal_moves() else vertex.lower()
            try:
                return self._positions.append(
                    position.play(translated(move, self._columns, ascii_lowercase))
                )
            except ValueError:
                pass
        raise _Failure("illegal move")

    def _move(self, colour: str, plays: bool) -> str:
        if (position := self._turn_of(colour)) is None:
            if self._positions[-1].outcome is None:
                raise _Failure("it is the other side's turn")
            return PASS
        player = self._player
        if clock := self._clocks.get(position.mover, self._settings):
            left, moves = clock
            seconds = seconds_for(left, moves=moves) + (0 if moves else 0.8 * self._overtime)
            player = Searching(player.agent, player.depth, seconds, player.threads)
        move = player.move(position)
        if plays:
            self._positions.append(position.play(move))
        return translated(move, ascii_lowercase, self._columns).replace(" ", "_")

    def _undo(self) -> None:
        if len(self._positions) == 1:
            raise _Failure("cannot undo")
        self._positions.pop()

    def _final_score(self) -> str:
        position = self._positions[-1]
        if position.outcome is None:
            raise _Failure("cannot score")
        lead = position.scores[0]
        return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"

    def _time_settings(self, main: str, period: str, stones: str) -> None:
        """A period with no stones means that there is no limit."""
        self._overtime = float(period) / int(stones) if int(stones) > 0 else 0
        self._settings = (float(main), 0) if float(main) else (float(period), int(stones))
        if float(period) > 0 == int(stones) or not self._settings[0]:
            self._settings = None
        self._clocks.clear()

    def _time_left(self, colour: str, seconds: str, stones: str) -> None:
        self._clocks[_SEATS[colour.lower()]] = float(seconds), max(0, int(stones))
