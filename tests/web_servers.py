"""A server for one test, and a game whose text looks like markup."""

import threading
from contextlib import contextmanager

from tdplay.web import Server, Table


class Markup:
    cell_states = 4

    def start(self):
        return 0

    def successors(self, state):
        return {"<b>on</b>": state + 1}

    def outcome(self, state):
        return -1 if state == 3 else None

    def mover(self, state):
        return state % 2

    def cells(self, state):
        return (state,)


@contextmanager
def serving(opponent, start, port=0, **options):
    with Server(Table(opponent, start, **options), port) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
