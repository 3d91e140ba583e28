"""Games by name or from your own rules, and the checks that need only the rules."""

import copyreg
import time
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import astuple

from tdplay import _core
from tdplay._util.settings import Count, NonNegativeInt, Settings, checked, suggestion
from tdplay._util.system import require_package
from tdplay.games import catalogue
from tdplay.games._game import USER_PREFIX, Game, Position, native_position
from tdplay.games.catalogue import GameEntry
from tdplay.games.user_games import OpenSpielGame, PlainGame, from_source

__all__ = [
    "Game",
    "Playouts",
    "Position",
    "check_game",
    "compiled",
    "game",
    "names",
    "perft",
    "playouts",
]


def names() -> list[str]:
    """The names of the built-in games."""
    return list(catalogue.ENTRIES)


def is_built_in(source: Any) -> bool:
    """Whether this is the name of a built-in game, with or without parameters."""
    return isinstance(source, str | int) and catalogue.entry_for(str(source)) is not None


def is_game(source: Any) -> bool:
    """Whether this is for `tdplay.game`, and not for `tdplay.env`."""
    if is_built_in(source):
        return True
    if isinstance(source, str):
        return ".py:" in source or source.startswith("open_spiel:")
    return isinstance(source, Game) or any(
        hasattr(source, name) for name in ("successors", "mover", "new_initial_state")
    )


def is_code(source: Any) -> bool:
    """Whether this is a game that is not built in, so that making it runs code."""
    if isinstance(source, Game):
        return not source.is_built_in
    return is_game(source) and not is_built_in(source)


def saved_game(saved_name: str, given: Any = None) -> Game:
    """The game that a file names. It imports nothing, so a user's game must be `given`."""
    if given is None and not is_built_in(saved_name):
        if not saved_name.startswith(USER_PREFIX):
            raise ValueError(f"there is no game {saved_name!r}; the games are {names()}")
        raise ValueError(
            f"its game, {saved_name.removeprefix(USER_PREFIX)}, is code, which files do not hold: "
            "pass it again, as game=... or --game"
        )
    found = game(saved_name if given is None else given)
    if found.saved_name != saved_name:
        raise ValueError(f"it is for {saved_name.removeprefix(USER_PREFIX)}, not for {found.name}")
    return found


def game(name: Any, *, gammons: bool = True, **parameters: int) -> Game:
    """The game that `name` stands for.

    That is a built-in game by name; your own, as a class, an instance or "file.py:Name"; or
    OpenSpiel's, as itself or "open_spiel:name". Without `gammons`, backgammon is played for one
    point. A built-in game's `parameters`, if it has any, may also be written in its name, as
    "name(size=9)".
    """
    if not gammons:
        if not game(name).entry.is_backgammon:
            raise ValueError("only backgammon has gammons")
        name = catalogue.ONE_POINT_BACKGAMMON.name
    if is_built_in(name) and (entry := catalogue.entry_for(str(name))):
        return _built_in(entry, entry.parameters_in(str(name), parameters))
    if not is_game(name):
        raise ValueError(
            f"there is no game {name!r}{suggestion(str(name), names())}; the games are {names()}"
        )
    if parameters:
        raise ValueError(f"only a built-in game's name takes parameters: {list(parameters)}")
    return name if isinstance(name, Game) else from_source(name)


@cache
def _built_in(entry: GameEntry, parameters: Settings) -> Game:
    """Positions belong to one `Game`, so equal parameters must give the same one."""
    native = _core.make_game(entry.name, astuple(parameters))
    name = entry.name_with(parameters)
    return Game(native, entry if name == entry.name else entry.variants or entry, name)


@cache
def compiled(rules: Any) -> Game:
    """Compiles plain functions over a fixed-size NumPy state with Numba. See docs/your-own-game.md.

    `rules` is a module, or a class that only groups the functions and settings.
    """
    require_package("numba", "a compiled game", extra="numba")
    from tdplay.games.user_games._compiled import CompiledGame

    copyreg.pickle(CompiledGame, _reduced)
    return CompiledGame(rules)


def _reduced(made: Any) -> tuple[Any, ...]:
    """A pickle holds what a game was made from."""
    return (compiled, (made.rules,)) if made.source is None else (game, (made.source,))


for _kind in (Game, PlainGame, OpenSpielGame):
    copyreg.pickle(_kind, _reduced)

_as_game = game


def perft(position: Position, depth: int) -> int:
    """Counts the sequences of exactly `depth` moves from a position."""
    depth = checked("depth", depth, Annotated[int, Meta(ge=0, le=100)])
    return native_position(position).perft(depth)


@dataclass(frozen=True)
class Playouts:
    """What `tdplay.playouts` counted: games, moves (`steps`), time and results.

    `wins` and `mean_scores` are by seat. A win is a score above all the others.
    """

    games: int
    steps: int
    seconds: float
    first_wins: int
    second_wins: int
    draws: int
    wins: tuple[int, ...] = ()
    mean_scores: tuple[float, ...] = ()


def playouts(game: Any, games: int, seed: int = 0) -> Playouts:
    """Plays uniformly random games on one thread."""
    games, seed = checked("games", games, Count), checked("seed", seed, NonNegativeInt)
    rules, started = _as_game(game), time.perf_counter()
    steps, wins, sums = rules.native.playouts(games, seed)
    seconds = time.perf_counter() - started
    by_seat = tuple(wins[: rules.players]), tuple(each / games for each in sums[: rules.players])
    return Playouts(games, steps, seconds, wins[0], wins[1], games - sum(wins), *by_seat)


def check_game(game: Any, games: int = 100, seed: int = 0) -> None:
    """Plays random games, and raises ValueError with a position if the rules break a law."""
    _as_game(game).native.check_laws(
        checked("games", games, Count), checked("seed", seed, NonNegativeInt)
    )
