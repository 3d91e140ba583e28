"""Dyna, sweeping, importance sampling, gradient TD and differential SARSA: by hand, and against
the results of Sutton and Barto (2018).
"""

import numpy as np
import pytest
from gymnasium.spaces import Discrete

import tdplay
from agents import state_of, trained
from tasks import Recorded, Scripted, ends, goes, random_mdp, random_policy, table_agent
from tdplay import dp, envs, features, models
from tdplay.envs.textbook import BAIRD_FEATURES
from tdplay.learners import (
    GTD2,
    TD,
    TDC,
    DifferentialSarsa,
    DynaQ,
    DynaQPlus,
    MonteCarlo,
    PrioritizedSweeping,
    QLearning,
)
from tdplay.policies import EpsilonGreedy, Given, Greedy

CHAIN = [goes(1), goes(2), ends(3, 8)]
BEHAVIOUR, TARGET = random_policy(0), random_policy(1)


def test_dyna_without_planning_is_q_learning():
    learners = DynaQ(planning_steps=0, step_size=0.3), QLearning(step_size=0.3)
    one, other = (trained(table_agent(random_mdp(0), each), steps=500) for each in learners)
    assert one.values() == pytest.approx(other.values(), abs=1e-6)


def test_planning_carries_a_reward_back_within_one_episode():
    learner = DynaQ(planning_steps=200, step_size=1, discount=0.5)
    agent = trained(table_agent(Scripted(CHAIN), learner), episodes=1)
    assert agent.values().ravel().tolist() == [2, 4, 8, 0]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (dict(planning_steps=1), [0, 0, 8, 0]),
        (dict(planning_steps=2), [0, 4, 8, 0]),
        (dict(planning_steps=9), [2, 4, 8, 0]),
        (dict(planning_steps=9, threshold=3), [0, 4, 8, 0]),
    ],
)
def test_sweeping_works_back_from_the_surprise(settings, expected):
    learner = PrioritizedSweeping(step_size=1, discount=0.5, **settings)
    agent = trained(table_agent(Scripted(CHAIN), learner), episodes=1)
    assert agent.values().ravel().tolist() == expected


def test_an_untried_action_gains_the_bonus_for_its_wait():
    env = Scripted([ends(1)], actions=Discrete(2))
    learner = DynaQPlus(planning_steps=50, bonus=2, step_size=1, discount=0)
    agent = trained(table_agent(env, learner, Given([0] * 4)), episodes=9)
    assert agent.values(0).tolist() == [0, 2 * 9**0.5]


def maze_lengths(learner, episodes, runs=15):
    def lengths(seed):
        agent = table_agent("dyna-maze", learner, EpsilonGreedy(0.1), seed)
        return [agent.train(episodes=1, progress=False).steps for _ in range(episodes)]

    return np.mean([lengths(seed) for seed in range(runs)], axis=0)


def test_the_dyna_maze_is_learnt_as_in_figure_8_2():
    """The book: about 25 episodes with no planning, five with 5 steps, and three with 50."""
    assert dp.value_iteration("dyna-maze", 0.5).values.max() == 1
    curves = {
        steps: maze_lengths(DynaQ(planning_steps=steps, step_size=0.1, discount=0.95), 40)
        for steps in (0, 5, 50)
    }
    assert curves[0][8] > 100 > 30 > curves[0][-1]
    assert curves[5][2] > 30 > curves[5][8]
    assert 14 <= curves[50][3] < 25


def test_sweeping_needs_fewer_episodes_than_dyna():
    rates = dict(planning_steps=5, step_size=1, discount=0.95)
    swept, plain = (maze_lengths(kind(**rates), 3) for kind in (PrioritizedSweeping, DynaQ))
    assert swept[1:].sum() < plain[1:].sum() / 2


@pytest.mark.parametrize("kind", [DynaQ, DynaQPlus, PrioritizedSweeping, DifferentialSarsa])
def test_a_saved_agent_goes_on_exactly(kind, tmp_path):
    def fresh():
        return table_agent("FrozenLake-v1", kind(step_size=0.3, initial=1), EpsilonGreedy(0.3))

    trained(fresh(), episodes=20).save(tmp_path / "agent")
    resumed = trained(tdplay.load(tmp_path / "agent"), episodes=20)
    assert state_of(resumed) == state_of(trained(fresh(), episodes=40))


