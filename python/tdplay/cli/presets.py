"""tdplay presets"""

from typing import Annotated

import msgspec
from typer import Argument

from tdplay import config, games
from tdplay.cli._shared import command_line, print_table
from tdplay.runs._settings import subject


def presets(
    game: Annotated[str | None, Argument(help="A game, or a task such as CartPole-v1.")] = None,
    name: Annotated[str | None, Argument(help="Print this preset, for --config.")] = None,
) -> None:
    """List the presets, or print one as TOML."""
    names = games.names() if game is None else [subject(game).name]
    if name is not None:
        settings = {"game": names[0], **config.preset(names[0], name).to_dict()}
        print(msgspec.toml.encode(settings).decode(), end="")
        return
    rows = [
        [
            "GAME" if games.is_built_in(names[0]) else "TASK",
            "PRESET",
            *map(str.upper, config.Config.__struct_fields__),
        ]
    ]
    for each in names:
        for preset in config.presets(each):
            parts = config.preset(each, preset).to_dict().values()
            rows.append([each, preset, *(part["type"] for part in parts)])
    print_table(rows)
    if game is None:
        print(f"\nFor a task's presets, name it: {command_line('presets', 'CartPole-v1')}")
