"""Matches by the protocol of the games that have no tuning, and their outside opponents."""

import random
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import tdplay
from bench.judges import workers
from tdplay.players import MCTS, Engine, Player, Searching

OPENING_PLIES = 4

type Opponent = Callable[[], AbstractContextManager[Player]]
"""Makes a player for one pair of games, in the process that plays them."""


def rhino(depth: int, exact: int | None = None) -> Opponent:
    """GRhino with no book and no noise. It plays perfectly from `exact` empty cells."""
    ending = exact or depth
    return lambda: Engine(f"gtp-rhino -b 0 -r 0 -m {depth} -e {ending} -w {ending}", "gtp")


def fairy(nodes: int) -> Opponent:
    return lambda: Engine("fairy-stockfish", "uci", nodes=nodes, options={"Hash": 4})


def mcts(simulations: int) -> Opponent:
    return fixed(MCTS(simulations))


def fixed(player: Player) -> Opponent:
    return lambda: nullcontext(player)


def score(
    player: tdplay.Agent | Searching,
    opponent: Opponent,
    games: int = 100,
    seed: int = 0,
    *,
    processes: int | None = None,
) -> float:
    """The share of games won, with a draw as half. Each opening is played from both sides."""
    starts = openings(player.game, (games + 1) // 2, random.Random(seed))

    def points(pair: int) -> float:
        count = min(2, games - 2 * pair)
        with opponent() as other:
            result = tdplay.match(
                player, other, count, seed * games + pair, start=starts[pair], threads=1
            )
        return result.score * count

    return sum(workers.outcomes(points, len(starts), processes)) / games


def openings(game: tdplay.Game, count: int, rng: random.Random) -> list[tdplay.Position]:
    """They differ, unless the game has too few."""
    found: list[tdplay.Position] = []
    while len(found) < count:
        for _ in range(20):
            position = game.start()
            for _ in range(OPENING_PLIES):
                position = position.play(rng.choice(position.legal_moves()))
            if position not in found:
                break
        found.append(position)
    return found
