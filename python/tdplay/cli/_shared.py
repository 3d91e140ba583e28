"""What several commands have in common."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from shutil import which
from typing import TYPE_CHECKING, Annotated

import typer

from tdplay import games
from tdplay.games import Game
from tdplay.players import Player

if TYPE_CHECKING:
    from rich.console import Console

PLAYER_HELP = "An agent file, a run folder, random, perfect or mcts:N."

GameOption = Annotated[
    str | None, typer.Option("--game", metavar="GAME", help="Needed when no player is an agent.")
]
ThreadsOption = Annotated[int | None, typer.Option(metavar="N", help="How many threads to use.")]


def console() -> "Console":
    """Prints text as it is: paths and moves are never read as markup."""
    from rich.console import Console  # slow to import, and not every command needs it

    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def game_for(name: str | None, *players: Player) -> Game:
    """The game that is named, or else the one that the agents among the players know."""
    known = [player.game for player in players if hasattr(player, "game")]
    if name is None and not known:
        raise ValueError(f"say which game with --game: {' or '.join(games.names())}")
    game = games.game(known[0] if name is None else name)
    for other in known:
        if other is not game:
            raise ValueError(f"an agent that plays {other.name} cannot play {game.name}")
    return game


def command_line(*arguments: str | Path) -> str:
    """A tdplay command that can be pasted into this shell, even if its venv is not active."""
    started = Path(sys.argv[0])
    program = [sys.executable, "-m", "tdplay"]
    if started.stem == "tdplay":
        program = ["tdplay" if which("tdplay") == str(started) else str(started)]
    words = [*program, *map(str, arguments)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
