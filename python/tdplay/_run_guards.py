"""Guards a run against a second process, and against signals that come at a bad moment."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

if sys.platform == "win32":
    import msvcrt

    def _lock(file: BinaryIO) -> None:
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _lock(file: BinaryIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """The system drops the lock when the process dies, so none is ever stale."""
    with (folder / ".lock").open("ab") as file:
        try:
            _lock(file)
        except BlockingIOError, PermissionError:
            raise BlockingIOError(f"{folder} is in use by a run that is still going") from None
        yield


@dataclass
class StopRequest:
    made: bool = False
    may_interrupt: bool = True


@contextmanager
def stop_requests() -> Iterator[StopRequest]:
    """The first Ctrl-C or SIGTERM only asks for a stop. A further one interrupts, if it may."""
    request = StopRequest()

    def handle(number: int, frame: object) -> None:
        if request.made and request.may_interrupt:
            request.may_interrupt = False
            raise KeyboardInterrupt
        request.made = True

    has_signals = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if has_signals else ()
    previous = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield request
    finally:
        for number, handler in previous.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
