"""Games that users write: a Python class, functions for Numba, or a game of OpenSpiel."""

import importlib.util
import sys
from functools import cache
from pathlib import Path
from typing import Any

from tdplay.games._game import Game
from tdplay.games.user_games._description import UserGame
from tdplay.games.user_games._open_spiel import OpenSpielGame, OpenSpielRules
from tdplay.games.user_games._plain import PlainGame
from tdplay.games.user_games._replays import Replays
from tdplay.games.user_games._small import SmallGame, small_game

__all__ = [
    "OpenSpielGame",
    "PlainGame",
    "Replays",
    "SmallGame",
    "UserGame",
    "from_source",
    "small_game",
]

# Positions belong to one `Game`, so the same rules must always give the same one.
_games: dict[object, Game] = {}


def from_source(source: Any) -> Game:
    """From a class, an instance, "file.py:Name" or "open_spiel:name"."""
    if isinstance(source, str):
        return _from_text(source)
    rules = source() if isinstance(source, type) else source
    if type(rules).__module__.startswith("pyspiel"):
        return _from_text(f"open_spiel:{rules}")
    settings = getattr(rules, "__dict__", True)
    key = source if isinstance(source, type) else id(rules) if settings else type(rules)
    if key not in _games:
        _games[key] = PlainGame(rules)
    return _games[key]


def _from_text(text: str) -> Game:
    if text.startswith("open_spiel:"):
        if text not in _games:
            rules = OpenSpielRules(text.partition(":")[2])
            text = rules.name  # one game has several spellings
            if text not in _games:
                _games[text] = OpenSpielGame(rules)
    else:
        file, _, name = text.rpartition(":")
        path = Path(file).resolve()
        text = f"{path}:{name}"
        found = getattr(_module_at(path), name, None)
        if found is None:
            raise ValueError(f"{file} has no class or game named {name!r}")
        _games[text] = found if isinstance(found, Game) else from_source(found)
    _games[text].source = text
    return _games[text]


@cache
def _module_at(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(
        f"tdplay_user_{path.stem}_{len(sys.modules)}", path
    )
    assert spec is not None and spec.loader is not None
    # As under `python file.py`, it can import the files beside it, now or later.
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
