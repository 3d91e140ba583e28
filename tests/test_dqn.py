"""DQN's updates, against NumPy and finite differences."""

import itertools

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

import tdplay
from agents import randomize, trained
from reference import Network
from tasks import Scripted, ends, goes, table_agent, times_out
from tdplay import features, models, policies
from tdplay.learners import DQN

STATES = np.random.default_rng(1).normal(size=(4, 3)).astype(np.float32)


def dqn_agent(results, batch_size, **settings):
    env = Scripted(results, STATES[0], Box(-9, 9, (3,)), Discrete(3))
    agent = tdplay.Agent(
        env,
        features=features.Raw(),
        model=models.MLP((5, 4), "tanh", batch_size=batch_size),
        learner=DQN(discount=0.9, **settings),
        policy=policies.Given(lambda observation: 1),
    )
    randomize(agent, 0.7)
    return agent


def huber(error, limit):
    return limit * (abs(error) - limit / 2) if 0 < limit < abs(error) else error**2 / 2


@pytest.mark.parametrize("double", [False, True])
@pytest.mark.parametrize("limit", [0, 0.5])
def test_adam_updates_towards_a_target_network(double, limit):
    """A buffer of one transition fixes every batch."""
    settings = dict(capacity=1, start=3, every=1, updates=2, target_every=3, step_size=0.2)
    agent = dqn_agent([times_out(STATES[1], 2.0)], 4, huber=limit, double=double, **settings)
    online, frozen = Network(agent), Network(agent)
    means, squares = (dict.fromkeys(online.weights, 0) for _ in range(2))
    updates, disagreements = itertools.count(1), 0
    for step in range(3, 9):
        if step % 3 == 0:
            frozen.weights = {name: array.copy() for name, array in online.weights.items()}
        for update in itertools.islice(updates, 2):
            later, own = frozen.raw(STATES[1]), online.raw(STATES[1])
            disagreements += later.argmax() != own.argmax()
            target = 2 + 0.9 * later[(own if double else later).argmax()]
            slopes = online.gradient(lambda t=target: huber(t - online.raw(STATES[0])[1], limit))
            for name, slope in slopes.items():
                means[name] = 0.9 * means[name] + 0.1 * slope
                squares[name] = 0.999 * squares[name] + 0.001 * slope**2
                spread = np.sqrt(squares[name] / (1 - 0.999**update)) + 1e-8
                online.weights[name] -= 0.2 * means[name] / (1 - 0.9**update) / spread
    assert disagreements
    for name, weights in trained(agent, steps=8).weights().items():
        assert weights == pytest.approx(online.weights[name], abs=1e-3)


def test_a_minibatch_takes_the_mean_gradient_of_transitions_drawn_evenly():
    rewards, size = [0.3, -4.0, 1.0], 3000
    results = [
        goes(STATES[1], rewards[0]),
        goes(STATES[2], rewards[1]),
        ends(STATES[3], rewards[2]),
    ]
    settings = dict(start=3, every=3, target_every=3, optimizer="sgd", step_size=1, huber=1)
    agent = dqn_agent(results, size, **settings)
    network = Network(agent)

    def flat(arrays):
        return np.concatenate([array.ravel() for array in arrays.values()])

    def slope(time):
        target = rewards[time] + (time < 2) * 0.9 * network.raw(STATES[time + 1]).max()
        return flat(network.gradient(lambda: huber(target - network.raw(STATES[time])[1], 1)))

    slopes = np.column_stack([slope(time) for time in range(3)])
    change = flat(network.weights) - flat(trained(agent, steps=3).weights())
    shares = np.linalg.lstsq(slopes, change, rcond=None)[0]
    assert slopes @ shares == pytest.approx(change, abs=1e-4)
    assert shares.sum() == pytest.approx(1, abs=1e-3)
    assert shares == pytest.approx([1 / 3] * 3, abs=0.03)


def test_the_buffer_forgets_its_oldest_transitions():
    env = Scripted([goes(1, 1), goes(2, 1), goes(3, 1), ends(0, 1)])
    learner = DQN(capacity=2, start=4, every=4, updates=50, discount=0, step_size=1)
    values = trained(table_agent(env, learner), steps=4).values()
    assert values.ravel() == pytest.approx([0, 0, 1, 1], abs=1e-4)
