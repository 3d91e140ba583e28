"""tdplay evaluate"""

from typing import Annotated

from typer import Argument, Option

from tdplay import runs
from tdplay.cli._shared import command_line
from tdplay.task_agent import TaskAgent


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
    played = player.evaluate(episodes, seed, env=env, max_steps=max_steps)
    print(f"{agent} on {env or player.name}: {played}")
