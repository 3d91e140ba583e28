"""Fitted Q keeps to the actions that its log shows, and learns what its learner names."""

import pickle

import numpy as np
import pytest

import tdplay
from regressors import LeastSquares
from tdplay import dp, features, learners, models, policies, schedules
from tdplay.envs import MDP
from tdplay.experience import Transitions
from test_fitting import mdp_and_log

# Two steps. An action that is never logged costs 100, and an untrained model thinks it free.
REWARDS = np.array([[-100, -1, -100, -2], [-3, -100, -100, -4], [0, 0, 0, 0]])
TASK = MDP(np.eye(3)[[[1] * 4, [2] * 4, [2] * 4]], REWARDS, terminal=[2], start=0)
ADAM = dict(optimizer="adam", step_size=schedules.Linear(0.05, 0.0))
PARTS = {
    "table": lambda: dict(model=models.Table(), learner=learners.QLearning(discount=1.0)),
    "double": lambda: dict(
        model=models.Table(), learner=learners.QLearning(discount=1.0, double=True, initial=9.0)
    ),
    "linear": lambda: dict(
        model=models.Linear(),
        features=features.Raw(),
        learner=learners.QLearning(discount=1.0, double=True, **ADAM),
    ),
    "mlp": lambda: dict(
        model=models.MLP(hidden=(16,)),
        features=features.Raw(),
        learner=learners.DQN(discount=1.0, **ADAM),
    ),
    "regressor": lambda: dict(model=LeastSquares(), learner=learners.QLearning(discount=1.0)),
}


def log_of(*pairs):
    state, action = np.array(pairs).T
    columns = state, action, REWARDS[state, action], state + 1, state == 1
    return Transitions.from_arrays(*columns, env=TASK)


LOG = log_of((0, 1), (0, 3), (1, 0), (1, 3))


@pytest.mark.parametrize("kind", PARTS)
def test_only_logged_actions_are_taken_or_bootstrapped_from(kind, tmp_path):
    agent = tdplay.Agent(TASK, **PARTS[kind]())
    agent.fit(LOG, iterations=300)
    copies = [agent, pickle.loads(pickle.dumps(agent))]
    copies.append(tdplay.distill(agent, tdplay.Agent(TASK, **PARTS[kind]()), steps=200))
    if kind != "regressor":
        agent.save(tmp_path / "agent.safetensors")
        copies.append(tdplay.load(tmp_path / "agent.safetensors", env=TASK))
    for each in copies:
        assert each.values(0)[[1, 3]] == pytest.approx([-4, -5], abs=0.1)
        assert [each.act(0), each.act(1)] == each.values().argmax(axis=1)[:2].tolist() == [1, 0]
        assert each.act(0, mask=[1, 0, 1, 1]) == 3
        assert each.act(2) != 2  # logged nowhere
        assert each.evaluate(3).mean == -4
        assert tdplay.record(each, steps=4).action.tolist() == [1, 0, 1, 0]
        assert each.train(episodes=5, progress=False).games == 5


def test_a_second_log_adds_to_a_tables_support():
    agent = tdplay.Agent(TASK, **PARTS["table"]())
    agent.fit(LOG)
    agent.fit(log_of((0, 3), (1, 3)))
    assert agent.act(1) == 0


def test_a_log_takes_nothing_from_an_agent_that_has_played():
    agent = tdplay.Agent(TASK, **PARTS["table"](), policy=policies.Uniform())
    agent.train(episodes=2000, progress=False)
    agent.fit(log_of((0, 3), (1, 3)))
    assert agent.evaluate(1).mean == -4


@pytest.mark.parametrize(
    "parts",
    [
        dict(model=LeastSquares(), features=features.Raw(bias=True)),
        dict(model=models.Table(), features=features.Bins(4)),
        dict(model=models.Linear(), features=features.Tiles()),
        dict(model=models.MLP(hidden=(8,))),
    ],
)
def test_continuous_states(parts):
    states = np.linspace(-1, 1, 40).repeat(2)
    log = Transitions.from_arrays(states, [1, 3] * 40, [-1, -2] * 40, states, [1] * 80)
    agent = tdplay.Agent(log.spec, **parts)
    agent.fit(log)
    assert {agent.act([state]) for state in states} == {1}


