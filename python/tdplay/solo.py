"""Games for one player, who is judged by the mean score."""

from dataclasses import dataclass

import numpy as np

from tdplay._backends.training import Episodes
from tdplay.games import Game, Position
from tdplay.games._played import Played, play
from tdplay.matches import game_between, schedule_for
from tdplay.players import Player, holding, native_player

__all__ = ["Scores", "evaluate"]

_TILES_SHOWN = 5


@dataclass(frozen=True)
class Scores(Episodes):
    """The score (`returns`) and the number of moves (`lengths`) of each game of an evaluation.

    `capped` counts the games that the cap on moves ended. In 2048, `reached` has the share of
    games in which each tile was made. Print it for a summary.
    """

    capped: int
    reached: dict[int, float]

    def __str__(self) -> str:
        digits = ",.0f" if abs(self.mean) >= 1000 else ".4g"
        lines = [
            f"mean score {self.mean:{digits}} (standard deviation {self.returns.std():{digits}}) "
            f"over {len(self.returns):,} games"
        ]
        if self.capped:
            lines.append(f"{self.capped:,} of them were stopped by move_cap")
        if shown := list(self.reached.items())[-_TILES_SHOWN:]:
            lines.append("reached " + ", ".join(f"{tile}: {share:.1%}" for tile, share in shown))
        return "\n".join(lines)


def evaluate(
    player: Player,
    games: int = 100,
    seed: int = 0,
    *,
    game: Game | str | None = None,
    start: Position | str | None = None,
    threads: int | None = None,
) -> Scores:
    """Has any player play a game for one. `game` is needed unless the player or `start` tells it.

    The number of threads does not change the result. Ctrl-C raises a KeyboardInterrupt whose
    `done`, if it has one, is the result so far.
    """
    rules = game_between([player], game, start)
    if rules.players != 1:
        raise ValueError(
            f"{rules.name} is for {rules.players} players, so it cannot be evaluated alone: "
            "use tdplay.match"
        )
    spec = native_player(player, rules)
    schedule = schedule_for([player], rules, start, games, seed, None, threads)
    with holding(player):
        return play(rules.native, [spec], schedule, lambda played: _scores(rules, played), "ends")


def _scores(game: Game, played: Played) -> Scores:
    reached = {}
    if game.entry.has_tiles:
        highest = played.last_cells.reshape(len(played.moves), -1).max(axis=1)
        reached = {2**n: float((highest >= n).mean()) for n in range(1, int(highest.max()) + 1)}
    capped = int((played.moves >= game.native.move_cap()).sum())
    return Scores(played.scores.astype(np.float64), played.moves, capped, reached)
