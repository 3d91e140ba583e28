"""What several commands have in common."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from shutil import which
from typing import Annotated

import typer

from tdplay import games
from tdplay._engines import is_command
from tdplay._util.tables import aligned
from tdplay.agents import GameAgent, TaskAgent
from tdplay.games import Game
from tdplay.players import Engine, Player, Searching, games_of, require_game
from tdplay.runs import load_player

PLAYER_HELP = (
    "An agent file, a run folder, a built-in game's name for its shipped agent, random, perfect, "
    "mcts:N, material:N, gtp:COMMAND or uci:COMMAND."
)

GameOption = Annotated[
    str | None,
    typer.Option(
        "--game",
        metavar="GAME",
        help="Needed when no player is an agent, and for file.py:MyGame or open_spiel:name.",
    ),
]
ThreadsOption = Annotated[int | None, typer.Option(metavar="N", help="How many threads to use.")]
SearchThreadsOption = Annotated[
    int | None, typer.Option(metavar="N", help="The agent searches on N threads (default: 1).")
]
MoneyOption = Annotated[
    bool, typer.Option("--money", help="Value a backgammon position from a match as money play.")
]
DepthOption = Annotated[
    int | None, typer.Option(metavar="N", help="The agent searches N moves ahead.")
]
SecondsOption = Annotated[
    float | None, typer.Option(metavar="S", help="The agent searches for S seconds a move.")
]


def searching_player(
    source: str,
    depth: int | None,
    seconds: float | None,
    game: str | None = None,
    nodes: int | None = None,
    threads: int | None = None,
) -> Player:
    """The player that `source` names. An agent comes as `Searching`, greedy without limits."""
    if is_command(source):
        engine = Engine.from_text(source, nodes=nodes, depth=depth, seconds=seconds)
        return searching(engine, source, None, None, threads)
    if nodes is not None:
        raise ValueError(f"only a UCI engine takes a number of nodes, and {source} is not one")
    player = load_player(source, game)
    if isinstance(player, TaskAgent):
        raise ValueError(
            f"{source} learns the task {player.name}, and plays no game: "
            f"try {command_line('evaluate', source)}"
        )
    return searching(player, source, depth, seconds, threads)


def searching(
    player: Player,
    source: str,
    depth: int | None,
    seconds: float | None,
    threads: int | None = None,
) -> Player:
    if isinstance(player, GameAgent):
        return Searching(player, depth, seconds, threads)
    if threads is not None:
        raise ValueError(f"only an agent searches on threads, and {source} is not one")
    if depth is not None or seconds is not None:
        raise ValueError(f"only an agent takes a depth or seconds, and {source} is not one")
    return player


def game_for(name: str | None, *players: Player) -> Game:
    """The game that is named, or else the one that the agents among the players know."""
    known = games_of(*players)
    if name is None and not known:
        raise ValueError(f"say which game with --game: {' or '.join(games.names())}")
    game = games.game(known[0] if name is None else name)
    require_game(game, *players)
    return game


def print_table(rows: Sequence[Sequence[str]]) -> None:
    print(aligned(rows))


def command_line(*arguments: str | Path) -> str:
    """A tdplay command that can be pasted into this shell, even if its venv is not active."""
    started = Path(sys.argv[0])
    program = [sys.executable, "-m", "tdplay"]
    if started.stem == "tdplay":
        program = ["tdplay" if which("tdplay") == str(started) else str(started)]
    words = [*program, *map(str, arguments)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