@pytest.mark.parametrize("model", [models.Table, LeastSquares])
@pytest.mark.parametrize(
    "policy",
    [
        policies.Uniform(),
        policies.EpsilonGreedy(0.3),
        policies.EpsilonGreedy(0.3, others_only=True),
        policies.Softmax(2.0, epsilon=0.1),
        policies.Custom(lambda values: np.eye(len(values))[0]),
        policies.Given([1] * 6),
        policies.Given(lambda state: 1),
    ],
)
def test_sarsa_is_fitted_to_the_values_of_its_policy(model, policy):
    mdp, log, legal = mdp_and_log()
    for parts in (
        dict(learner=learners.Sarsa(discount=0.7), policy=policy),
        dict(learner=learners.ExpectedSarsa(discount=0.7, target=policy)),
    ):
        agent = tdplay.Agent(mdp, model=model(), **parts)
        agent.fit(log, iterations=40)
        values = agent.values(mask=legal)
        chances = [1] * 6
        if not isinstance(policy, policies.Given):
            chances = [policy.probabilities(*row) for row in zip(values, legal, strict=True)]
        truth = dp.evaluate_policy(mdp, chances, 0.7).action_values
        assert values[:5] == pytest.approx(truth[:5], abs=1e-3, nan_ok=True)


def test_a_policy_that_leaves_the_log_cannot_be_evaluated():
    agent = tdplay.Agent(TASK, learner=learners.Sarsa(target=policies.Given([1, 1, 1])))
    with pytest.raises(ValueError, match=r"action 1 in state.*never logged"):
        agent.fit(LOG)


def test_a_regressor_trains_to_the_values_of_sarsas_policy():
    task = MDP(np.eye(3)[[[1, 1], [2, 2], [2, 2]]], [[0, 0], [0, 1], [0, 0]], terminal=[2], start=0)
    learner = learners.Sarsa(discount=1.0)
    agent = tdplay.Agent(task, model=LeastSquares(), learner=learner, policy=policies.Uniform())
    agent.train(episodes=40, progress=False)
    assert agent.values(0) == pytest.approx([0.5, 0.5])


def test_a_network_that_needs_its_log_is_not_exported_without_it(tmp_path):
    agent = tdplay.Agent(TASK, **PARTS["mlp"]())
    agent.fit(LOG, iterations=2)
    with pytest.raises(ValueError, match="only as its log supports"):
        tdplay.export.to_onnx(agent, tmp_path / "agent.onnx")


@pytest.mark.parametrize("fitted_first", [False, True])
@pytest.mark.parametrize("kind", PARTS)
def test_training_frees_only_the_actions_that_it_tries(kind, fitted_first):
    agent = tdplay.Agent(TASK, **PARTS[kind](), policy=policies.Custom(second_action))
    if fitted_first:
        agent.fit(LOG, iterations=300)
    agent.train(steps=1, progress=False)
    agent = pickle.loads(pickle.dumps(agent))
    if fitted_first:
        assert agent.act(0) != 2
    agent.fit(LOG, iterations=300)
    assert agent.values(0).argmax() != 2
    if kind != "linear":  # whose cells share their record of what was tried
        assert agent.values(0)[[1, 3]] == pytest.approx([-4, -5], abs=0.1)


def second_action(values):
    return np.eye(len(values))[1]


@pytest.mark.parametrize("kind", ["table", "linear", "regressor"])
def test_training_frees_a_better_action(kind):
    agent = tdplay.Agent(TASK, **PARTS[kind](), policy=policies.Uniform())
    agent.fit(log_of((0, 3), (1, 3)))
    agent.train(episodes=2000 if kind != "regressor" else 60, progress=False)
    assert agent.evaluate(1).mean == -4


@pytest.mark.parametrize("kind", ["table", "double", "regressor"])
@pytest.mark.parametrize(("price", "value"), [(3, 2), (7, 0)])
def test_a_loop_that_pays_nothing_is_worth_the_best_way_out(kind, price, value):
    # Wait for 0, or take 5 and then pay the price.
    task = MDP.from_rows([(0, 0, 0, 1, 0, 1), (0, 1, 1, 1, 5, 1), (1, 0, 2, 1, -price, 0)])
    columns = [0, 0, 1], [0, 1, 0], [0, 5, -price], [0, 1, 2], [0, 0, 1]
    agent = tdplay.Agent(task, **PARTS[kind]())
    agent.fit(Transitions.from_arrays(*columns, env=task))
    assert agent.values(0) == pytest.approx([value, 5 - price], abs=1e-3)
