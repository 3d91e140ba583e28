"""tdplay match"""

from typing import Annotated

from typer import Argument, Option

from tdplay import matches
from tdplay.cli._shared import PLAYER_HELP, GameOption, ThreadsOption, game_for
from tdplay.runs import load_player


def match(
    first: Annotated[str, Argument(help=PLAYER_HELP)],
    second: Annotated[str, Argument(help="Its opponent, given in the same way.")],
    games: Annotated[int, Option(metavar="N", help="How many games to play.")] = 200,
    seed: Annotated[int, Option(metavar="N", help="Fixes the openings and the play.")] = 0,
    game: GameOption = None,
    opening_moves: Annotated[
        int | None, Option(metavar="N", help="Random moves at the start of each game.")
    ] = None,
    threads: ThreadsOption = None,
) -> None:
    """Match two players, from both seats and varied openings."""
    one, other = load_player(first), load_player(second)
    rules = game_for(game, one, other)
    result = matches.match(
        one, other, games, seed, game=rules, opening_moves=opening_moves, threads=threads
    )
    print(f"{first} against {second}, {result.games:,} games of {rules.name}\n{result}")
