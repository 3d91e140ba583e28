"""Bandit methods, against their definitions and the 10-armed testbed."""

import pickle

import numpy as np
import pytest

from agents import trained
from tasks import table_agent
from tdplay import schedules
from tdplay.bandits import Bandit, Chooser, simulate
from tdplay.learners import QLearning
from tdplay.policies import UCB, EpsilonGreedy, Greedy, Softmax, Uniform


@pytest.mark.parametrize(("epsilon", "share"), [(0.1, 0.80), (0.01, 0.61), (0, 0.37)])
def test_the_testbed(epsilon, share):
    curves = simulate(policy=EpsilonGreedy(epsilon), runs=3000)
    assert curves.best_arm[-20:].mean() == pytest.approx(share, abs=0.035)
    # The expected highest of ten normal numbers.
    assert (curves.reward + curves.regret).mean() == pytest.approx(1.5388, abs=0.04)


def test_an_optimistic_start_tries_every_arm_first():
    bandit = Bandit([0, 1, 2, 3], noise=0)
    curves = simulate(bandit, Greedy(), initial=9, runs=50, steps=8)
    assert curves.regret[:4].sum() == pytest.approx(3 + 2 + 1)
    assert curves.best_arm[4:].tolist() == [1] * 4


def test_a_falling_temperature_goes_from_uniform_to_greedy():
    policy = Softmax(schedules.Exponential(100, 0.01))
    curves = simulate(Bandit([0, 1], noise=0), policy, steps=100)
    assert curves.best_arm[[5, 50, 99]] == pytest.approx([0.5, 1 / (1 + np.exp(-1)), 1], abs=0.04)


def test_bernoulli_arms_pay_one_or_nothing():
    rewards = simulate(Bandit([0.1, 0.5], kind="bernoulli"), Uniform(), runs=1, steps=20_000).reward
    assert set(rewards) == {0, 1}
    assert rewards.mean() == pytest.approx(0.3, abs=0.01)


def test_drift_is_a_random_walk_that_a_constant_step_follows_better():
    walk = simulate(Bandit([0.0], noise=0, drift=0.1), runs=1, steps=5000).reward
    assert np.diff(walk).std() == pytest.approx(0.1, rel=0.05)
    bandit = Bandit([0.0] * 5, drift=0.05)
    averaged, constant = (
        simulate(bandit, step_size=step, runs=200, steps=2000).regret[-500:].mean()
        for step in (None, 0.1)
    )
    assert constant < 0.8 * averaged


def test_the_seed_fixes_the_curves():
    first, again, other = (simulate(runs=5, steps=50, seed=seed).reward for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize(
    ("policy", "values", "expected"),
    [
        (Greedy(), [1, 0, 1], [0.5, 0, 0.5]),
        (Uniform(), [1, 0, 0], [1 / 3] * 3),
        (EpsilonGreedy(0.3), [0, 1, 0], [0.1, 0.8, 0.1]),
        (EpsilonGreedy(0.3, others_only=True), [0, 1, 0], [0.15, 0.7, 0.15]),
        (EpsilonGreedy(1, others_only=True), [0, 1, 0], [0.5, 0, 0.5]),
        (Softmax(2), 2 * np.log([1, 2, 5]), [1 / 8, 2 / 8, 5 / 8]),
        (Softmax(1), [1e4, -1e4, 1e4], [0.5, 0, 0.5]),
    ],
)
def test_how_often_each_arm_is_chosen(policy, values, expected):
    chooser = Chooser(3, policy)
    for arm, value in enumerate(values):
        chooser.update(arm, value)
    shares = np.bincount([chooser.select() for _ in range(5000)], minlength=3) / 5000
    assert shares == pytest.approx(expected, abs=0.025)
    assert (shares == 0).tolist() == [share == 0 for share in expected]


@pytest.mark.parametrize(("policy", "bonus"), [(Greedy(), 0), (UCB(1.5), 1.5)])
@pytest.mark.parametrize("step_size", [None, 0.3])
def test_a_chooser_follows_the_textbook(policy, bonus, step_size):
    chooser = Chooser(4, policy, step_size=step_size, initial=2)
    values, pulls, rng = np.full(4, 2.0), np.zeros(4), np.random.default_rng(0)
    for time in range(1, 300):
        bounds = values + bonus * np.sqrt(np.log(time + 1e-9) / (pulls + 1e-30))
        assert bounds[chooser.select()] >= bounds.max() - 1e-5
        arm, reward = rng.integers(4), rng.normal()
        chooser.update(arm, reward)
        pulls[arm] += 1
        values[arm] += (step_size or 1 / pulls[arm]) * (reward - values[arm])
    assert chooser.values == pytest.approx(values, abs=1e-5)
    assert chooser.pulls.tolist() == pulls.tolist()


def test_a_pickled_chooser_goes_on_the_same_way():
    def pulled(chooser):
        for time in range(100):
            arm = chooser.select()
            chooser.update(arm, np.sin(time + arm))
            yield arm

    chooser = Chooser(5, Softmax(schedules.Linear(2, 0.1, steps=150)), seed=3)
    assert len(set(pulled(chooser))) == 5
    twin = pickle.loads(pickle.dumps(chooser))
    assert list(pulled(twin)) == list(pulled(chooser))


@pytest.mark.parametrize(("arm", "reward"), [(2, 0), (-1, 0), (0, np.nan), (0, 1e39)])
def test_a_bad_update_changes_nothing(arm, reward):
    chooser = Chooser(2)
    with pytest.raises(ValueError, match=r"arms|reward"):
        chooser.update(arm, reward)
    assert chooser.values.tolist() == chooser.pulls.tolist() == [0, 0]


def test_bad_settings_are_refused():
    with pytest.raises(ValueError, match="no budget"):
        Chooser(2, EpsilonGreedy(schedules.Linear(1, 0)))
    with pytest.raises(ValueError, match="learns nothing"):
        simulate(step_size=0)
    with pytest.raises(ValueError, match="sum to 1"):
        simulate(policy=lambda values: np.ones(len(values)))


def test_an_agent_learns_a_bandits_means():
    learner = QLearning(optimizer="average")
    agent = trained(table_agent(Bandit([1, -2]), learner), steps=20_000)
    assert agent.values(0) == pytest.approx([1, -2], abs=0.04)


def test_a_report_keeps_only_the_latest_returns():
    report = table_agent(Bandit([0.0], noise=0)).train(episodes=4_000_005, progress=False)
    assert (report.games, len(report.returns)) == (4_000_005, 4_000_000)
