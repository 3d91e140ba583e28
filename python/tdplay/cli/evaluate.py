"""tdplay evaluate"""

from functools import partial
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from tdplay import runs
from tdplay._backends.training import Episodes
from tdplay._util.guards import keeping_partial
from tdplay.agents import TaskAgent
from tdplay.cli._output import whole_or_partial
from tdplay.cli._shared import command_line


def evaluate(
    agent: Annotated[str, Argument(help="An agent file or a run folder.")],
    episodes: Annotated[int, Option(metavar="N", help="How many episodes to play.")] = 100,
    seed: Annotated[int, Option(metavar="N", help="Fixes the episodes.")] = 0,
    env: Annotated[
        str | None, Option(metavar="TASK", help="Play here (default: the agent's own task).")
    ] = None,
    max_steps: Annotated[int, Option(metavar="N", help="Cut an episode short here.")] = 10_000,
) -> None:
    """Play a task greedily, and show the mean return."""
    player = runs.load_agent(agent)
    if not isinstance(player, TaskAgent):
        raise ValueError(
            f"{agent} plays {player.name}, which needs an opponent: "
            f"try {command_line('match', agent, 'random')}"
        )
    play = partial(player.evaluate, episodes, seed, env=env, max_steps=max_steps)
    with whole_or_partial(lambda: keeping_partial(play, _episodes)) as (played, _):
        print(f"{agent} on {env or player.name}: {played}")


def _episodes(played: Any) -> Episodes:
    """After Ctrl-C the core gives the return and the length of each episode that ended."""
    if isinstance(played, Episodes):
        return played
    return Episodes(*map(np.array, zip(*played, strict=True)))
