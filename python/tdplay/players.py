"""Reference players and outside engines. Any object with `move(position)` can play too."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated, Any, Protocol

from msgspec import Meta

from tdplay import _core, games
from tdplay._backends.base import Backend
from tdplay._backends.game import GameBackend
from tdplay._engines import Engine, EngineError, is_command
from tdplay._util.settings import NonNegative, NonNegativeInt, checked, suggestion
from tdplay._util.visibility import HidesInternals, internal
from tdplay.config import Config
from tdplay.features import OneHot
from tdplay.games import Game, Position
from tdplay.games._game import native_position
from tdplay.learners import TD
from tdplay.models import Linear
from tdplay.policies import Greedy
from tdplay.search import Analysis, limits

__all__ = [
    "MCTS",
    "Engine",
    "EngineError",
    "Material",
    "Perfect",
    "Player",
    "Random",
    "Searching",
    "by_name",
]


class Player(Protocol):
    """Anything that can play in `tdplay.match`: an object with a `move` method."""

    def move(self, position: Position, /) -> str:
        """One of `position.legal_moves()`."""


class Searcher(Protocol):
    """What `Searching` needs of an agent."""

    @property
    def game(self) -> Game: ...
    @property
    def config(self) -> Config: ...
    def move(
        self, position: Position, *, depth: int | None, seconds: float | None, threads: int | None
    ) -> str: ...
    def search(
        self, position: Position, *, depth: int | None, seconds: float | None, threads: int | None
    ) -> Analysis: ...
    def stop(self) -> None: ...


class _Reference(metaclass=HidesInternals):
    """`seed` serves `move` alone: matches and training bring their own."""

    def __init__(self, seed: int = 0) -> None:
        self._seed: int = checked("seed", seed, NonNegativeInt)
        self._moves_made = 0

    def move(self, position: Position) -> str:
        """The move that it plays in this position."""
        native = native_position(position)
        self._moves_made += 1
        player = position.game.native.player(self.native_spec())
        return player.move(native, self._seed, self._moves_made)

    @internal
    def native_spec(self) -> _core.PlayerSpec:
        raise NotImplementedError

    def __str__(self) -> str:
        """The text that `by_name` reads."""
        return type(self).__name__.lower()


class Random(_Reference):
    """A player for which every legal move is equally likely."""

    def native_spec(self) -> _core.PlayerSpec:
        return _core.PlayerSpec.random()


class Perfect(_Reference):
    """Perfect tic-tac-toe: any of the moves that keep the game's value."""

    def native_spec(self) -> _core.PlayerSpec:
        return _core.PlayerSpec.perfect()


class MCTS(_Reference):
    """Monte Carlo tree search with UCB1 and random rollouts, `simulations` for each move."""

    def __init__(self, simulations: int = 1000, exploration: float = 1.4, seed: int = 0) -> None:
        super().__init__(seed)
        self.simulations: int = checked(
            "simulations", simulations, Annotated[int, Meta(ge=1, le=10**7)]
        )
        self.exploration: float = checked("exploration", exploration, NonNegative)

    def native_spec(self) -> _core.PlayerSpec:
        return _core.PlayerSpec.mcts(self.simulations, self.exploration)

    def __str__(self) -> str:
        exploration = "" if self.exploration == MCTS().exploration else f":{self.exploration}"
        return f"mcts:{self.simulations}{exploration}"


class Searching:
    """An agent that searches `depth` moves ahead, or for `seconds`, on every move.

    Use it wherever a player is wanted, as in `tdplay.match(Searching(agent, 4), other)`.
    """

    threads: int | None = None

    def __init__(
        self,
        agent: Searcher,
        depth: int | None = None,
        seconds: float | None = None,
        threads: int | None = None,
    ) -> None:
        limits(depth, seconds, threads)
        self.agent, self.depth, self.seconds, self.threads = agent, depth, seconds, threads
        self.game = agent.game

    def move(self, position: Position) -> str:
        """The agent's best move, within these limits."""
        return self.agent.move(position, **self._limits())

    def search(self, position: Position) -> Analysis:
        """The agent's analysis, within these limits."""
        return self.agent.search(position, **self._limits())

    def _limits(self) -> dict[str, Any]:
        # An agent's subclass may have a `move` that knows nothing of threads.
        threads = {} if self.threads is None else {"threads": self.threads}
        return {"depth": self.depth, "seconds": self.seconds} | threads


