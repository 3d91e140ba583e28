"""Round-robin tournaments: a cross table, and Elo ratings that fit all of it."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tdplay import games as games_module
from tdplay._util.guards import Interrupted
from tdplay.games import Game
from tdplay.matches import MatchResult, match
from tdplay.players import Player, games_of

_RESAMPLES = 1000
_ELO_PER_LOGIT = 400 / np.log(10)

Results = Mapping[tuple[str, str], MatchResult]


@dataclass(frozen=True)
class Rating:
    """A player's Elo rating, counted from the mean of the players, with a 95% interval."""

    elo: float
    low: float
    high: float


@dataclass(frozen=True)
class Tournament:
    """The `results` of each pair, and the `ratings`, best first. Print it for a table."""

    results: Results  # one for each pair, from the view of the player that was given first
    ratings: dict[str, Rating]  # best first

    def score(self, player: str, opponent: str) -> float:
        """The share of games that `player` won against `opponent`, with a draw as half."""
        if (player, opponent) in self.results:
            return self.results[player, opponent].score
        return 1 - self.results[opponent, player].score

    def __str__(self) -> str:
        width = max(map(len, ["player", *self.ratings]))
        numbers = "".join(f"{number:>8}" for number in range(1, len(self.ratings) + 1))
        lines = [f"    {'player':<{width}}{numbers}     Elo  95% interval"]
        for number, (name, rating) in enumerate(self.ratings.items(), 1):
            scores = "".join(
                f"{'-':>8}" if other == name else f"{self.score(name, other):>8.1%}"
                for other in self.ratings
            )
            elo = f"{rating.elo:>+z8.0f}  {rating.low:+z.0f} to {rating.high:+z.0f}"
            lines.append(f"{number:>2}  {name:<{width}}{scores}{elo}")
        return "\n".join(lines)


def tournament(
    players: Mapping[str, Player],
    games: int = 100,
    seed: int = 0,
    *,
    game: Game | str | None = None,
    opening_moves: int | None = None,
    threads: int | None = None,
) -> Tournament:
    """Plays a `match` of `games` between every two of the named players, on the same openings."""
    if not isinstance(players, Mapping):
        raise TypeError('a tournament takes players by name, as in {"mine": agent, ...}')
    if len(players) < 2:
        raise ValueError("a tournament needs at least two players")
    known = games_of(*players.values())
    if game is None and not known:
        raise ValueError("no player is an agent, so a tournament needs game=...")
    rules = games_module.game(game or known[0])
    rules.require_two_players("a tournament")
    options = dict(game=rules, opening_moves=opening_moves, threads=threads)
    results = {}
    for one, other in itertools.combinations(players, 2):
        try:
            results[one, other] = match(players[one], players[other], games, seed, **options)  # type: ignore[arg-type]
        except KeyboardInterrupt as stop:
            if isinstance(stop, Interrupted):
                results[one, other] = stop.done
            raise Interrupted(results) from None
    return Tournament(results, _ratings(list(players), results))


def _ratings(names: list[str], results: Results) -> dict[str, Rating]:
    """The intervals come from drawing each match's games again."""
    random = np.random.default_rng(0)
    points = np.zeros((1 + _RESAMPLES, len(names), len(names)))
    for pair, result in results.items():
        one, other = map(names.index, pair)
        counts = np.array([result.wins, result.draws, result.losses])
        worth = max(1, round(result.effective_games))
        each = result.games / worth
        shares = (counts / each + 1 / 3) / (worth + 1)  # a clean sweep is no certainty
        samples = np.vstack([counts, each * random.multinomial(worth, shares, _RESAMPLES)])
        # One drawn game more for each pair keeps the rating of an unbeaten player finite.
        points[:, one, other] = samples @ [1, 0.5, 0] + 0.5
        points[:, other, one] = samples @ [0, 0.5, 1] + 0.5
    fitted = _bradley_terry(points) * _ELO_PER_LOGIT
    elo, (low, high) = fitted[0], np.percentile(fitted[1:], [2.5, 97.5], axis=0)
    table = np.column_stack([elo, np.minimum(low, elo), np.maximum(high, elo)])
    return {names[index]: Rating(*table[index].tolist()) for index in np.argsort(-elo)}


def _bradley_terry(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """The likeliest log strengths for each table of points, by Newman's iteration."""
    logs = np.zeros(points.shape[:2])
    for _ in range(1000):
        strengths = np.exp(logs)
        own, others = strengths[:, :, None], strengths[:, None, :]
        won = (points * others / (own + others)).sum(axis=2)
        lost = (points.swapaxes(1, 2) / (own + others)).sum(axis=2)
        step = (np.log(won / lost) - logs) / 2  # whole steps, all taken at once, would oscillate
        logs += step - step.mean(axis=1, keepdims=True)
        if np.ptp(step, axis=1).max() < 1e-7:
            break
    return logs
