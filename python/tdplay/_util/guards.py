"""Guards work against a second process, and against signals that come at a bad moment."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout


@contextmanager
def _locked(lock: Path, refusal: str | None) -> Iterator[None]:
    """Waits, if there is no refusal. The system drops the lock of a process that dies."""
    try:
        held = FileLock(lock).acquire(blocking=refusal is None)
    except Timeout:
        raise BlockingIOError(refusal) from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # filelock notices that a file it waits for has gone
                lock.unlink()


def sole_use(folder: Path) -> AbstractContextManager[None]:
    return _locked(folder / ".lock", f"{folder} is in use by a run that is still going")


def sole_writer(file: Path, *, wait: bool = False) -> AbstractContextManager[None]:
    target = file.resolve()
    refusal = None if wait else f"{file} is being written by another command"
    return _locked(target.with_name(f".{target.name}.lock"), refusal)


@contextmanager
def handling(handler: Callable[[int, Any], object], *numbers: int) -> Iterator[None]:
    """Only the main thread gets signals, so in any other this does nothing."""
    has_signals = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, handler) for number in numbers if has_signals}
    try:
        yield
    finally:
        for number, old in previous.items():
            signal.signal(number, signal.SIG_DFL if old is None else old)


@dataclass
class StopRequest:
    made: bool = False
    may_interrupt: bool = True


@contextmanager
def stop_requests(*, may_interrupt: bool = True) -> Iterator[StopRequest]:
    """The first Ctrl-C or SIGTERM only asks for a stop. A further one interrupts, if it may."""
    request = StopRequest(may_interrupt=may_interrupt)

    def handle(number: int, frame: object) -> None:
        if request.made and request.may_interrupt:
            request.may_interrupt = False
            raise KeyboardInterrupt
        request.made = True

    with handling(handle, signal.SIGINT, signal.SIGTERM):
        yield request


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the result of the work that was `done` before it."""

    def __init__(self, done: Any) -> None:
        super().__init__()
        self.done = done


@contextmanager
def keeping(done: Any) -> Iterator[None]:
    """For work that changes `done` in place, so that it is worth having after Ctrl-C."""
    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted(done) from None


def keeping_partial[T](work: Callable[[], Any], convert: Callable[[Any], T]) -> T:
    """The converted result of a call of the core. After Ctrl-C, `Interrupted` carries it."""
    try:
        result = work()
    except KeyboardInterrupt as stop:
        partial = vars(stop).pop("partial", None)
        if not partial or not len(partial[-1]):
            raise KeyboardInterrupt from None
        raise Interrupted(convert(partial)) from None
    return convert(result)
