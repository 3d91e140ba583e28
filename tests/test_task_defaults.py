"""The presets that a task gets by default: which one it is, and that it learns."""

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import SyncVectorEnv

import tdplay
from agents import trained
from tdplay import config, envs, learners, models, schedules


class OneStep(gymnasium.Env):
    """Each episode is one choice, in one of ten states."""

    action_space = Discrete(2)

    def __init__(self, space, first=0, gap=1):
        self.observation_space, self.first, self.gap = space, first, gap

    def observation(self, state):
        space = self.observation_space
        return np.full(space.shape, self.first + self.gap * state, space.dtype)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = int(self.np_random.integers(10))
        return self.observation(self.state), {}

    def step(self, action):
        return self.observation(self.state), self.reward(action), True, False, {}

    def reward(self, action):
        return float(action == (3 <= self.state < 7))


class Wager(OneStep):
    def reward(self, action):
        return 50.0 * (self.np_random.random() < 0.2) if action else 2.0


def in_pieces(env, steps, pieces):
    agent = tdplay.Agent(env)
    for _ in range(pieces):
        trained(agent, steps=steps // pieces)
    return agent


@pytest.mark.parametrize("pieces", [1, 20])
@pytest.mark.parametrize(
    ("name", "steps", "least"),
    [
        ("cliff-walking", 100_000, -13),  # the shortest path
        ("windy-grid", 100_000, -15),
        ("FrozenLake-v1", 100_000, 0.65),  # the best policy wins 0.74 in the time limit
        ("CartPole-v1", 100_000, 475),  # Gymnasium's thresholds for a solved task
        ("MountainCar-v0", 100_000, -110),
        ("Acrobot-v1", 100_000, -100),
    ],
)
def test_a_built_in_default_learns_in_one_call_or_in_many(name, steps, least, pieces):
    assert in_pieces(name, steps, pieces).evaluate(200, max_steps=500).mean >= least


def test_the_default_learns_taxi():
    taxi = envs.MDP.from_gymnasium(gymnasium.make("Taxi-v4"))
    assert in_pieces(taxi, 200_000, 10).evaluate(500).mean > 7.5  # the best is 7.93


@pytest.mark.parametrize(("preset", "least"), [("tiles", -150), ("sarsa-tiles", -150)])
def test_the_other_presets_of_mountain_car_learn(preset, least):
    agent = trained(tdplay.Agent("MountainCar-v0", preset=preset), steps=100_000)
    assert agent.evaluate().mean > least


def test_the_zoo_preset_learns():
    agent = trained(tdplay.Agent("CartPole-v1", preset="dqn-zoo"), steps=4000)
    assert agent.config.learner.huber == 1
    assert agent.evaluate(20).mean > 60  # random play lasts 22 steps


@pytest.mark.parametrize("task", ["CartPole-v1", "MountainCar-v0", "Acrobot-v1"])
def test_no_preset_of_a_task_depends_on_the_budget(task):
    for name in config.presets(task):
        parts = config.preset(task, name)
        rates = parts.learner.step_size, getattr(parts.policy, "epsilon", 0)
        assert not any(map(schedules.spans_budget, rates))


@pytest.mark.parametrize(
    ("space", "learner"),
    [
        (Discrete(10), learners.QLearning),
        (Box(0, 1, (1,)), learners.Sarsa),
        (Box(-np.inf, np.inf, (1,)), learners.DQN),
    ],
)
def test_values_are_means_so_a_good_wager_is_taken(space, learner):
    env = Wager(space, gap=0)
    agent = trained(tdplay.Agent(env), steps=10_000)
    sure, wager = agent.values(env.observation(0))
    assert isinstance(agent.config.learner, learner)
    assert (sure, agent.evaluate(1000).mean) == pytest.approx((2, 10), rel=0.2)
    assert wager > 4


@pytest.mark.parametrize(
    ("space", "first", "gap"),
    [
        (Box(-np.inf, np.inf, (1,)), 0, 1),
        (Box(0, 10_000, (1,)), 0, 1),
        (Box(0, 10_000, (1,)), 5000, 1),
        (Box(0, 10_000, (1,)), 0, 1000),
        (Box(0, 2**62, (2,), np.int64), 0, 1),
        (Box(-1e6, 1e6, (6,)), 0, 1),
        (Box(0, 10_000, (6,)), 0, 1000),
    ],
)
def test_bounds_may_be_far_wider_than_the_observations(space, first, gap):
    env = OneStep(space, first, gap)
    agent = tdplay.Agent(env)
    assert not hasattr(env, "state")
    assert trained(agent, steps=8000).evaluate().mean == 1


def test_loose_bounds_of_a_vector():
    def make():
        return OneStep(Box(0, 10_000, (1,)))

    agent = trained(tdplay.Agent(SyncVectorEnv([make] * 2)), steps=3000)
    assert agent.evaluate(env=make()).mean == 1


@pytest.mark.parametrize("name", ["CartPole", "MountainCar", "connect4", "backgammon"])
def test_a_name_does_not_choose_the_preset(name, monkeypatch):
    kind, table = type(name, (OneStep,), {}), config.preset("cliff-walking")
    assert tdplay.Agent(kind(Discrete(10))).config == tdplay.Agent("cliff-walking").config
    spec = gymnasium.envs.registration.EnvSpec(f"{name}-v9", lambda: kind(Discrete(10)))
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    assert config.preset(spec.id) == table
    assert config.presets(spec.id) == ["default", "dqn", "table", "tiles"]


def test_gymnasiums_cart_pole_has_the_built_in_default_unless_it_is_changed():
    def cart(**options):
        return gymnasium.make("CartPole-v1", **options)

    same = [cart(), wrappers.RecordEpisodeStatistics(cart()), gymnasium.make_vec("CartPole-v1", 2)]
    for env in [*same, SyncVectorEnv([cart]), cart(max_episode_steps=50)]:
        assert tdplay.Agent(env).config == tdplay.Agent("CartPole-v1").config
    for env in (cart(sutton_barto_reward=True), wrappers.TransformReward(cart(), np.negative)):
        assert isinstance(tdplay.Agent(env).config.model, models.MLP)
