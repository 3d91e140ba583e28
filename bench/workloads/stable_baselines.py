"""Stable-Baselines3's DQN."""

from collections.abc import Iterator
from typing import Any

import tdplay
from bench.timing import Batch, Work


def dqn(name: str, preset: str, steps: int) -> Batch:
    """A whole run, with the settings read from our preset so that the two cannot drift apart."""
    import torch
    from stable_baselines3 import DQN

    torch.set_num_threads(1)
    parts: dict[str, Any] = tdplay.config.preset(name, preset).to_dict()
    model, learner, epsilon = parts["model"], parts["learner"], parts["policy"]["epsilon"]
    agent = DQN(
        "MlpPolicy",
        name,
        policy_kwargs={"net_arch": list(model["hidden"])},
        batch_size=model["batch_size"],
        learning_rate=learner["step_size"],
        gamma=learner["discount"],
        buffer_size=learner["capacity"],
        learning_starts=learner["start"],
        train_freq=learner["every"],
        gradient_steps=learner["updates"],
        target_update_interval=learner["target_every"],
        exploration_initial_eps=epsilon["start"],
        exploration_final_eps=epsilon["end"],
        exploration_fraction=epsilon["steps"] / steps,
        device="cpu",
        seed=0,
    )

    def batch() -> Work:
        agent.learn(steps)
        return Work(agent._episode_num, agent.num_timesteps)

    return batch


class _Lander:
    """RL Baselines3 Zoo's settings for LunarLander-v3, from its hyperparams/dqn.yml."""

    name, steps = "LunarLander-v3", 100_000

    def __init__(self, seed: int) -> None:
        from stable_baselines3 import DQN

        self.model = DQN(
            "MlpPolicy",
            self.name,
            policy_kwargs={"net_arch": [256, 256]},
            batch_size=128,
            learning_rate=6.3e-4,
            buffer_size=50_000,
            learning_starts=0,
            gradient_steps=-1,
            target_update_interval=250,
            device="cpu",
            seed=seed,
        )
        # Its own schedule would start again with each call of `learn`.
        self.model.exploration_schedule = lambda _: max(
            0.1, 1 - 0.9 * self.model.num_timesteps / (0.12 * self.steps)
        )

    def act(self, observation: Any, mask: Any = None) -> int:
        return int(self.model.predict(observation, deterministic=True)[0])


def lander_stages(seed: int, threads: int) -> Iterator[_Lander]:
    """The agent after each tenth of its run."""
    import torch

    torch.set_num_threads(threads)
    agent = _Lander(seed)
    for _ in range(10):
        agent.model.learn(agent.steps // 10, reset_num_timesteps=False)
        yield agent
