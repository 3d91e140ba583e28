"""Opens a saved dataset of either kind."""

from typing import Any

from tdplay import games
from tdplay._util.settings import parsed
from tdplay._util.system import PathLike
from tdplay.experience import _file
from tdplay.experience._arrays import spec_of
from tdplay.experience._games import Games, GamesHeader
from tdplay.experience._transitions import Transitions, TransitionsHeader, require_same_task

_HEADER: Any = GamesHeader | TransitionsHeader


def load(path: PathLike, *, game: Any = None, env: Any = None) -> Games | Transitions:
    """Reads a saved dataset. It must be of `game` or `env`, if one is given.

    A game that is not built in has to be given.
    """
    try:
        contents, arrays = _file.read(path)
        header = parsed(contents, _HEADER)
        if isinstance(header, TransitionsHeader):
            if game is not None:
                raise ValueError(f"it holds transitions of {header.spec.name}, not games")
            if env is not None:
                require_same_task(header.spec, spec_of(env))
            return Transitions.restored(header.spec, arrays)
        if env is not None:
            raise ValueError(f"it holds games of {header.game}, not a task's transitions")
        return Games.restored(header, arrays, games.saved_game(header.game, game))
    except ValueError as error:
        raise ValueError(f"cannot load {path}: {error}") from None
