"""Stable-Baselines3's DQN."""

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
