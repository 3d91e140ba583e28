"""A program that is spoken to in lines of text, and never waited for without a limit."""

import os
import queue
import shutil
import signal
import subprocess
import sys
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread
from typing import IO

_DEBIAN_GAMES = "/usr/games"  # which is often not on PATH
_LONGEST_LINE = 2**16
_SECONDS_TO_QUIT = 1


class EngineError(ValueError):
    """An engine died, hung, resigned, refused a command or made an illegal move."""


def find_program(name: str) -> str:
    found = shutil.which(name) or shutil.which(name, path=_DEBIAN_GAMES)
    if found is None:
        raise EngineError(f"cannot find the program {name!r}: install it, or give its full path")
    return str(Path(found).absolute())


class Process:
    """It ends with `stop`, when it is collected, or when Python exits."""

    def __init__(self, words: Sequence[str], timeout: float) -> None:
        self._timeout = timeout
        self._last_sent = ""
        self._output: queue.Queue[str] = queue.Queue(1000)
        self._complaints: deque[str] = deque(maxlen=3)
        pipe = subprocess.PIPE
        try:
            # In a session of its own, Ctrl-C reaches only us, and one signal ends its children too.
            self._child = child = subprocess.Popen(
                words, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True
            )
        except OSError as error:
            raise EngineError(f"cannot be started: {error.strerror}") from None
        self._owner = os.getpid()
        self.stop = weakref.finalize(self, _stop, child, self._output, self._owner)
        assert child.stdout and child.stderr
        _reader(child.stdout, self._output.put, self._output.shutdown)
        self._complaints_reader = _reader(child.stderr, self._complaints.append, lambda: None)

    @property
    def is_usable(self) -> bool:
        """A forked copy shares the pipes, but not the threads that read them."""
        return self.stop.alive and self._owner == os.getpid()

    def send(self, line: str) -> None:
        if not line.isprintable():
            raise ValueError(f"a command to an engine is one line of text, not {line!r}")
        self._last_sent = line
        assert self._child.stdin
        try:
            self._child.stdin.write(f"{line}\n".encode())
        except OSError:
            raise self._death() from None

    def ask(self, line: str) -> Iterator[str]:
        """Sends a line, and yields those that follow until the time is up."""
        self.send(line)
        deadline = time.monotonic() + self._timeout
        try:
            while (left := deadline - time.monotonic()) > 0:
                yield self._output.get(timeout=left)
        except queue.ShutDown:
            raise self._death() from None
        except queue.Empty:
            pass
        raise EngineError(f"timed out: no answer to {line[:80]!r} in {self._timeout:g} s")

    def _death(self) -> EngineError:
        self.stop()
        self._complaints_reader.join(_SECONDS_TO_QUIT)
        said = " ".join(self._complaints.copy())[-300:].strip()
        return EngineError(
            f"died with exit status {self._child.returncode} at {self._last_sent[:80]!r}"
            + (f", and said {said!r}" if said else "")
        )


def _reader(pipe: IO[bytes], take: Callable[[str], None], end: Callable[[], None]) -> Thread:
    def read() -> None:
        with pipe, open(pipe.fileno(), "rb", closefd=False) as lines, suppress(queue.ShutDown):
            for line in iter(partial(lines.readline, _LONGEST_LINE), b""):
                take(line.decode(errors="replace").strip())
        end()

    thread = Thread(target=read, daemon=True)
    thread.start()
    return thread


def _stop(child: subprocess.Popen[bytes], output: queue.Queue[str], owner: int) -> None:
    if os.getpid() != owner:
        return
    assert child.stdin
    try:
        with suppress(OSError), child.stdin:
            child.stdin.write(b"quit\n")  # in both protocols
        with suppress(subprocess.TimeoutExpired):
            child.wait(_SECONDS_TO_QUIT)
    finally:
        if sys.platform == "win32":
            child.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        child.wait()
        output.shutdown(immediate=True)
