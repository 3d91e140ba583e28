"""What random play shows of a game, which its defaults are fitted to."""

import math
from functools import cache
from typing import NamedTuple

from tdplay.games._game import Game
from tdplay.games._played import random_games, replayed

_ENOUGH_MOVES = 2000


class Sample(NamedTuple):
    branching: float  # the mean number of moves in a position
    length: float  # and in a game
    is_endless: bool  # whether some game was ended only by the cap on moves
    centre: float  # of the values
    scale: float  # their spread about that, as a power of 2, by which any float divides exactly


@cache
def sample(game: Game) -> Sample:
    if game.is_scoring:
        played = random_games(game.native, 32, _ENOUGH_MOVES)
    else:
        played = random_games(game.native, 4 if game.holds_gil else 32)
    choices = replayed(game.native, played).columns(0)[3]
    scores = played.by_seat.astype(float)
    # Where rewards come along the way, values run from the whole score down to 0.
    centre = 0.0 if game.native.has_rewards() else float(scores.mean())
    spread = math.sqrt(((scores - centre) ** 2).mean()) or abs(centre) or 1.0
    return Sample(
        float(choices.mean()) if len(choices) else 1.0,
        len(choices) / len(played.moves) or 1.0,
        bool((played.moves >= game.native.move_cap()).any()),
        centre,
        2.0 ** round(math.log2(spread)),
    )
