"""On tasks, too, a seed fixes every bit, whatever stops, saves or watches the run."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest

import tdplay
from agents import state_of, trained
from tasks import CART_RECIPES, cart_agent, random_mdp, table_agent
from tdplay import features, models
from tdplay.callbacks import Every
from tdplay.learners import TD, QLearning
from tdplay.policies import Custom, Given

each_recipe = pytest.mark.parametrize("recipe", CART_RECIPES)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "agent.safetensors"


@pytest.mark.parametrize("make", [tdplay.env, gymnasium.make])
@each_recipe
def test_the_seed_fixes_the_run_whatever_watches_it(recipe, make, path):
    def watch(agent, report):
        agent.evaluate(1, max_steps=20)
        agent.act([0, 0, 0, 0])
        agent.save(path)

    def run(seed, *callbacks):
        agent = cart_agent(recipe, make("CartPole-v1"), seed)
        return state_of(trained(agent, steps=400, callbacks=callbacks))

    assert run(1) == run(1, Every(watch, steps=130)) != run(2)


@each_recipe
def test_a_run_split_between_episodes_is_the_same_run(recipe, path):
    whole = trained(cart_agent(recipe), episodes=30)
    agent = cart_agent(recipe)
    for _ in range(5):
        trained(agent, episodes=3).save(path)
        agent = pickle.loads(pickle.dumps(trained(tdplay.load(path), episodes=3)))
    assert state_of(agent) == state_of(whole)


def test_double_q_learning_resumes_while_one_estimate_still_has_ties():
    for seed in range(10):
        agent = table_agent(random_mdp(0), QLearning(double=True), seed=seed)
        whole = trained(copy.deepcopy(agent), episodes=10)
        for _ in range(10):
            trained(agent, episodes=1)
        assert state_of(agent) == state_of(whole)


@each_recipe
def test_a_stopped_run_resumes_inside_its_budget(recipe, path):
    parts = dict(policy=tdplay.policies.Softmax(tdplay.schedules.Linear(1, 0.1)))
    stop = [Every(lambda agent, report: True, games=5)]
    trained(cart_agent(recipe, **parts), steps=700, callbacks=stop).save(path)
    agent = tdplay.load(path)
    assert agent.can_resume
    agent.resume(progress=False)
    assert state_of(agent) == state_of(trained(cart_agent(recipe, **parts), steps=700))


def test_an_environment_of_ones_own_is_pickled_but_not_saved(path):
    agent = trained(table_agent(random_mdp(0)), episodes=20)
    agent.save(path)
    bare = tdplay.load(path)
    assert bare.values().tolist() == agent.values().tolist()
    with pytest.raises(ValueError, match="env="):
        trained(bare, steps=1)
    with pytest.raises(ValueError, match="spaces"):
        tdplay.load(path, env="baird")
    twins = [tdplay.load(path, env=random_mdp(0)), pickle.loads(pickle.dumps(agent))]
    expected = state_of(trained(agent, episodes=20))
    assert [state_of(trained(twin, episodes=20)) for twin in twins] == [expected] * 2


def test_a_pickle_keeps_an_environment_that_replaced_the_named_one(path):
    cart_agent().save(path)
    agent = tdplay.load(path, env=gymnasium.make("CartPole-v1", max_episode_steps=3))
    assert pickle.loads(pickle.dumps(agent)).evaluate(2).lengths.tolist() == [3, 3]


def test_gymnasiums_environment_is_made_again_from_its_name(path):
    agent = trained(table_agent("Blackjack-v1"), steps=200)
    agent.save(path)
    assert tdplay.load(path).evaluate(20).returns.tolist() == agent.evaluate(20).returns.tolist()


def powers(state):
    return (state[0] / 4) ** np.arange(3)


def by_parity(state):
    return int(state[0]) % 2


def evenly(values):
    return np.full(len(values), 1 / len(values))


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("features", dict(features=features.Function(powers, 3), model=models.Linear())),
        ("policy", dict(policy=Given(by_parity), learner=TD())),
        ("policy", dict(policy=Custom(evenly))),
        ("learner", dict(learner=TD(target=Given(by_parity)))),
    ],
)
def test_a_function_is_pickled_and_is_passed_again_to_load(name, parts, path):
    env = random_mdp(0)
    agent = trained(table_agent(env, **parts), episodes=10)
    agent.save(path)
    with pytest.raises(ValueError, match=f"path, {name}="):
        trained(tdplay.load(path, env=env), steps=1)
    if name != "features":
        assert tdplay.load(path).values().tolist() == agent.values().tolist()
    twins = [tdplay.load(path, env=env, **{name: parts[name]}), pickle.loads(pickle.dumps(agent))]
    expected = state_of(trained(agent, episodes=10))
    assert [state_of(trained(twin, episodes=10)) for twin in twins] == [expected] * 2


@pytest.mark.parametrize(
    "make",
    [
        tdplay.env,
        gymnasium.make,
        lambda name: gymnasium.make_vec(name, 2, vectorization_mode="sync"),
    ],
)
def test_short_calls_add_up_to_an_episode(make):
    env = tdplay.env(make("MountainCar-v0"))
    agent = tdplay.Agent(env)
    reports = [agent.train(steps=20 * env.num_envs, progress=False) for _ in range(10)]
    assert [report.games for report in reports] == [0] * 9 + [env.num_envs]
    assert reports[-1].returns.tolist() == [-200] * env.num_envs


def test_an_episode_is_not_continued_once_the_environment_has_been_used():
    env = gymnasium.make("MountainCar-v0")
    agent = trained(tdplay.Agent(env), steps=150)
    env.reset()
    for _ in range(100):
        env.step(0)
    assert agent.train(steps=150, progress=False).games == 0
