"""Ends the searches that a page no longer waits for."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

_MOST_TABS = 1000


class Searches:
    """One runs at a time, since they share an agent. A `question` says what a tab is showing."""

    def __init__(self, stop: Callable[[], None]) -> None:
        self._stop, self._turn = stop, threading.Lock()
        self._showing: dict[str, Hashable] = {}
        self._running: tuple[str, Hashable] | None = None
        self._ended = threading.Condition()

    def show(self, tab: str, question: Hashable) -> None:
        with self._ended:
            self._showing.pop(tab, None)
            self._showing[tab] = question
            if len(self._showing) > _MOST_TABS:
                del self._showing[next(iter(self._showing))]
            if (running := self._running) and running[0] == tab and running[1] != question:
                # A search that has not begun yet would miss a single request.
                while self._running is running:
                    self._stop()
                    self._ended.wait(0.005)

    @contextmanager
    def searching(self, tab: str, question: Hashable) -> Iterator[None]:
        with self._turn:
            with self._ended:
                if tab and self._showing.get(tab, question) != question:
                    raise ValueError("the page has moved on")
                self._running = tab, question
            try:
                yield
            finally:
                with self._ended:
                    self._running = None
                    self._ended.notify_all()
