"""A faulty environment, function or setting gives a clear error, and leaves the agent usable."""

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import SyncVectorEnv

import tdplay
from agents import state_of, trained
from tasks import Scripted, cart_agent, ends, goes, random_mdp, table_agent
from tdplay import features, models
from tdplay.learners import DQN, TD, LambdaReturn, MonteCarlo, QLearning, Sarsa
from tdplay.policies import UCB, EpsilonGreedy, Given, Greedy, Uniform

LINEAR = dict(features=features.Raw(), model=models.Linear())
POINT = np.float32([0.5, 0.5])


def broken():
    raise OSError("the simulator broke")


def plane_task(result):
    return Scripted([goes(POINT, 1.0), result], POINT, Box(0, 1, (2,)), Discrete(2))


def assert_recovers(agent, script, error, message):
    with pytest.raises(error, match=message):
        trained(agent, steps=10)
    script.results[1] = ends(POINT, 1.0)
    assert agent.resume(progress=False).steps == 9
    assert 0 < agent.values(POINT).max() < 3


@pytest.mark.parametrize(
    "learner", [Sarsa(lam=0.5), MonteCarlo(), DQN(start=0, every=1)], ids=lambda x: type(x).__name__
)
@pytest.mark.parametrize(
    ("result", "error", "message"),
    [
        (goes([0, np.nan]), ValueError, "number 1 of an observation is NaN"),
        (ends([np.inf, 0]), ValueError, "number 0 of an observation is inf"),
        (goes([0, 10**400]), ValueError, "observation"),
        (goes(np.zeros(3)), ValueError, "3 numbers, but its space has 2"),
        (goes(None), ValueError, "made of numbers"),
        (goes("far"), ValueError, "made of numbers"),
        (goes(POINT, np.nan), ValueError, "reward is NaN"),
        (goes(POINT, 1e300), ValueError, "reward is NaN or infinite"),
        (goes(POINT, None), ValueError, "reward must be one number"),
        (goes(POINT, np.zeros(2)), ValueError, "reward must be one number"),
        (goes(POINT, action_mask=[0, 0]), ValueError, "allows no action"),
        (goes(POINT, action_mask=[1]), ValueError, "wrong length"),
        (goes(POINT, action_mask=[]), ValueError, "wrong length"),
        ((POINT, 0, False, {}), ValueError, "step must return"),
        (broken, OSError, "simulator broke"),
    ],
)
def test_a_faulty_environment(result, error, message, learner):
    env = plane_task(result)
    agent = table_agent(env, learner, **LINEAR)
    with pytest.raises(error, match=message):
        agent.evaluate(1)
    assert_recovers(agent, env, error, message)


@pytest.mark.parametrize(
    ("result", "error", "message"),
    [
        (goes(POINT * np.nan), ValueError, "observation is NaN"),
        (goes(POINT, np.nan), ValueError, "reward is NaN"),
        (goes(POINT, action_mask=np.ones(3)), ValueError, "wrong length"),
        (broken, OSError, "simulator broke"),
    ],
)
def test_a_faulty_vector(result, error, message):
    env = SyncVectorEnv([lambda: plane_task(result)])
    assert_recovers(table_agent(env, **LINEAR), env.envs[0], error, message)


@pytest.mark.parametrize("observation", [5, -1, 0.5, np.nan, [0, 1], "x", {"action_mask": 1}])
def test_an_observation_outside_its_space(observation):
    agent = table_agent(random_mdp(0))
    for call in (agent.act, agent.values, agent.encode):
        with pytest.raises(ValueError, match="observation"):
            call(observation)
    assert agent.act(np.int8(1), [0, 0, 1]) == 2


def answering(part, function):
    parts = {
        "features": dict(features=features.Function(function, 3), model=models.Linear()),
        "given": dict(policy=Given(function), learner=TD()),
        "custom": dict(policy=function),
    }
    return table_agent(random_mdp(0), **parts[part])


@pytest.mark.parametrize(
    ("part", "answer"),
    [
        *[(part, [0.5, 0.5]) for part in ("features", "given", "custom")],
        *[(part, [np.nan, 0, 1]) for part in ("features", "given", "custom")],
        *[(part, [0.5, 0.4, 0]) for part in ("given", "custom")],
        ("given", [2, -1, 0]),
        ("given", 3),
        ("given", None),
    ],
)
def test_a_function_with_a_bad_answer(part, answer):
    answers = [answer]
    agent = answering(part, lambda x: answers.pop() if answers else [0.2, 0.3, 0.5])
    with pytest.raises(ValueError, match="must return 3"):
        trained(agent, steps=10)
    assert agent.train(steps=10, progress=False).steps == 10


