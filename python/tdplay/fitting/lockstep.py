"""Plays many games side by side, so that a model is asked about a whole batch at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay.fitting.successors import Indices
from tdplay.games import Game, Position, native_position
from tdplay.players import Player, is_batched, native_player

BATCH_GAMES = 2000  # even, so that no pair of games is split


def turns(games: _core.Lockstep) -> Iterator[tuple[Indices, NDArray[np.int8]]]:
    """The unfinished games and their movers, until there are none. The caller makes the moves."""
    while True:
        deciders = games.deciders()
        if not len(which := np.flatnonzero(deciders >= 0)):
            return
        yield which, deciders[which]


def of_position(game: Game, position: Position) -> _core.Lockstep:
    """A batch of one position that has a move to make."""
    native = native_position(position)
    if position.game is not game:
        raise ValueError(f"an agent that plays {game.name} cannot play {position.game.name}")
    if position.outcome is not None:
        raise ValueError("the game is over, so there is no move to make")
    games = _core.Lockstep.of_positions(game._native, [native])
    if games.deciders()[0] < 0:
        raise ValueError("the dice are due: call position.roll first")
    return games


def play_match(
    first: Player, second: Player, game: Game, count: int, seed: int, opening_moves: int
) -> tuple[NDArray[np.float32], NDArray[np.uint64]]:
    """The first player's score in each game, and a signature of its moves."""
    rng = np.random.default_rng(seed)
    movers = [_mover(player, game, rng) for player in (first, second)]
    scores, signatures = [], []
    for done in range(0, count, BATCH_GAMES):
        size = min(BATCH_GAMES, count - done)
        batch_seed = int(rng.integers(2**63)) if done else seed
        games = _core.Lockstep.of_match(game._native, size, batch_seed, opening_moves)
        first_side = np.arange(size) % 2
        for which, sides in turns(games):
            firsts_turn = sides == first_side[which]
            for move, own in zip(movers, (which[firsts_turn], which[~firsts_turn]), strict=True):
                if len(own):
                    move(games, own)
        scores.append(games.scores() * (1 - 2 * first_side))
        branches, ends = games.scripts()
        signatures += [hash(tuple(s.tolist())) for s in np.split(branches, ends[:-1].astype(int))]
    return np.concatenate(scores).astype(np.float32), np.array(signatures).view(np.uint64)


def _mover(
    player: Any, game: Game, rng: np.random.Generator
) -> Callable[[_core.Lockstep, Indices], None]:
    if is_batched(player):
        return lambda games, which: games.play(which, player._choose(games, which, rng))
    spec = native_player(player, game)
    return lambda games, which: games.play_for(which, spec, int(rng.integers(2**63)))
