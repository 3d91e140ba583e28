"""tdplay match"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tdplay import matches, ratings
from tdplay.cli._shared import (
    PLAYER_HELP,
    DepthOption,
    GameOption,
    SecondsOption,
    ThreadsOption,
    game_for,
    searching_player,
)
from tdplay.experience._recording import match_result, record_as_pdn


def match(
    first: Annotated[str, Argument(help=PLAYER_HELP)],
    second: Annotated[str, Argument(help="Its opponent, given in the same way.")],
    others: Annotated[
        list[str] | None, Argument(help="More players, for a cross table and ratings.")
    ] = None,
    games: Annotated[int, Option(metavar="N", help="How many games to play.")] = 200,
    seed: Annotated[
        int, Option(metavar="N", help="Fixes the openings, the dice and the play.")
    ] = 0,
    game: GameOption = None,
    opening_moves: Annotated[
        int | None, Option(metavar="N", help="Random moves at the start of each game.")
    ] = None,
    threads: ThreadsOption = None,
    depth: DepthOption = None,
    seconds: SecondsOption = None,
    opponent_depth: Annotated[
        int | None, Option(metavar="N", help="As --depth, for the second player.")
    ] = None,
    opponent_seconds: Annotated[
        float | None, Option(metavar="S", help="As --seconds, for the second player.")
    ] = None,
    pdn: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Write checkers games here.")
    ] = None,
) -> None:
    """Match two players, from both seats and varied openings.

    --depth and --seconds are for the first player. With three or more, every pair plays.
    """
    one = searching_player(first, depth, seconds, game)
    other = searching_player(second, opponent_depth, opponent_seconds, game)
    rest = [searching_player(source, None, None, game) for source in others or []]
    rules = game_for(game, one, other, *rest)
    options: dict[str, Any] = dict(
        games=games, seed=seed, game=rules, opening_moves=opening_moves, threads=threads
    )
    if others:
        if pdn is not None:
            raise ValueError("--pdn records a match of two players, and no more")
        entrants = dict(
            zip(_told_apart([first, second, *others]), [one, other, *rest], strict=True)
        )
        table = ratings.tournament(entrants, **options)
        print(f"Each row's score in {games:,} games of {rules.name} against each column\n{table}")
        return
    if pdn is None:
        result = matches.match(one, other, **options)
    else:
        result = match_result(record_as_pdn(pdn, (first, second), one, other, **options))
    print(f"{first} against {second}, {result.games:,} games of {rules.name}\n{result}")


def _told_apart(names: list[str]) -> list[str]:
    """One agent may take part twice, as with and without search."""
    return [
        f"{name} (player {place})" if names.count(name) > 1 else name
        for place, name in enumerate(names, 1)
    ]
