"""An outside program as a player."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import RLock
from typing import Any, Literal, Self

from tdplay._engines.gtp import GTP
from tdplay._engines.limits import Limits, Seconds
from tdplay._engines.positions import PASS
from tdplay._engines.process import EngineError, Process, find_program
from tdplay._engines.uci import UCI
from tdplay._util.settings import checked
from tdplay._util.system import PathLike
from tdplay.games import Position
from tdplay.games._game import native_position

_PROTOCOLS: dict[str, type[GTP | UCI]] = {"gtp": GTP, "uci": UCI}


def is_command(text: object) -> bool:
    """Whether this is "gtp:COMMAND" or "uci:COMMAND", which is code and so never from a file."""
    return isinstance(text, str) and text.startswith(tuple(f"{name}:" for name in _PROTOCOLS))


class Engine:
    """An outside program that plays over GTP or UCI. No shell is involved.

    `command` is a list of words, or text that is split into words as a shell would split it.
    `nodes`, `depth` and `seconds` limit each move; GTP has only whole seconds. `options` are UCI
    options by name, and `setup` is commands to send before play. An answer may take `timeout`
    seconds, on top of `seconds`. Any failure raises `EngineError` and stops the program; the next
    move starts it again. It also stops on `close`, after a `with` block, and when Python exits.
    """

    def __init__(
        self,
        command: PathLike | Sequence[PathLike],
        protocol: Literal["gtp", "uci"] = "gtp",
        *,
        nodes: int | None = None,
        depth: int | None = None,
        seconds: float | None = None,
        options: Mapping[str, str | int | bool] | None = None,
        setup: Sequence[str] = (),
        timeout: float = 60,
    ) -> None:
        self._protocol: str = checked("protocol", protocol, Literal["gtp", "uci"])
        self._limits = Limits(nodes, depth, seconds)
        self._options = checked("options", options or {}, dict[str, str | int | bool])
        self._setup = checked("setup", setup, list[str])
        self._timeout = checked("timeout", timeout, Seconds) + (self._limits.seconds or 0)
        self._words = _words(command)
        self._program = find_program(self._words[0])
        self._lock = RLock()
        self._is_closed = False
        self._start()

    @classmethod
    def from_text(cls, text: str, **settings: Any) -> Self:
        """The engine that "gtp:COMMAND" or "uci:COMMAND" names, as on the command line."""
        protocol, _, command = text.partition(":")
        return cls(command, protocol, **settings)  # type: ignore[arg-type]

    def move(self, position: Position) -> str:
        """The move that the program chooses in this position."""
        legal = native_position(position).legal_moves()
        if not legal:
            raise ValueError("there is no move to choose: the game is over, or dice are due")
        with self._lock:
            if self._is_closed:
                raise EngineError(f"the engine {str(self)!r} is closed")
            if legal == [PASS]:  # engines do not agree on how to say it
                return PASS
            if not self._process.is_usable:
                self._start()
            with self._stopping_on_failure():
                move = self._client.move(position)
                try:
                    position.play(move)
                except ValueError as error:
                    raise EngineError(
                        f"made the illegal move {move[:80]!r} in the {position.game.name} "
                        f"position {position.notation!r}: {error}"
                    ) from None
                return move

    def close(self) -> None:
        """Asks the program to quit, and kills it if it has not after a second."""
        self._is_closed = True
        self._process.stop()

    def _start(self) -> None:
        with self._stopping_on_failure():
            self._process = Process([self._program, *self._words[1:]], self._timeout)
            self._client = _PROTOCOLS[self._protocol](
                self._process, self._limits, self._options, self._setup
            )

    @contextmanager
    def _stopping_on_failure(self) -> Iterator[None]:
        """After Ctrl-C too: a late answer would be taken for that of the next question."""
        try:
            yield
        except BaseException as error:
            if hasattr(self, "_process"):
                self._process.stop()
            if isinstance(error, EngineError):
                raise EngineError(f"the engine {str(self)!r} {error}") from None
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __str__(self) -> str:
        return f"{self._protocol}:{shlex.join(self._words)}"


def _words(command: PathLike | Sequence[PathLike]) -> list[str]:
    if isinstance(command, str):
        try:
            words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
        except ValueError as error:
            raise ValueError(f"cannot read the command {command!r}: {error}") from None
    else:
        parts = [command] if isinstance(command, os.PathLike) else command
        words = [os.fspath(part) for part in parts]
    if not words:
        raise ValueError("an engine needs a command, such as 'gtp-rhino -m 4'")
    return words
