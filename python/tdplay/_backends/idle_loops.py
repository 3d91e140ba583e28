"""The values of a log's loops that pay nothing.

Undiscounted, such a loop keeps the highest value that it was ever given, so no number of fitted
iterations corrects it. The log is therefore solved as an MDP.
"""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from tdplay import dp
from tdplay._backends.episodes import Step
from tdplay._backends.support import Flags, is_tabular
from tdplay._backends.value_models import ValueModel
from tdplay.dp._planning import Floats, Planner
from tdplay.envs import MDP


def idle_targets(
    model: ValueModel, batch: Step, rewards: Floats, going_on: Flags, allowed: Flags
) -> Floats:
    """The target of each transition that can idle for ever, and NaN for the others.

    `allowed` has the actions to bootstrap from, for each transition that is `going_on`.
    """
    targets, count = np.full(len(rewards), np.nan), len(rewards)
    if rewards[going_on].all():
        return targets
    tabular = is_tabular(model.backend.config)
    seen: NDArray[np.generic] = np.concatenate([batch.state, batch.next_state[going_on]])
    _, firsts, numbers = np.unique(
        model.cells(seen) if tabular else seen, axis=0, return_index=True, return_inverse=True
    )
    states, nexts = numbers[:count], np.zeros(count, np.intp)
    nexts[going_on] = numbers[count:]
    visits, usable = np.zeros((2, len(firsts), model.actions))
    np.add.at(visits, (states, batch.action), 1)
    np.add.at(usable, numbers[count:], allowed)
    chances = 1 / visits[states, batch.action]
    rows = np.column_stack([states, batch.action, nexts, chances, rewards, going_on])
    state, action = np.nonzero((usable > 0) & (visits == 0))
    if len(state):  # the log does not show these actions, so the model's word is taken
        if not (tabular or model.spec.states):
            return targets  # their values come from generalising, which has yet to happen
        values = model.predict(seen[firsts[state]])[np.arange(len(state)), action]
        ones = np.ones(len(state))
        rows = np.vstack([rows, np.column_stack([state, action, state, ones, values, 0 * ones])])
    with suppress(ValueError):  # where rewards have no sum, there is no value to correct them to
        mdp = MDP.from_rows(rows)
        idle = Planner(mdp, 1.0, 1, 1).idle_actions(endless=True)[states, batch.action]
        if idle.any():
            targets[idle] = (rewards + dp.value_iteration(mdp).values[nexts])[idle]
    return targets
