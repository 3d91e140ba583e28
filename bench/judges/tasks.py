"""Greedy play in Gymnasium's own environments, through `agent.act` alone."""

import statistics
from typing import Any, Protocol

import gymnasium

from tdplay import TaskAgent


class Actor(Protocol):
    name: str

    def act(self, observation: Any, mask: Any = None, /) -> int: ...


def mean_return(agent: Actor, episodes: int, env: Any = None) -> float:
    """Over episodes whose starts are seeded by their numbers."""
    env = gymnasium.make(agent.name) if env is None else env
    return statistics.fmean(_play(agent, env, *env.reset(seed=seed)) for seed in range(episodes))


def taxi_return(agent: TaskAgent) -> float:
    """The exact mean: Taxi is deterministic, and its start states are equally likely."""
    env = gymnasium.make(agent.name)
    taxi: Any = env.unwrapped
    returns = []
    for state in taxi.initial_state_distrib.nonzero()[0].tolist():
        env.reset()
        taxi.s = state
        returns.append(_play(agent, env, state, {"action_mask": taxi.action_mask(state)}))
    return statistics.fmean(returns)


def _play(agent: Actor, env: Any, observation: Any, info: dict[str, Any]) -> float:
    total = 0.0
    while True:
        action = agent.act(observation, info.get("action_mask"))
        observation, reward, terminated, truncated, info = env.step(action)
        total += float(reward)
        if terminated or truncated:
            return total