@pytest.mark.parametrize("importance", ["ordinary", "weighted"])
@pytest.mark.parametrize("values", ["V", "Q"])
def test_importance_sampling_follows_equations_5_5_and_5_6(importance, values):
    env = Recorded(random_mdp(0))
    learner = MonteCarlo(values=values, importance=importance, target=Given(TARGET), discount=0.9)
    agent = trained(table_agent(env, learner, Given(BEHAVIOUR)), episodes=30)
    sums, counts = np.zeros((2, 5, 3 if values == "Q" else 1))
    for episode in env.episodes:
        ratios = [TARGET[t.state, t.action] / BEHAVIOUR[t.state, t.action] for t in episode]
        for time, step in enumerate(episode):
            gain = sum(0.9**k * later.reward for k, later in enumerate(episode[time:]))
            ratio = np.prod(ratios[time + (values == "Q") :])
            entry = step.state, step.action * (values == "Q")
            sums[entry] += ratio * gain
            counts[entry] += ratio if importance == "weighted" else 1
    expected = np.divide(sums, counts, out=np.zeros_like(sums), where=counts > 0)
    assert agent.values().ravel() == pytest.approx(expected.ravel(), abs=1e-3)


@pytest.mark.parametrize("kind", [GTD2, TDC])
def test_gradient_td_follows_section_11_7(kind):
    inputs, env = np.random.default_rng(0).normal(0, 0.6, (5, 4)), Recorded(random_mdp(0))
    agent = tdplay.Agent(
        env,
        features=features.Function(lambda state: inputs[int(state[0])], 4),
        model=models.Linear(),
        learner=kind(step_size=0.1, second_step_size=0.2, discount=0.9, target=Given(TARGET)),
        policy=Given(BEHAVIOUR),
    )
    trained(agent, episodes=20)
    w, v = np.zeros((2, 4))
    for step in env.transitions:
        x, after = inputs[step.state], inputs[step.following] * (not step.terminated)
        ratio = TARGET[step.state, step.action] / BEHAVIOUR[step.state, step.action]
        error = step.reward + 0.9 * w @ after - w @ x
        w += 0.1 * ratio * ((error if kind is TDC else v @ x) * x - 0.9 * after * (v @ x))
        v += 0.2 * ratio * (error - v @ x) * x
    assert agent.weights()["layer0.weight"].ravel() == pytest.approx(w, abs=1e-4)


def bellman_error_on_baird(kind):
    agent = tdplay.Agent(
        "baird",
        features=features.Function(lambda state: BAIRD_FEATURES[int(state[0])], 8),
        model=models.Linear(),
        learner=kind(step_size=0.005, discount=0.99, target=Given([1] * 7)),
        policy=Given([[6 / 7, 1 / 7]] * 7),
    )
    agent.set_weights({"layer0.weight": np.reshape([1, 1, 1, 1, 1, 1, 10, 1], (8, 1))})
    values = trained(agent, steps=5000).values()
    return np.sqrt(np.mean((0.99 * values[-1] - values) ** 2))


def test_gradient_td_converges_on_bairds_counterexample():
    """As in figures 11.2 and 11.5. The error starts at 8.2."""
    assert bellman_error_on_baird(TD) > 100
    assert max(map(bellman_error_on_baird, (GTD2, TDC))) < 0.1


def test_differential_sarsa_by_hand():
    learner = DifferentialSarsa(step_size=0.5, second_step_size=0.25)
    env = Scripted([goes(1, 4), goes(0, 2), goes(1, 4)])
    agent = trained(table_agent(env, learner, Greedy()), steps=2)
    # The errors are 4 - 0 + 0 - 0, and then 2 - 1 + 2 - 0.
    assert agent.values().ravel().tolist() == [2, 1.5, 0, 0]
    assert agent.average_reward == 1.75


def test_access_control_is_learnt_as_in_figure_10_5():
    learner = DifferentialSarsa(step_size=0.01, second_step_size=0.0001)
    agent = trained(table_agent("access-control", learner, EpsilonGreedy(0.1)), steps=2_000_000)
    accepts = agent.values().reshape(11, 4, 2).argmax(axis=2)
    assert accepts[1:6, 2:].all()
    assert not accepts[1:5, 0].any()
    best = dp.value_iteration(envs.access_control(), 0.9999).values.mean() * 0.0001
    assert 0.9 * best < agent.average_reward < best


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        (dict(learner=DynaQ()), "needs a table"),
        (dict(learner=TDC(), model=models.MLP()), "linear model"),
    ],
)
def test_a_method_refuses_a_model_that_it_cannot_use(parts, cause):
    with pytest.raises(ValueError, match=cause):
        tdplay.Agent("CartPole-v1", **parts)


def test_only_differential_sarsa_has_an_average_reward():
    assert not hasattr(tdplay.Agent("dyna-maze"), "average_reward")
    with pytest.raises(ValueError, match="discount"):
        DifferentialSarsa(discount=0.9)
