"""All that defines a run, as config.toml holds it, and how several sources of it combine."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import msgspec

from tdplay import envs, games
from tdplay._backends.training import Seat, Unit, amount_of_work
from tdplay._engines import is_command
from tdplay._util.settings import NonNegativeInt, Positive, Threads, checked, parsed, suggestion
from tdplay._util.system import PathLike
from tdplay.config import Config, preset, read_toml
from tdplay.config._presets import game_preset
from tdplay.envs import Env
from tdplay.games import Game

VERSION = 1
GAME_BUDGET = {"seconds": 60}
TASK_BUDGET = {"steps": 500_000}
UNITS = (*get_args(Unit), "episodes")  # the last is another name for games
PARTS = Config.__struct_fields__

# Any subset of the contents of a config.toml.
Layer = Mapping[str, Any]

_OPTIONS: dict[str, Any] = {
    "game": str,
    "seed": NonNegativeInt,
    "threads": Threads,
    "opponent": str,
    "seat": Seat,
    "starts": tuple[str, ...],
    "added": Positive,
}
_KEYS = ("version", "preset", *_OPTIONS, *UNITS, *PARTS)
# Where a layer from a file holds a `game` that is code. It is only ever quoted in a message.
_UNIMPORTED = "game in a file"
# Likewise for an `opponent` that is an engine's command.
_UNSTARTED = "opponent in a file"


class RunSettings(msgspec.Struct, frozen=True, kw_only=True):
    """The settings of a run folder. It ends when the agent's count of `unit` reaches `goal`."""

    game: str  # or task
    unit: Unit
    goal: float
    added: float | None = None  # by how much the run was last extended
    seed: int = 0
    threads: int | None = None
    opponent: str | None = None
    seat: int | None = None
    starts: tuple[str, ...] = ()
    config: Config

    @property
    def budget(self) -> float:
        """The part of the goal that was last asked for."""
        return self.added or self.goal

    def to_dict(self) -> dict[str, Any]:
        """The settings as config.toml holds them."""
        options = {name: getattr(self, name) for name in _OPTIONS}
        given = {name: value for name, value in options.items() if value not in (None, ())}
        return {"version": VERSION, **given, self.unit: self.goal, **self.config.to_dict()}


def subject(name: str) -> Game | Env:
    """The game or the task of that name."""
    return games.game(name) if games.is_game(name) else envs.env(name)


def names_code(name: Any) -> bool:
    """Whether making this game or task imports what it names, as "module:Task-v0" does."""
    return isinstance(name, str) and (games.is_code(name) or ":" in name)


def read_layer(path: PathLike) -> Layer:
    """The settings in a TOML file. A game or task that is code must be named by another layer."""
    return file_layer(read_toml(path), path)


def file_layer(contents: Layer, path: PathLike) -> Layer:
    """A file may be a stranger's, so the code that it names is never run."""
    layer = dict(contents)
    try:
        _check_keys(layer)
    except ValueError as error:
        raise ValueError(f"{Path(path)}: {error}") from None
    if names_code(layer.get("game")):
        layer[_UNIMPORTED] = f"the game of {Path(path)}, {layer.pop('game')!r},"
    if is_command(layer.get("opponent")):
        layer[_UNSTARTED] = layer.pop("opponent")
    return layer


def engine_named_again(saved: Layer, *layers: Layer) -> Layer:
    """The opponent that a file could not name, if the caller's layers name the same one."""
    named = [layer["opponent"] for layer in layers if "opponent" in layer]
    return {"opponent": named[-1]} if named and named[-1] == saved.get(_UNSTARTED) else {}


def game_in(*layers: Layer) -> Any:
    """The last game or task that is given, if any."""
    named = [layer["game"] for layer in layers if "game" in layer]
    last = next((layer for layer in reversed(layers) if layer.keys() & {"game", _UNIMPORTED}), {})
    if last and "game" not in last and not (named and names_code(named[-1])):
        raise ValueError(
            f"{last[_UNIMPORTED]} is code, which is never imported from a file: if you trust it, "
            'name it again as the command\'s argument, or in Python as {"game": ...}'
        )
    return named[-1] if named else None


def _check_keys(layer: Layer) -> None:
    if (version := layer.get("version", VERSION)) != VERSION:
        raise ValueError(f"its format is version {version!r}, and this tdplay reads {VERSION}")
    if unknown := sorted(layer.keys() - {*_KEYS, _UNIMPORTED, _UNSTARTED}):
        hint = suggestion(unknown[0], _KEYS) or f"; the settings are {', '.join(_KEYS)}"
        raise ValueError(f"unknown setting {unknown[0]!r}{hint}")
    if len(layer.keys() & UNITS) > 1:
        raise ValueError("give only one budget: seconds, games, episodes or steps")


def budget_in(*layers: Layer) -> tuple[Unit, float] | None:
    """The last budget that is given."""
    for layer in reversed(layers):
        if layer.keys() & UNITS:
            count = layer.get("games", layer.get("episodes"))
            return amount_of_work("a run", layer.get("seconds"), count, layer.get("steps"))
    return None


def resolve(*layers: Layer) -> RunSettings:
    """Later layers beat earlier ones, and all beat the preset."""
    merged: dict[str, Any] = {}
    for layer in layers:
        _check_keys(layer)
        if layer.keys() & UNITS:
            merged.pop("added", None)
        if "opponent" in layer:
            merged.pop(_UNSTARTED, None)
        merged |= layer
    if _UNSTARTED in merged:
        raise ValueError(
            f"the opponent {merged[_UNSTARTED]!r} is code, which is never run from a file: if you "
            'trust it, name it again with --opponent or --set, or in Python as {"opponent": ...}'
        )
    if games.is_built_in(merged.get("game")):
        merged["game"] = str(merged["game"])  # TOML reads 2048 as a number
    options = {
        name: checked(name, merged[name], kind) for name, kind in _OPTIONS.items() if name in merged
    }
    if game_in(*layers) is None:
        raise ValueError(
            f"name a game to train ({', '.join(games.names())}), or a task such as CartPole-v1"
        )
    game = subject(options["game"])

    chosen = merged.get("preset", "default")
    changed = {name: layer[name] for layer in layers for name in PARTS if name in layer}
    config = (
        game_preset(game, chosen, changed) if isinstance(game, Game) else preset(game.name, chosen)
    )
    for layer in layers:
        parts = {name: layer[name] for name in PARTS if name in layer}
        # A complete file takes nothing from the default preset, which a later version may change.
        stands_alone = "preset" not in merged and all(_has_type(parts.get(name)) for name in PARTS)
        config = parsed(parts, Config) if stands_alone else config.updated(parts)

    budget = budget_in(GAME_BUDGET if isinstance(game, Game) else TASK_BUDGET, *layers)
    assert budget
    return RunSettings(**options, unit=budget[0], goal=budget[1], config=config)


def _has_type(part: Any) -> bool:
    return isinstance(part, Mapping) and "type" in part


def first_difference(old: Any, new: Any, name: str = "") -> str | None:
    """Describes a setting in which two results of `to_dict` differ."""
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        found = (
            first_difference(old.get(key), new.get(key), f"{name}.{key}".lstrip("."))
            for key in {**old, **new}
        )
        return next(filter(None, found), None)
    if old == new:
        return None
    was, now = ("unset" if value is None else repr(value) for value in (old, new))
    return f"its {name} is {was}, not {now}"
