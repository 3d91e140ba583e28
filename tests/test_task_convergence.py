"""Tabular methods reach the answers of dynamic programming, and the textbook's results."""

import math

import numpy as np
import pytest

import tdplay
from agents import trained
from tasks import random_mdp, random_policy, table_agent
from tdplay import dp, envs, features, models, schedules
from tdplay.envs.textbook import BAIRD_FEATURES
from tdplay.learners import DQN, TD, ExpectedSarsa, MonteCarlo, QLearning, Sarsa
from tdplay.policies import EpsilonGreedy, Given

COMMON = dict(discount=0.8, step_size=schedules.Exponential(0.02, 0.0001))
TOLERANCE = 0.06
BACKUPS = [{}, dict(n=3), dict(lam=0.6), dict(lam=0.6, traces="replacing"), dict(n=4, horizon=2)]
TRUE_ONLINE = dict(lam=0.6, traces="true-online")
EVALUATORS = [(kind, backup) for kind in (TD, Sarsa, ExpectedSarsa) for backup in BACKUPS] + [
    (MonteCarlo, dict(values=values, visits=visits))
    for values in "VQ"
    for visits in ("first", "every")
]


def assert_evaluates(seed, kind, settings, behaviour, target=None):
    # The time limit would bias any method that took it for an end.
    mdp = random_mdp(seed, time_limit=5)
    learner = kind(**COMMON, **settings, target=None if target is None else Given(target))
    values = trained(table_agent(mdp, learner, Given(behaviour), seed), steps=300_000).values()
    truth = dp.evaluate_policy(mdp, behaviour if target is None else target, 0.8, horizon=math.inf)
    expected = truth.values if values.ndim == 1 else truth.action_values
    assert values == pytest.approx(expected, abs=TOLERANCE)


@pytest.mark.parametrize(
    ("seed", "method"), list(enumerate([*EVALUATORS, (TD, TRUE_ONLINE), (Sarsa, TRUE_ONLINE)]))
)
def test_on_policy_evaluation(seed, method):
    assert_evaluates(seed, *method, random_policy(seed))


@pytest.mark.parametrize(("seed", "method"), list(enumerate(EVALUATORS)))
def test_off_policy_evaluation(seed, method):
    mdp, behaviour = random_mdp(seed), np.full((5, 3), 1 / 3)
    target = 0.1 + 0.7 * np.eye(3)[dp.value_iteration(mdp, 0.8).policy]
    ours, theirs = (dp.evaluate_policy(mdp, policy, 0.8) for policy in (behaviour, target))
    assert abs(ours.action_values - theirs.action_values).max() > 2 * TOLERANCE
    assert_evaluates(seed, *method, behaviour, target)


CONTROLLERS = [QLearning(**COMMON, **backup) for backup in [*BACKUPS, TRUE_ONLINE]] + [
    QLearning(**COMMON, double=True),
    QLearning(**COMMON, costs=True, initial=3),
    DQN(**COMMON, every=16, huber=0, optimizer="adam"),
    DQN(**COMMON, every=16, huber=0, optimizer="adam", double=True, costs=True, initial=1),
]


@pytest.mark.parametrize(("seed", "learner"), list(enumerate(CONTROLLERS)))
def test_control_finds_the_optimal_values_of_the_legal_actions(seed, learner):
    mdp = random_mdp(seed, legal=np.arange(15).reshape(5, 3) % 4 != 0, time_limit=5)
    agent = trained(table_agent(mdp, learner, seed=seed), steps=200_000)
    best = dp.value_iteration(mdp, 0.8, costs=learner.costs, horizon=math.inf).action_values
    found = agent.values(mask=mdp.legal)
    assert found[:4] == pytest.approx(best[:4], abs=TOLERANCE, nan_ok=True)
    for state in range(4):
        choose = np.nanargmin if learner.costs else np.nanargmax
        assert agent.act(state, mdp.legal[state]) == choose(found[state])


@pytest.mark.parametrize("kind", [Sarsa, ExpectedSarsa, MonteCarlo])
def test_on_policy_control_learns_the_values_of_its_own_exploring(kind):
    mdp, policy = random_mdp(3), EpsilonGreedy(0.5)
    values = trained(table_agent(mdp, kind(**COMMON), policy), steps=300_000).values()
    followed = [policy.probabilities(row) for row in values]
    truth = dp.evaluate_policy(mdp, followed, 0.8)
    assert values == pytest.approx(truth.action_values, abs=TOLERANCE)


def test_a_task_with_one_action_needs_no_policy():
    learner = TD(step_size=COMMON["step_size"], initial=0.5)
    agent = trained(table_agent("random-walk", learner, EpsilonGreedy()), episodes=20_000)
    assert agent.values()[1:6] == pytest.approx(np.arange(1, 6) / 6, abs=0.02)
    assert (agent.values(3), agent.act(3)) == (agent.values()[3], 0)
    assert table_agent("random-walk").values().shape == (7, 1)


@pytest.mark.parametrize(("kind", "online", "greedy"), [(Sarsa, -25, -17), (QLearning, -50, -13)])
def test_cliff_walking(kind, online, greedy):
    learner = kind(step_size=0.5, discount=1)
    agents = [table_agent("cliff-walking", learner, EpsilonGreedy(0.1), seed) for seed in range(40)]
    late = [agent.train(episodes=500, progress=False).returns[300:] for agent in agents]
    assert np.mean(late) == pytest.approx(online, abs=4)
    assert np.median([agent.evaluate(1, max_steps=100).mean for agent in agents]) == greedy


def test_sampled_semi_gradients_diverge_on_bairds_example_and_residual_ones_do_not():
    def values_after(residual):
        agent = tdplay.Agent(
            envs.baird(),
            features=features.Function(lambda state: BAIRD_FEATURES[int(state[0])], 8),
            model=models.Linear(),
            learner=TD(step_size=0.01, discount=0.99, target=Given([1] * 7), residual=residual),
            policy=Given([[6 / 7, 1 / 7]] * 7),
        )
        agent.set_weights({"layer0.weight": np.c_[[1, 1, 1, 1, 1, 1, 10, 1]]})
        return trained(agent, steps=3000).values()

    assert abs(values_after(False)).max() > 1000
    settled = values_after(True)
    assert abs(0.99 * settled[6] - settled).max() < 0.1
