"""tdplay evaluate"""

from functools import partial
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from tdplay import runs, solo
from tdplay._backends.training import Episodes
from tdplay._util.guards import keeping_partial
from tdplay.agents import TaskAgent
from tdplay.cli._output import whole_or_partial
from tdplay.cli._shared import (
    DepthOption,
    GameOption,
    SecondsOption,
    ThreadsOption,
    command_line,
    game_for,
    searching,
)


def evaluate(
    agent: Annotated[
        str, Argument(help="An agent file or a run folder; for a game, also random or mcts:N.")
    ],
    episodes: Annotated[
        int, Option("--episodes", "--games", metavar="N", help="How many to play.")
    ] = 100,
    seed: Annotated[int, Option(metavar="N", help="Fixes the episodes.")] = 0,
    env: Annotated[
        str | None, Option(metavar="TASK", help="Play here (default: the agent's own task).")
    ] = None,
    max_steps: Annotated[
        int | None, Option(metavar="N", help="Cut a task's episode short here (default: 10,000).")
    ] = None,
    game: GameOption = None,
    depth: DepthOption = None,
    seconds: SecondsOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Play a task or a game for one, and show the mean return or score."""
    player: Any = runs.load_player(agent, game)
    if isinstance(player, TaskAgent):
        if any(option is not None for option in (depth, seconds, threads)):
            raise ValueError("--depth, --seconds and --threads are for a game, not for a task")
        steps = 10_000 if max_steps is None else max_steps
        play = partial(player.evaluate, episodes, seed, env=env, max_steps=steps)
        with whole_or_partial(lambda: keeping_partial(play, _episodes)) as (played, _):
            print(f"{agent} on {env or player.name}: {played}")
        return
    rules = game_for(game, player)
    if rules.players > 1:
        raise ValueError(
            f"{agent} plays {rules.name}, which needs an opponent: "
            f"try {command_line('match', agent, 'random')}"
        )
    if env is not None or max_steps is not None:
        raise ValueError("--env and --max-steps are for a task, not for a game")
    player = searching(player, agent, depth, seconds)
    scores = partial(solo.evaluate, player, episodes, seed, game=rules, threads=threads)
    with whole_or_partial(scores) as (played, _):
        print(f"{agent} at {rules.name}: {played}")


def _episodes(played: Any) -> Episodes:
    """After Ctrl-C the core gives the return and the length of each episode that ended."""
    if isinstance(played, Episodes):
        return played
    return Episodes(*map(np.array, zip(*played, strict=True)))
