"""Fitted Q iteration (Ernst, Geurts and Wehenkel, 2005); with an MLP, Riedmiller's neural form."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tdplay._backends.episodes import Step
from tdplay._backends.idle_loops import idle_targets
from tdplay._backends.self_play import RateNow
from tdplay._backends.successors import Floats
from tdplay._backends.support import Flags, Support
from tdplay._backends.task import TaskBackend
from tdplay._backends.value_models import ValueModel
from tdplay._util.settings import require_function
from tdplay.envs import Spec
from tdplay.policies import (
    Custom,
    EpsilonGreedy,
    Given,
    Greedy,
    Policy,
    Softmax,
    Uniform,
    policy_table,
)


def iterate(
    model: ValueModel,
    batch: Step,
    support: Support | None,
    now: RateNow,
    step_sizes: list[list[float]],
    rng: np.random.Generator,
) -> tuple[int, float]:
    """Fits Q(s, a) to r + γ Σ π(a' | s') Q(s', a'), once for each list of step sizes.

    π is the policy whose values the learner learns, among the actions in `support`. Only a true
    end stops the bootstrap: a time limit does not. It stops early if the targets do not change.
    Returns the iterations made, and the root mean square of the last errors.
    """
    task = model.backend
    assert isinstance(task, TaskBackend)
    learner = task.config.learner
    rewards = task.sign * batch.reward.astype(np.float64)
    going_on = ~batch.terminated & batch.next_legal.any(axis=1)
    next_states, allowed = batch.next_state[going_on], batch.next_legal[going_on]
    if support:
        allowed = support.among(model.cells(next_states), allowed)
    followed = getattr(learner, "target", None) or task.config.policy
    policy = Greedy() if task.bootstrap == "best" else followed
    expectation = _expectation(policy, now, model.spec, next_states, allowed)
    targets, made = np.full(len(rewards), np.nan), 0
    known = targets
    if learner.discount == 1 and isinstance(policy, Greedy):
        known = idle_targets(model, batch, rewards, going_on, allowed)
    for steps in step_sizes:
        previous, targets = targets, rewards.copy()
        targets[going_on] += learner.discount * expectation(model.predict(next_states))
        targets = np.where(np.isnan(known), targets, known)
        if model.is_exact and np.array_equal(targets, previous):
            break
        model.fit(batch.state, targets, batch.action, steps, rng)
        made += 1
    return made, model.error(batch.state, targets, batch.action)


def _expectation(
    policy: Policy, now: RateNow, spec: Spec, states: NDArray[np.float32], allowed: Flags
) -> Callable[[Floats], Floats]:
    """A function from the action values of `states` to their values under the policy."""
    if isinstance(policy, Given):
        chances = _given_chances(policy, spec, states)
        for row, action in np.argwhere((chances > 0) & ~allowed)[:1]:
            raise ValueError(
                f"the given policy takes action {spec.first_action + action} in state "
                f"{states[row].tolist()}, where it is illegal or was never logged: log it there, "
                "or evaluate another policy"
            )
        return lambda values: (chances * values).sum(axis=1)
    if isinstance(policy, Custom):
        return lambda values: np.array(
            [policy.probabilities(*row) @ row[0] for row in zip(values, allowed, strict=True)]
        )
    assert isinstance(policy, Greedy | Uniform | EpsilonGreedy | Softmax)
    epsilon = now(getattr(policy, "epsilon", float(isinstance(policy, Uniform))))
    temperature, counts = now(getattr(policy, "temperature", 0.0)), allowed.sum(axis=1)

    def expectation(values: Floats) -> Floats:
        ranks = np.where(allowed, values, -np.inf)
        chosen: Floats = ranks.max(axis=1)
        if temperature:
            weights = np.exp((ranks - chosen[:, None]) / temperature)
            chosen = (weights * values).sum(axis=1) / weights.sum(axis=1)
        if not epsilon:
            return chosen
        left_out = (counts > 1) & getattr(policy, "others_only", False)
        explored = ((allowed * values).sum(axis=1) - left_out * chosen) / (counts - left_out)
        return np.asarray((1 - epsilon) * chosen + epsilon * explored)

    return expectation


def _given_chances(policy: Given, spec: Spec, states: NDArray[np.float32]) -> Floats:
    if isinstance(policy.policy, tuple):
        lows, highs = np.array([axis.bounds for axis in spec.axes], np.int64).T
        sizes = (highs - lows + 1).tolist()
        table = policy_table(policy.policy, math.prod(sizes), spec.actions, spec.first_action)
        numbers = np.ravel_multi_index(tuple((states.astype(np.int64) - lows).T), sizes)
        return np.asarray(table[numbers])
    require_function(policy.policy, "policy")
    actions = spec.first_action + np.arange(spec.actions)
    rows = [each if np.ndim(each) else actions == each for each in map(policy.policy, states)]
    return policy_table(rows or np.zeros((0, spec.actions)), len(states), spec.actions)
