"""tdplay match"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tdplay import _recording, matches, ratings
from tdplay._recording import match_result, name_players
from tdplay.cli._output import OverwriteOption, claimed, whole_or_partial
from tdplay.cli._shared import (
    PLAYER_HELP,
    DepthOption,
    GameOption,
    SearchThreadsOption,
    SecondsOption,
    ThreadsOption,
    game_for,
    searching_player,
)
from tdplay.experience._pdn import require_checkers


def match(
    first: Annotated[str, Argument(help=PLAYER_HELP)],
    second: Annotated[str, Argument(help="Its opponent, given in the same way.")],
    others: Annotated[
        list[str] | None, Argument(help="More players, for more seats or for a cross table.")
    ] = None,
    games: Annotated[int, Option(metavar="N", help="How many games to play.")] = 200,
    seed: Annotated[
        int, Option(metavar="N", help="Fixes the openings, the dice and the play.")
    ] = 0,
    game: GameOption = None,
    start: Annotated[
        str | None,
        Option(metavar="POSITION", help="Start each game here, by default with no random moves."),
    ] = None,
    opening_moves: Annotated[
        int | None, Option(metavar="N", help="Random moves at the start of each game.")
    ] = None,
    threads: ThreadsOption = None,
    depth: DepthOption = None,
    seconds: SecondsOption = None,
    search_threads: SearchThreadsOption = None,
    nodes: Annotated[
        int | None, Option(metavar="N", help="A UCI engine searches N nodes a move.")
    ] = None,
    opponent_depth: Annotated[
        int | None, Option(metavar="N", help="As --depth, for the second player.")
    ] = None,
    opponent_seconds: Annotated[
        float | None, Option(metavar="S", help="As --seconds, for the second player.")
    ] = None,
    opponent_nodes: Annotated[
        int | None, Option(metavar="N", help="As --nodes, for the second player.")
    ] = None,
    pdn: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Write checkers games here.")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Match players, from every seat and varied openings.

    --depth, --seconds, --search-threads and --nodes are for the first player. In a game for two,
    every pair plays. In a game for more, name one opponent for all the other seats, or one for
    each.
    """
    one = searching_player(first, depth, seconds, game, nodes, search_threads)
    other = searching_player(second, opponent_depth, opponent_seconds, game, opponent_nodes)
    rest = [searching_player(source, None, None, game) for source in others or []]
    rules = game_for(game, one, other, *rest)
    options: dict[str, Any] = dict(
        games=games, seed=seed, game=rules, opening_moves=opening_moves, threads=threads
    )
    is_tournament = others and rules.players == 2
    if start is not None:
        if is_tournament or pdn is not None:
            raise ValueError("--start is for a match of two players, without --pdn")
        options["start"] = start
    if is_tournament:
        if pdn is not None:
            raise ValueError("--pdn records a match of two players, and no more")
        entrants = dict(
            zip(_told_apart([first, second, *(others or [])]), [one, other, *rest], strict=True)
        )
        with whole_or_partial(lambda: ratings.tournament(entrants, **options)) as (table, _):
            if isinstance(table, ratings.Tournament):
                print(f"Each row's score in {games:,} games of {rules.name} against each column")
                print(table)
            else:
                for pair, result in table.items():
                    _show(*pair, rules.name, result)
    elif pdn is None:
        with whole_or_partial(lambda: matches.match(one, [other, *rest], **options)) as (result, _):
            _show(first, " and ".join([second, *(others or [])]), rules.name, result)
    else:
        require_checkers(rules)
        with (
            claimed(pdn, overwrite),
            whole_or_partial(lambda: _recording.record(one, other, **options)) as (played, _),
        ):
            name_players(played, (first, second))
            played.write_pdn(pdn)
            _show(first, second, rules.name, match_result(played))


def _show(first: str, second: str, game: str, result: matches.MatchResult) -> None:
    print(f"{first} against {second}, {result.games:,} games of {game}\n{result}")


def _told_apart(names: list[str]) -> list[str]:
    """One agent may take part twice, as with and without search."""
    return [
        f"{name} (player {place})" if names.count(name) > 1 else name
        for place, name in enumerate(names, 1)
    ]
