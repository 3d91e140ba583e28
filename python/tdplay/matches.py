"""Matches between two players, and what their results mean."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from tdplay import _core
from tdplay import games as games_module
from tdplay._backends.batches import BATCH_GAMES, turns
from tdplay._backends.successors import Indices
from tdplay._util.guards import keeping_partial
from tdplay._util.settings import NonNegativeInt, Threads, checked
from tdplay._util.system import usable_cores
from tdplay.games import Game, Position
from tdplay.games._game import native_position
from tdplay.players import Player, batch_chooser, games_of, holding, is_native, native_player

__all__ = ["MatchResult", "match"]

_Z_95 = 1.959964


@dataclass(frozen=True)
class MatchResult:
    """The result of `tdplay.match`, from the view of the first of the two players.

    `points` is the mean outcome of a game, and `points_error` its standard error.
    `distinct_games` counts the games that differ from each other, and `effective_games` is how
    many independent games the match is worth. Print it for a summary.
    """

    wins: int
    draws: int
    losses: int
    distinct_games: int
    points: float  # the mean outcome of a game
    points_error: float = math.inf  # its standard error
    most_points: float = 1  # that one game can win
    dependence: float = 1  # the games that it takes to tell as much as one independent game

    @property
    def games(self) -> int:
        """How many games were played."""
        return self.wins + self.draws + self.losses

    @property
    def effective_games(self) -> float:
        """How many independent games would tell as much about the score."""
        return self.games / self.dependence

    @property
    def score(self) -> float:
        """The share of games won, with a draw as half."""
        return (self.wins + self.draws / 2) / self.games

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the score, from `effective_games`. Draws make it cautious."""
        weight = _Z_95**2 / self.effective_games
        middle = self.score + weight / 2
        spread = math.sqrt(weight * self.score * (1 - self.score) + weight**2 / 4)
        low, high = (middle - spread) / (1 + weight), (middle + spread) / (1 + weight)
        return max(0.0, min(low, self.score)), min(1.0, max(high, self.score))

    @property
    def points_interval(self) -> tuple[float, float]:
        """A 95% interval for the points, by the normal approximation."""
        margin, most = _Z_95 * self.points_error, self.most_points
        return max(-most, self.points - margin), min(most, self.points + margin)

    @property
    def elo(self) -> float:
        """The Elo difference. A clean sweep counts as if one game had been drawn."""
        half_game = 0.5 / self.games
        score = min(max(self.score, half_game), 1 - half_game)
        return 400 * math.log10(score / (1 - score))

    def __str__(self) -> str:
        points = ""
        if self.most_points > 1:
            low, high = self.points_interval
            points = (
                f"{self.points:+z.3f} points a game (95% interval {low:+z.3f} to {high:+z.3f}), "
            )
        low, high = self.interval
        return (
            f"{self.wins} wins, {self.draws} draws, {self.losses} losses: {points}"
            f"score {self.score:.1%} (95% interval {low:.1%} to {high:.1%}), "
            f"Elo {self.elo:+.0f}, {self.distinct_games} distinct games"
        )


def match(
    first: Player,
    second: Player,
    games: int = 100,
    seed: int = 0,
    *,
    game: Game | str | None = None,
    start: Position | str | None = None,
    opening_moves: int | None = None,
    threads: int | None = None,
) -> MatchResult:
    """Plays each opening once from each seat.

    An opening is `opening_moves` random moves from `start`. By default there are none from a given
    `start`, and otherwise as many as suit the game. `game` is needed only when neither a player
    nor `start` tells it. The number of threads does not change the result.
    Ctrl-C raises a KeyboardInterrupt whose `done`, if it has one, is the result so far.
    """
    game = game_between(first, second, game, start)
    specs = native_player(first, game), native_player(second, game)
    settings = match_settings(first, second, game, start, games, seed, opening_moves, threads)

    def summarized(played: tuple[NDArray[np.float32], NDArray[np.uint64]]) -> MatchResult:
        scores, signatures = played
        return summary(game, scores, len(np.unique(signatures)))

    with holding(first, second):
        if batch_chooser(first) or batch_chooser(second):
            return summarized(_play_in_batches(first, second, game, *settings[:4]))
        return keeping_partial(lambda: game.native.match(specs[0], specs[1], *settings), summarized)