@pytest.mark.parametrize("part", ["features", "given", "custom"])
def test_a_function_may_call_back_into_its_agent(part):
    def plain(x):
        return np.roll([0.1, 0.2, 0.7], int(x[0]))

    inside = []

    def nosy(x):
        if not inside:
            inside.append(True)
            agent.values(3)
            with pytest.raises(ValueError, match="no action"):
                agent.act(2, [0, 0, 0])
            agent.evaluate(1, max_steps=2)
            inside.clear()
        return plain(x)

    agent, quiet = answering(part, nosy), answering(part, plain)
    assert state_of(trained(agent, steps=30)) == state_of(trained(quiet, steps=30))
    assert agent.evaluate(10).returns.tolist() == quiet.evaluate(10).returns.tolist()


def test_an_environment_may_use_its_agent_but_not_train_it(tmp_path):
    def nosy():
        agent.save(tmp_path / "agent.safetensors")
        agent.set_weights(agent.weights())
        with pytest.raises(RuntimeError, match="inside its own training"):
            trained(agent, steps=1)
        return ends(POINT, agent.act(POINT, [0, 1]))

    agent = table_agent(plane_task(nosy), DQN(start=0, every=1), **LINEAR)
    assert agent.train(episodes=3, progress=False).returns.tolist() == [2] * 3


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (dict(policy=Given([[0.5, 0.4, 0]] * 5)), "sum to 1"),
        (dict(policy=Given([0, 1])), "shape"),
        (dict(policy=UCB()), "UCB"),
        (dict(policy=EpsilonGreedy(greedy_side=0.5)), "for games"),
        (dict(learner=TD(), policy=Greedy()), "policy to evaluate"),
        (dict(learner=LambdaReturn()), "not a learner for"),
        (dict(learner=TD(tactics=True)), "tactics"),
        (dict(learner=Sarsa(lam=0.5, n=2)), "only one"),
        (dict(learner=QLearning(lam=0.5, double=True)), "one-step"),
        (dict(learner=Sarsa(lam=0.5, traces="true-online", optimizer="adam")), "sgd"),
        (dict(learner=Sarsa(lam=0.5, traces="replacing"), model=models.MLP()), "linear"),
        (dict(model=models.Linear("tanh")), "identity"),
        (dict(features=features.NTuples()), "not an encoder"),
    ],
)
def test_parts_that_do_not_fit_are_refused_at_once(parts, message):
    with pytest.raises(ValueError, match=message):
        table_agent(random_mdp(0), **parts)


def test_policies_that_cannot_be_followed():
    with pytest.raises(ValueError, match="never does"):
        trained(table_agent(random_mdp(0), Sarsa(target=Uniform()), Given([0] * 5)), steps=5)
    with pytest.raises(ValueError, match="not legal"):
        trained(table_agent(random_mdp(0, legal=[[0, 1, 1]] * 5), policy=Given([0] * 5)), steps=5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda agent: agent.train(games=1, episodes=2), "only one"),
        (lambda agent: agent.train(steps=1, opponent=tdplay.players.Random()), "no opponent"),
        (lambda agent: agent.move(tdplay.game("tictactoe").start()), "not a game"),
        (lambda agent: agent.values(), "too many states"),
        (lambda agent: agent.values([0] * 4, [1]), "shape"),
        (lambda agent: agent.evaluate(0), "episodes"),
        (lambda agent: agent.evaluate(env="Acrobot-v1"), "spaces"),
    ],
)
def test_calls_that_make_no_sense(call, message):
    with pytest.raises(ValueError, match=message):
        call(cart_agent())


@pytest.mark.parametrize(
    "learner", [TD(step_size=1), DQN(step_size=1, start=0, huber=0), MonteCarlo(step_size=1)]
)
def test_divergence_names_its_step_and_cause_and_spares_the_checkpoint(learner, tmp_path):
    env = Scripted([ends([100], 1)], [100], Box(0, 100, (1,)))
    agent, path = table_agent(env, learner, **LINEAR), tmp_path / "agent.safetensors"
    agent.save(path)
    with pytest.raises(tdplay.DivergenceError, match=r"step \d+.*likely cause is a step size"):
        trained(agent, steps=1000)
    with pytest.raises(tdplay.DivergenceError):
        agent.save(path)
    assert tdplay.load(path).values([100]) == 0


def test_greedy_evaluation_of_an_endless_task_ends():
    agent = table_agent("baird")
    assert agent.evaluate(2, max_steps=50).lengths.tolist() == [50, 50]
    assert agent.evaluate(1).lengths[0] <= 10**5
