"""The engine's side of the Universal Chess Interface, and of its form for any game, UGI."""

import re
import threading
from collections.abc import Callable, Iterable

from tdplay._engines.positions import PASS
from tdplay._engines.uci import NULL_MOVE
from tdplay._version import __version__
from tdplay.engines._clock import seconds_for
from tdplay.games import Game, Position
from tdplay.players import Searching
from tdplay.search import DEEPEST

_CLOCKS = (("wtime", "p1time", "winc", "p1inc"), ("btime", "p2time", "binc", "p2inc"))
_NODES_A_SECOND = 1e6  # the search counts time, so a number of nodes is only roughly kept to
_FOR_EVER = 1e9
_MOST_THREADS = 1024


class UCIServer:
    """A search runs on a thread of its own, so that `stop` and `isready` are answered meanwhile."""

    def __init__(self, player: Searching, say: Callable[[str], None]) -> None:
        self._player, self._say, self._threads = player, say, player.threads or 1
        self._position: Position | None = player.game.start()
        self._search: threading.Thread | None = None
        self._may_answer = threading.Event()

    def run(self, lines: Iterable[str]) -> None:
        try:
            for line in lines:
                words = line.split()
                # The protocol says to skip unknown words before a command.
                while words and not hasattr(self, f"on_{words[0]}") and words[0] != "quit":
                    del words[0]
                if words[:1] == ["quit"]:
                    return
                try:
                    if words:
                        getattr(self, f"on_{words[0]}")(*words[1:])
                except ValueError as error:
                    self._say(f"info string error: {' '.join(str(error).split())}")
            if self._search and self._may_answer.is_set():  # the input was a script
                self._search.join()
        finally:
            self.on_stop()

    def on_uci(self, *_: str, protocol: str = "uci") -> None:
        self._say(f"id name tdplay {__version__}\nid author the tdplay developers")
        self._say(
            f"option name Threads type spin default {self._threads} min 1 max {_MOST_THREADS}"
        )
        self._say(f"{protocol}ok")

    def on_ugi(self, *_: str) -> None:
        self.on_uci(protocol="ugi")

    def on_isready(self, *_: str) -> None:
        self._say("readyok")

    def on_ucinewgame(self, *_: str) -> None:
        self.on_position("startpos")

    on_uginewgame = on_ucinewgame

    def on_setoption(self, *words: str) -> None:
        if [word.lower() for word in words[:3]] == ["name", "threads", "value"]:
            self._threads = min(max(int("".join(words[3:])), 1), _MOST_THREADS)

    def on_position(self, *words: str) -> None:
        """After an error there is no position, so that a move for an earlier one is never given."""
        self._position, game = None, self._player.game
        end = words.index("moves") if "moves" in words else len(words)
        if words[:1] not in (("startpos",), ("fen",)):
            raise ValueError("position takes startpos or fen")
        position = _from_fen(game, words[1:end]) if words[0] == "fen" else game.start()
        for move in words[end + 1 :]:
            position = position.play(PASS if move == NULL_MOVE else move)
        self._position = position

    def on_query(self, *words: str) -> None:
        if (position := self._position) is None:
            raise ValueError("there is no position")
        is_over, lead = position.outcome is not None, position.scores[0]
        result = "p1win" if lead > 0 else "p2win" if lead < 0 else "draw"
        answers = {"p1turn": position.mover == 0, "gameover": is_over}
        answer = (answers | {"result": result if is_over else "none"}).get(" ".join(words))
        if answer is None:
            raise ValueError("query takes p1turn, gameover or result")
        self._say(f"response {str(answer).lower()}")

    def on_go(self, *words: str) -> None:
        self.on_stop()
        position = self._position
        if position is None or position.outcome is not None:
            return self._say("bestmove (none)")
        given = {
            name: int(value) for name, value in re.findall(r"(\w+) (-?\d{1,15})\b", " ".join(words))
        }
        depth, seconds = self._limits(given, position.mover)
        if waits := not {"infinite", "ponder"}.isdisjoint(words):
            depth, seconds = None, _FOR_EVER
        self._may_answer.clear() if waits else self._may_answer.set()
        player = Searching(self._player.agent, depth, seconds, self._threads)
        self._search = threading.Thread(target=self._answer, args=(player, position))
        self._search.start()

    def on_stop(self, *_: str) -> None:
        self._may_answer.set()
        # A search that has not begun yet would miss a single request.
        while self._search and self._search.is_alive():
            self._player.agent.stop()
            self._search.join(0.005)

    on_ponderhit = on_stop

    def _limits(self, given: dict[str, int], seat: int) -> tuple[int | None, float | None]:
        left, other_left, gain, other_gain = (given.get(name) for name in _CLOCKS[seat])
        times = [max(given["movetime"], 1) / 1000] if "movetime" in given else []
        if "nodes" in given:
            times.append(max(given["nodes"], 1) / _NODES_A_SECOND)
        if left is not None or other_left is not None:
            clock = (left or other_left or 0) / 1000, (gain or other_gain or 0) / 1000
            times.append(seconds_for(*clock, max(0, given.get("movestogo", 0))))
        if "depth" in given:
            return min(max(given["depth"], 1), DEEPEST), min(times, default=None)
        return (None, min(times)) if times else (self._player.depth, self._player.seconds)

    def _answer(self, player: Searching, position: Position) -> None:
        move = "(none)"
        try:
            move = player.move(position)
        finally:
            self._may_answer.wait()
            self._say(f"bestmove {NULL_MOVE if move == PASS else move.replace(' ', '_')}")


def _from_fen(game: Game, words: tuple[str, ...]) -> Position:
    """The game's own notation, or ranks of P for the first side and p for the other."""
    if len(words) > 1 and "/" in words[0] and re.fullmatch(r"(?:[Pp/]|\d{1,2})+", words[0]):
        cells = re.sub(r"\d+", lambda gap: "." * int(gap[0]), words[0]).replace("/", "")
        marks = cells.translate(str.maketrans("Pp", "XO")) + ("X" if words[1] == "w" else "O")
        return game.position(f'@"{marks}"')
    return game.position(" ".join(words))
