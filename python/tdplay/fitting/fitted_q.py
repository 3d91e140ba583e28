"""Fitted Q iteration (Ernst, Geurts and Wehenkel, 2005); with an MLP, Riedmiller's neural form."""

import numpy as np

from tdplay._task_machinery import TaskMachinery
from tdplay.fitting.episodes import Step
from tdplay.fitting.value_models import ValueModel


def iterate(
    model: ValueModel,
    batch: Step,
    discount: float,
    step_sizes: list[list[float]],
    rng: np.random.Generator,
) -> tuple[int, float]:
    """Fits Q(s, a) to r + γ max Q(s', ·), once for each list of step sizes.

    Only a true end stops the bootstrap: a time limit does not. It stops early if the targets do
    not change. Returns the iterations made, and the root mean square of the last errors.
    """
    assert isinstance(model.machinery, TaskMachinery)
    rewards = model.machinery.sign * batch.reward.astype(np.float64)
    going_on = ~batch.terminated & batch.next_legal.any(axis=1)
    next_states, next_legal = batch.next_state[going_on], batch.next_legal[going_on]
    targets, made = np.full(len(rewards), np.nan), 0
    for steps in step_sizes:
        previous, targets = targets, rewards.copy()
        best = np.where(next_legal, model.predict(next_states), -np.inf).max(axis=1)
        targets[going_on] += discount * best
        if model.is_exact and np.array_equal(targets, previous):
            break
        model.fit(batch.state, targets, batch.action, steps, rng)
        made += 1
    return made, model.error(batch.state, targets, batch.action)
