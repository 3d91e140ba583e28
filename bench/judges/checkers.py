"""Checkers against py-draughts' alpha-beta engine at depth 6.

The engine's replies are not cached: each depends on the tables that its earlier searches filled.
"""

import random
from functools import partial
from typing import NamedTuple, cast

from draughts import Color, Move, SimpleEngine
from draughts.boards._core import CORE_AMERICAN
from draughts.boards.american import Board as AmericanBoard
from loguru import logger

import tdplay
from bench.judges import workers
from tdplay.players import Player

ENGINE_DEPTH = 6
OPENING_PLIES = 3

logger.disable("draughts")


class Tally(NamedTuple):
    """From the view of the player being judged."""

    wins: int
    draws: int
    losses: int

    @property
    def score(self) -> float:
        """The share of games won, with a draw as half."""
        return (self.wins + self.draws / 2) / sum(self)


class _EnglishBoard(AmericanBoard):
    @property
    def legal_moves(self) -> list[Move]:
        return self._legal_moves_from_core(CORE_AMERICAN, max_capture=False)

    @property
    def is_draw(self) -> bool:
        # The stock board stops at 40 plies, not 40 moves each; its engine would stop thinking too.
        return self.halfmove_clock >= 80 or self.is_threefold_repetition


def score(
    player: Player, games: int = 100, seed: int = 0, *, processes: int | None = None
) -> Tally:
    """Play each random opening from both sides. None repeats until all have been played."""
    openings = _openings(tdplay.game("checkers").start(), OPENING_PLIES)
    random.Random(seed).shuffle(openings)
    results = workers.outcomes(partial(_play, player, openings), games, processes)
    return Tally(results.count(1), results.count(0), results.count(-1))


def _openings(position: tdplay.Position, plies: int) -> list[list[str]]:
    if plies == 0:
        return [[]]
    return [
        [move, *rest]
        for move in sorted(position.legal_moves())
        for rest in _openings(position.play(move), plies - 1)
    ]


def _play(player: Player, openings: list[list[str]], number: int) -> int:
    # The engine's board is the referee, so a fault in our rules cannot award us a game.
    board = _EnglishBoard()
    board.turn = Color.BLACK
    players_colour = (Color.BLACK, Color.WHITE)[number % 2]
    position = tdplay.game("checkers").start()
    engine = SimpleEngine(depth_limit=ENGINE_DEPTH)
    opening = iter(openings[number // 2 % len(openings)])
    while legal := {_name(move): move for move in board.legal_moves}:
        if board.is_draw:
            return 0
        move = next(opening, None)
        if move is None and board.turn == players_colour:
            move = player.move(position)
        elif move is None:
            move = _name(cast(Move, engine.get_best_move(board)))
        if move not in legal:
            raise ValueError(f"{move} is not legal in {position.notation}")
        board.push(legal[move])
        position = position.play(move)
    return -1 if board.turn == players_colour else 1


def _name(move: Move) -> str:
    return ("x" if move.captured_list else "-").join(str(square + 1) for square in move.square_list)