class Material(Searching):
    """Checkers by alpha-beta search on material alone. A king counts as one and a half men."""

    def __init__(self, depth: int = 6, seed: int = 0) -> None:
        self._seed: int = checked("seed", seed, NonNegativeInt)
        config = Config(OneHot(), Linear(), TD(tactics=True), Greedy())
        counter = GameBackend(games.game("checkers"), config, self._seed)
        # Sums of these are exact, so that equal material is a true tie.
        counter.set_weights({"layer0.weight": [[0.25], [0.375], [-0.25], [-0.375]] * 32})
        super().__init__(counter, depth)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.depth, self._seed)

    def __str__(self) -> str:
        return f"material:{self.depth}"


NAMES = {kind.__name__.lower(): kind for kind in (Random, Perfect, MCTS, Material)}


def is_name(text: str) -> bool:
    """Whether this text names a reference player or an engine, and is not a path."""
    return is_command(text) or text.partition(":")[0].strip().lower() in NAMES


def by_name(text: str) -> Player:
    """A reference player from text such as "random" or "mcts:1000".

    The text may come from a file, so it never names an engine.
    """
    name, *arguments = text.strip().lower().split(":")
    if name not in NAMES:
        raise ValueError(
            f"there is no player {name!r}{suggestion(name, NAMES)}; the players are {list(NAMES)}"
        )
    try:
        return NAMES[name](*(int(a) if a.isdecimal() else float(a) for a in arguments))  # type: ignore[arg-type]
    except (TypeError, ValueError) as error:
        raise ValueError(f"cannot make the player {text!r}: {error}") from None


def name_of(player: Player) -> str | None:
    """The text that `by_name` reads, if this is a reference player."""
    return str(player) if type(player) in NAMES.values() else None


def _backend_of(player: object) -> Backend | None:
    owner = player.agent if isinstance(player, Searching) else player
    found = getattr(owner, "backend", owner)
    return found if isinstance(found, Backend) else None


def _has_our_move(player: object) -> bool:
    """A subclass's own `move` must be called, and not bypassed."""
    move = getattr(type(player), "move", None)
    return str(getattr(move, "__module__", "")).startswith("tdplay.")


def is_native(player: Player) -> bool:
    """Whether C++ can play for it, and so on several threads."""
    in_core = isinstance(player, _Reference) or type(_backend_of(player)) is GameBackend
    return in_core and _has_our_move(player)


def batch_chooser(player: object) -> Callable[..., Any] | None:
    """Its function that chooses moves in Python for many games at once, if it has one."""
    chooser = getattr(player, "backend", player)
    return getattr(chooser, "choose", None) if _has_our_move(player) else None


def games_of(*players: Any) -> list[Game]:
    """The game of each player that has one. A task's agent raises ValueError."""

    found = (p.game if _backend_of(p) else getattr(p, "game", None) for p in players)
    return [game for game in found if isinstance(game, Game)]


def require_game(game: Game, *players: object) -> None:
    for own in games_of(*players):
        if own is not game:
            raise ValueError(f"an agent that plays {own.name} cannot play {game.name}")


def native_player(player: Player, game: Game) -> _core.PlayerSpec:
    require_game(game, player)
    if isinstance(player, type) or not callable(getattr(player, "move", None)):
        raise TypeError(f"a player is an object with a move(position) method, not {player!r}")
    if is_native(player):
        if isinstance(player, _Reference):
            return player.native_spec()
        backend = _backend_of(player)
        assert isinstance(backend, GameBackend)
        asked = (
            (player.depth, player.seconds, player.threads) if isinstance(player, Searching) else ()
        )
        return backend.native_spec(*asked)

    def move(native: _core.Position) -> str:
        chosen = player.move(Position(game, native))
        if not isinstance(chosen, str):
            raise TypeError(f"a player's move must be a string, not {chosen!r}")
        return chosen.strip()

    return _core.PlayerSpec.callback(move)


@contextmanager
def holding(*players: object) -> Iterator[None]:
    """Keeps other threads off the agents among these. One order of locking prevents deadlock."""
    with ExitStack() as stack:
        locks = (backend.lock for backend in map(_backend_of, players) if backend)
        for lock in sorted(locks, key=id):
            stack.enter_context(lock)
        yield
