"""tdplay check"""

from typing import Annotated

from typer import Argument, Option

from tdplay.games import check_game


def check(
    game: Annotated[str, Argument(help="A game, such as file.py:MyGame or open_spiel:hex.")],
    games: Annotated[int, Option(metavar="N", help="How many random games to play.")] = 100,
    seed: Annotated[int, Option(metavar="N", help="Fixes those games.")] = 0,
) -> None:
    """Test a game's rules, and show a position where they break a law."""
    check_game(game, games, seed)
    print(f"{game} kept every law in {games:,} random games.")
