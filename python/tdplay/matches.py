"""Matches between players, and what their results mean."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, cast

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from tdplay import _core
from tdplay import games as games_module
from tdplay._backends.batches import BATCH_GAMES, turns
from tdplay._backends.successors import Indices
from tdplay._util.settings import NonNegativeInt, Threads, checked
from tdplay._util.system import usable_cores
from tdplay.games import Game, Position
from tdplay.games._game import native_position
from tdplay.games._played import Played, Schedule, play
from tdplay.players import Player, batch_chooser, games_of, holding, is_native, native_player

__all__ = ["MatchResult", "match"]

_Z_95 = 1.959964


@dataclass(frozen=True)
class MatchResult:
    """The result of `tdplay.match`, from the view of the first player.

    With three or more `players`, a win is the highest score, and a draw a share of first place.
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
    players: int = 2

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
        """The Elo difference to each opponent. A clean sweep counts as if one game were drawn."""
        half_game = 0.5 / self.games
        score = min(max(self.score, half_game), 1 - half_game)
        return 400 * math.log10((self.players - 1) * score / (1 - score))

    def __str__(self) -> str:
        points = ""
        if self.most_points > 1:
            low, high = self.points_interval
            points = (
                f"{self.points:+z.3f} points a game (95% interval {low:+z.3f} to {high:+z.3f}), "
            )
        low, high = self.interval
        even = f"; {1 / self.players:.1%} is even" if self.players > 2 else ""
        return (
            f"{self.wins} wins, {self.draws} draws, {self.losses} losses: {points}"
            f"score {self.score:.1%} (95% interval {low:.1%} to {high:.1%}{even}), "
            f"Elo {self.elo:+.0f}, {self.distinct_games} distinct games"
        )


def match(
    first: Player,
    second: Player | Sequence[Player],
    games: int = 100,
    seed: int = 0,
    *,
    game: Game | str | None = None,
    start: Position | str | None = None,
    opening_moves: int | None = None,
    threads: int | None = None,
) -> MatchResult:
    """Plays each opening once with the first player in each seat.

    In a game for three or more, `second` takes all the other seats, or lists a player for each.
    An opening is `opening_moves` random moves from `start`. By default there are none from a given
    `start`, and otherwise as many as suit the game. `game` is needed only when neither a player
    nor `start` tells it. The number of threads does not change the result.
    Ctrl-C raises a KeyboardInterrupt whose `done`, if it has one, is the result so far.
    """
    others = opponents(second)
    game = game_between([first, *others], game, start)
    players = seated(game, first, others)
    specs = [native_player(player, game) for player in players]
    schedule = schedule_for(players, game, start, games, seed, opening_moves, threads)

    def summarised(played: Played) -> MatchResult:
        return summary(game, played.scores, played.verdicts, len(np.unique(played.signatures)))

    with holding(*players):
        if any(map(batch_chooser, players)):
            scores, signatures = _play_in_batches(players, game, schedule)
            return summary(game, scores, np.sign(scores), len(np.unique(signatures)))
        return play(game.native, specs, schedule, summarised)


def game_between(players: Sequence[Player], game: Game | str | None, start: object = None) -> Game:
    game = game or next(iter(games_of(*players, start)), None)
    if game is None:
        raise ValueError("no player is an agent, so say which game with game=...")
    return games_module.game(game)


def opponents(given: Player | Sequence[Player]) -> list[Player]:
    return list(given) if isinstance(given, list | tuple) else [cast(Player, given)]


def seated(game: Game, first: Player, others: Sequence[Player]) -> list[Player]:
    """One player for each seat."""
    if game.players == 1:
        raise ValueError(f"{game.name} is for one player, so it has no opponent: evaluate instead")
    if len(others) not in (1, game.players - 1):
        raise ValueError(
            f"{game.name} is for {game.players} players, so give one opponent for all the other "
            f"seats or one for each, not {len(others)}"
        )
    return [first, *list(others) * ((game.players - 1) // len(others))]


def schedule_for(
    players: Sequence[Player],
    game: Game,
    start: Position | str | None,
    games: int,
    seed: int,
    opening_moves: int | None,
    threads: int | None,
) -> Schedule:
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
    team = min(team, games) if all(map(is_native, players)) and not game.holds_gil else 1
    return Schedule(native, games, checked("seed", seed, NonNegativeInt), opening, team)


def summary(
    game: Game, scores: NDArray[np.float32], verdicts: NDArray[Any], distinct_games: int
) -> MatchResult:
    """`scores` and `verdicts` are the first player's."""
    wins, losses = int((verdicts > 0).sum()), int((verdicts < 0).sum())
    points, seats = float(scores.mean(dtype=np.float64)), game.players
    draws, repeats = len(scores) - wins - losses, len(scores) / distinct_games
    # The games of one opening share their dice too, so they are one sample.
    whole = len(scores) // seats * seats
    means = scores[:whole].reshape(-1, seats).mean(axis=1)
    error = math.inf
    if distinct_games > seats and len(means) > 1:
        error = math.sqrt(means.var(ddof=1, dtype=np.float64) * repeats / len(means))
    dependence = repeats * _design_effect(verdicts[:whole].reshape(-1, seats))
    most = game.native.max_score()
    return MatchResult(wins, draws, losses, distinct_games, points, error, most, dependence, seats)


def _design_effect(verdicts: NDArray[Any]) -> float:
    """From 1 if the games of an opening are independent, to their number if they always end alike.

    An opening won and one lost are added, since a few games cannot show independence.
    """
    shares = np.append(verdicts.mean(axis=1) / 2 + 0.5, [0, 1])
    effect = verdicts.shape[1] * shares.var() / (shares.mean() * (1 - shares.mean()))
    return max(1.0, float(effect)) if len(verdicts) else 1.0


def _play_in_batches(
    players: Sequence[Player], game: Game, schedule: Schedule
) -> tuple[NDArray[np.float32], NDArray[np.uint64]]:
    """The first player's score in each game, and a signature of its moves."""
    start, count, seed, opening_moves, _ = schedule
    rng = np.random.default_rng(seed)
    movers = [_mover(player, game, rng) for player in players]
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
