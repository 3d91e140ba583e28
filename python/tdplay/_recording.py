"""Plays games or a task, and keeps what happened."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np

from tdplay import _core
from tdplay._util.guards import keeping_partial
from tdplay._util.settings import Count, NonNegativeInt, Probability, checked
from tdplay._util.system import require_memory
from tdplay.agents import TaskAgent
from tdplay.experience._arrays import DTYPES, row_shape
from tdplay.experience._games import Games
from tdplay.experience._transitions import Transitions
from tdplay.games import Game, is_game
from tdplay.games._played import Played, play
from tdplay.matches import MatchResult, game_between, opponents, schedule_for, seated, summary
from tdplay.players import Player, Random, holding, native_player


@overload
def record(
    player: Player | Game | str,
    opponent: Player | Sequence[Player] | None = None,
    *,
    games: int,
    epsilon: float = 0.0,
    seed: int = 0,
    game: Game | str | None = None,
    opening_moves: int | None = None,
    threads: int | None = None,
) -> Games: ...
@overload
def record(
    player: Any, *, steps: int, epsilon: float = 0.0, seed: int = 0, env: Any = None
) -> Transitions: ...
def record(
    player: Any,
    opponent: Any = None,
    *,
    games: int | None = None,
    steps: int | None = None,
    epsilon: float = 0.0,
    seed: int = 0,
    game: Game | str | None = None,
    env: Any = None,
    opening_moves: int | None = None,
    threads: int | None = None,
) -> Games | Transitions:
    """Records a player's `games`, or the `steps` of a task's agent.

    With an opponent, the games are those of `tdplay.match`; without one, self-play. A game or an
    environment in place of the player is played at random, as is the share `epsilon` of any play.
    Ctrl-C raises a KeyboardInterrupt whose `done`, if it has one, is the dataset so far.
    """
    epsilon = checked("epsilon", epsilon, Probability)
    if is_game(player) and not hasattr(player, "move"):
        player, game = Random(), player
    if not hasattr(player, "move"):
        agent = player if isinstance(player, TaskAgent) else TaskAgent(player)
        if steps is None or any(o is not None for o in (opponent, games, game, opening_moves)):
            raise ValueError(
                f"{agent.name} is a task: record it for a number of steps, "
                "with no opponent, game or opening"
            )
        return _record_task(agent, env, steps, epsilon if agent is player else 1.0, seed)
    if games is None or steps is not None or env is not None:
        raise ValueError("a game is recorded for a number of games: steps and env are for tasks")
    others = opponents(opponent)
    rules = game_between([player, *others], game)
    players = [player] if opponent is None else seated(rules, player, others)
    specs = [native_player(each, rules) for each in players]
    schedule = schedule_for(players, rules, None, games, seed, opening_moves, threads)

    def recorded(played: Played) -> Games:
        by_seat = played.by_seat.reshape(-1, rules.players)
        results = by_seat if rules.players > 2 else by_seat[:, 0].copy()
        return Games(rules, played.branches, played.ends, results)

    with holding(*players):
        return play(rules.native, specs, schedule, recorded, "scripts", epsilon)


def name_players(games: Games, labels: tuple[str, str]) -> None:
    """Tags recorded checkers games with each player's label on its side, for PDN."""
    games.tags_by_game = {
        n: {
            "Event": "tdplay match",
            "Round": str(n + 1),
            "Black": labels[n % 2],
            "White": labels[1 - n % 2],
        }
        for n in range(len(games))
    }


def match_result(games: Games) -> MatchResult:
    """What `tdplay.match` says of games that were recorded against an opponent."""
    distinct = {(number % 2, games.script(number).tobytes()) for number in range(len(games))}
    scores = games.results.copy()
    scores[1::2] *= -1  # the first player takes side 1 in the odd games
    return summary(games.game, scores, np.sign(scores), len(distinct))


def _record_task(agent: TaskAgent, env: Any, steps: int, epsilon: float, seed: int) -> Transitions:
    steps, seed = checked("steps", steps, Count), checked("seed", seed, NonNegativeInt)
    chosen = agent.env if env is None else agent.backend.checked_env(env)
    spec = chosen.spec
    require_memory(steps * (8 * len(spec.axes) + 2 * spec.actions + 10), f"{steps:,} transitions")
    # Only an agent that has trained can be in the middle of an episode.
    native = chosen.for_evaluation(seed, agent.backend.attached_env if agent.steps else None)

    def transitions(arrays: Any) -> Transitions:
        columns = {
            name: array.view(np.dtype(dtype)).reshape(-1, *row_shape(name, spec))
            for (name, dtype), array in zip(DTYPES.items(), arrays, strict=True)
        }
        return Transitions(spec, columns)

    with agent.backend.borrowed_player(acts=True) as player:
        return keeping_partial(
            lambda: _core.record_task(player, native, steps, epsilon, seed), transitions
        )
