"""Reference players. Any object with a `move(position)` method can play as well."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated, Protocol

from msgspec import Meta

from tdplay import _core
from tdplay._settings import NotNegative, Tally, checked, suggestion
from tdplay.games import Game, Position, native_position
from tdplay.search import limits

if TYPE_CHECKING:
    from tdplay.game_agent import GameAgent


class Player(Protocol):
    def move(self, position: Position, /) -> str: ...


class _Reference:
    """`seed` serves `move` alone: matches and training bring their own."""

    def __init__(self, seed: int = 0) -> None:
        self._seed: int = checked("seed", seed, Tally)
        self._moves_made = 0

    def move(self, position: Position) -> str:
        native = native_position(position)
        self._moves_made += 1
        player = position.game._native.player(self._spec())
        return player.move(native, self._seed, self._moves_made)

    def _spec(self) -> _core.PlayerSpec:
        raise NotImplementedError

    def __str__(self) -> str:
        """The text that `by_name` reads."""
        return type(self).__name__.lower()


class Random(_Reference):
    """Every legal move is equally likely."""

    def _spec(self) -> _core.PlayerSpec:
        return _core.PlayerSpec.random()


class Perfect(_Reference):
    """Perfect tic-tac-toe: any of the moves that keep the game's value."""

    def _spec(self) -> _core.PlayerSpec:
        return _core.PlayerSpec.perfect()


class MCTS(_Reference):
    """Monte Carlo tree search with UCB1 and random rollouts, `simulations` for each move."""

    def __init__(self, simulations: int = 1000, exploration: float = 1.4, seed: int = 0) -> None:
        super().__init__(seed)
        self.simulations: int = checked(
            "simulations", simulations, Annotated[int, Meta(ge=1, le=10**7)]
        )
        self.exploration: float = checked("exploration", exploration, NotNegative)

    def _spec(self) -> _core.PlayerSpec:
        return _core.PlayerSpec.mcts(self.simulations, self.exploration)

    def __str__(self) -> str:
        exploration = "" if self.exploration == MCTS().exploration else f":{self.exploration}"
        return f"mcts:{self.simulations}{exploration}"


class Searching:
    """An agent that looks ahead on every move, for matches."""

    def __init__(
        self, agent: GameAgent, depth: int | None = None, seconds: float | None = None
    ) -> None:
        limits(depth, seconds)
        self.agent, self.depth, self.seconds = agent, depth, seconds
        self.game = agent.game

    def move(self, position: Position) -> str:
        return self.agent.move(position, depth=self.depth, seconds=self.seconds)

    @property
    def _weights_lock(self) -> object:
        return self.agent._weights_lock

    def _spec(self) -> _core.PlayerSpec:
        return self.agent._spec(self.depth, self.seconds)


class Material(Searching):
    """Checkers by alpha-beta search on material alone. A king counts as one and a half men."""

    def __init__(self, depth: int = 6, seed: int = 0) -> None:
        from tdplay import GameAgent, features, learners, models

        counter = GameAgent(
            "checkers",
            features=features.OneHot(),
            model=models.Linear(),
            learner=learners.TD(tactics=True),
            seed=seed,
        )
        # Sums of these are exact, so that equal material is a true tie.
        counter.set_weights({"layer0.weight": [[0.25], [0.375], [-0.25], [-0.375]] * 32})
        super().__init__(counter, depth)

    def __str__(self) -> str:
        return f"material:{self.depth}"


NAMES = {kind.__name__.lower(): kind for kind in (Random, Perfect, MCTS, Material)}


def is_name(text: str) -> bool:
    """Whether this text is for `by_name`, and not a path."""
    return text.partition(":")[0].strip().lower() in NAMES


def by_name(text: str) -> Player:
    """A reference player from text such as "random" or "mcts:1000"."""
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


def is_native(player: Player) -> bool:
    """Whether C++ can play for it, and so on several threads. A subclass's own `move` counts."""
    move = getattr(type(player), "move", None)
    if hasattr(getattr(player, "agent", player), "_choose"):
        return False
    return hasattr(player, "_spec") and getattr(move, "__module__", "").startswith("tdplay.")


def is_batched(player: object) -> bool:
    """Whether it chooses moves in Python for many games at once."""
    move = getattr(type(player), "move", None)
    return hasattr(player, "_choose") and getattr(move, "__module__", "").startswith("tdplay.")


def games_of(*players: object) -> list[Game]:
    """The game of each player that has one. A task's agent raises ValueError."""
    from tdplay.agent import Agent

    found = (p.game if isinstance(p, Agent) else getattr(p, "game", None) for p in players)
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
        spec: _core.PlayerSpec = player._spec()  # type: ignore[attr-defined]
        return spec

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
        locks = (getattr(player, "_weights_lock", None) for player in players)
        for lock in sorted(filter(None, locks), key=id):
            stack.enter_context(lock)
        yield