def game_between(
    first: Player, second: Player, game: Game | str | None, start: object = None
) -> Game:
    game = game or next(iter(games_of(first, second, start)), None)
    if game is None:
        raise ValueError("neither player is an agent, so match needs game=...")
    return games_module.game(game)


def match_settings(
    first: Player,
    second: Player,
    game: Game,
    start: Position | str | None,
    games: int,
    seed: int,
    opening_moves: int | None,
    threads: int | None,
) -> tuple[_core.Position, int, int, int, int]:
    """The last five arguments, checked, with their defaults filled in."""
    games = checked("games", games, Annotated[int, Meta(ge=1, le=10**8)])
    if opening_moves is None:
        opening_moves = game.native.opening_moves() if start is None else 0
    position = game.position(start) if isinstance(start, str) else start or game.start()
    native = native_position(position)
    if position.outcome is not None:
        raise ValueError(f"cannot start from {position.notation!r}: the game is over")
    opening = checked("opening_moves", opening_moves, Annotated[int, Meta(ge=0, le=1000)])
    team = checked("threads", usable_cores() if threads is None else threads, Threads)
    team = min(team, games) if is_native(first) and is_native(second) and not game.holds_gil else 1
    return native, games, checked("seed", seed, NonNegativeInt), opening, team


def summary(game: Game, scores: NDArray[np.float32], distinct_games: int) -> MatchResult:
    """`scores` are the first player's."""
    wins, losses = int((scores > 0).sum()), int((scores < 0).sum())
    points = float(scores.mean(dtype=np.float64))
    draws, repeats = len(scores) - wins - losses, len(scores) / distinct_games
    # The two games of a pair share an opening and dice, so they are one sample.
    pairs = scores[: len(scores) // 2 * 2].reshape(-1, 2)
    error = math.inf
    if distinct_games > 2 and len(pairs) > 1:
        error = math.sqrt(pairs.mean(axis=1).var(ddof=1, dtype=np.float64) * repeats / len(pairs))
    most, dependence = game.native.max_score(), repeats * _design_effect(pairs)
    return MatchResult(wins, draws, losses, distinct_games, points, error, most, dependence)


def _design_effect(pairs: NDArray[np.float32]) -> float:
    """From 1 if the games of a pair are independent, to 2 if they always end alike.

    A pair won and a pair lost are added, since a few games cannot show independence.
    """
    shares = np.append(np.sign(pairs).mean(axis=1) / 2 + 0.5, [0, 1])
    effect = 2 * shares.var() / (shares.mean() * (1 - shares.mean()))
    return max(1.0, float(effect)) if len(pairs) else 1.0


def _play_in_batches(
    first: Player,
    second: Player,
    game: Game,
    start: _core.Position,
    count: int,
    seed: int,
    opening_moves: int,
) -> tuple[NDArray[np.float32], NDArray[np.uint64]]:
    """The first player's score in each game, and a signature of its moves."""
    rng = np.random.default_rng(seed)
    movers = [_mover(player, game, rng) for player in (first, second)]
    scores, signatures = [], []
    for done in range(0, count, BATCH_GAMES):
        size = min(BATCH_GAMES, count - done)
        batch_seed = int(rng.integers(2**63)) if done else seed
        games = _core.GameBatch.of_match(game.native, start, size, batch_seed, opening_moves)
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
    player: Player, game: Game, rng: np.random.Generator
) -> Callable[[_core.GameBatch, Indices], None]:
    if choose := batch_chooser(player):
        return lambda games, which: games.play(which, choose(games, which, rng))
    spec = native_player(player, game)
    return lambda games, which: games.play_for(which, spec, int(rng.integers(2**63)))
