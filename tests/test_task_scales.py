"""The general default for tasks, whatever the scale and form of their rewards and observations."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from gymnasium.spaces import Box, Dict, Discrete, Tuple
from gymnasium.vector import SyncVectorEnv

import tdplay
from agents import state_of, trained
from tasks import Scripted, ends, goes
from tdplay import features, learners, models


def cart(reward=1.0, stretch=1.0, shift=0.0):
    env = wrappers.TransformReward(gymnasium.make("CartPole-v1"), lambda paid: reward * paid)
    space = Box(-np.inf, np.inf, (4,))
    return wrappers.TransformObservation(env, lambda seen: seen * stretch + shift, space)


@pytest.mark.parametrize(("reward", "stretch"), [(2**-7, 2**10), (2**7, 2**-10)])
def test_scaling_by_a_power_of_two_changes_nothing_but_the_units(reward, stretch):
    plain, scaled = (
        trained(tdplay.Agent(env), steps=1500) for env in (cart(), cart(reward, stretch))
    )
    state = np.array([0.1, -0.2, 0.03, 0.4])
    assert scaled.games == plain.games
    assert scaled.values(state * stretch) == pytest.approx(reward * plain.values(state), rel=0.01)


def test_the_default_learns_in_strange_units():
    agent = trained(tdplay.Agent(cart(100, [1000, 0.001, 50, 3], [-500, 7, 0, 1000])), steps=40_000)
    assert agent.evaluate(10).mean > 100 * 150  # random play lasts 22 steps


class Guess(gymnasium.Env):
    """The action that is the sign of the observation pays 1 more. It never ends."""

    observation_space, action_space = Box(-np.inf, np.inf, (1,)), Discrete(2)

    def __init__(self, offset):
        self.offset = offset

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seen = self.np_random.choice([-1.0, 1.0], 1)
        return self.seen, {}

    def step(self, action):
        reward = self.offset + (action == (self.seen[0] > 0))
        return self.reset()[0], reward, False, False, {}


@pytest.mark.parametrize("offset", [-300, 0, 300])
def test_an_offset_of_the_rewards_only_shifts_the_values(offset):
    wrong, right = trained(tdplay.Agent(Guess(offset)), steps=20_000).values([1.0])
    assert right > wrong
    assert right == pytest.approx((offset + 1) / (1 - 0.99), abs=35)


def test_the_statistics_are_those_of_the_observations_and_are_saved(tmp_path):
    rng = np.random.default_rng(0)
    seen = np.column_stack([rng.normal(50, 9, 128), rng.choice([3, 3, 3, 7], 128), np.ones(128)])
    env = Scripted([*map(goes, seen[1:]), ends(seen[0])], seen[0], Box(-np.inf, np.inf, (3,)))
    agent = trained(tdplay.Agent(env), episodes=1)
    agent.save(tmp_path / "agent")
    met = np.append(seen[:, 0], seen[0, 0])
    for each in (agent, tdplay.load(tmp_path / "agent"), pickle.loads(pickle.dumps(agent))):
        expected = [
            (60 - met.mean()) / met.std(),
            1,
            0,
            1,
        ]  # a number, a flag, a constant, the bias
        assert each.encode([60, 7, 1]) == pytest.approx(expected, abs=1e-4)
        assert each.encode([1e9, 3, 5]).tolist() == [10, 0, 0, 1]


def test_a_run_split_between_episodes_is_the_same_run(tmp_path):
    agent = tdplay.Agent("CartPole-v1", preset="dqn")
    for _ in range(4):
        trained(agent, episodes=40).save(tmp_path / "agent")
        agent = tdplay.load(tmp_path / "agent")
    whole = trained(tdplay.Agent("CartPole-v1", preset="dqn"), episodes=160)
    assert whole.steps > whole.config.learner.start + 500
    assert state_of(agent) == state_of(whole)


def test_weights_carry_the_scaling_of_their_inputs():
    agent, other = trained(tdplay.Agent(cart(stretch=50)), steps=1500), tdplay.Agent(cart())
    other.set_weights(agent.weights())
    assert other.values([1, 2, 3, 4]).tolist() == agent.values([1, 2, 3, 4]).tolist()


@pytest.mark.parametrize("threads", [1, 2])
def test_values_that_run_away_stop_training(threads):
    wild = tdplay.Agent(cart()).config.updated({"learner": {"step_size": 30}})
    with pytest.raises(tdplay.DivergenceError, match="step size"):
        tdplay.Agent(cart(), preset=wild).train(steps=20_000, threads=threads, progress=False)


NESTED = Dict(speed=Box(-1, 1, (2,)), goal=Tuple([Discrete(3), Dict(far=Box(0, 9, (1, 2)))]))


class Nested(gymnasium.Env):
    """The action that is the goal's number pays."""

    observation_space, action_space = spaces.Dict(dict(NESTED)), Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.goal = int(self.np_random.integers(3))
        far = {"far": self.np_random.uniform(0, 9, (1, 2)).astype(np.float32)}
        self.seen = {"speed": np.zeros(2, np.float32), "goal": (self.goal, far)}
        return self.seen, {}

    def step(self, action):
        return self.seen, float(action == self.goal), True, False, {}


def test_nested_observations_are_flattened_as_gymnasium_does():
    env = Nested()
    agent = tdplay.Agent(env, features=features.Raw())
    for _ in range(5):
        seen = env.observation_space.sample()
        assert agent.encode(seen) == pytest.approx(spaces.flatten(env.observation_space, seen))


@pytest.mark.parametrize("make", [Nested, lambda: SyncVectorEnv([Nested] * 3)])
def test_the_default_learns_from_nested_observations(make, tmp_path):
    trained(tdplay.Agent(make()), steps=3000).save(tmp_path / "agent")
    loaded, env = tdplay.load(tmp_path / "agent"), Nested()
    assert loaded.evaluate(50, env=env).mean == 1
    assert loaded.act(env.reset()[0]) == env.goal
    with pytest.raises(ValueError, match="the keys"):
        loaded.act({"aim": env.seen["goal"], "speed": env.seen["speed"]})
    assert tdplay.record(loaded, env=env, steps=5).state.shape == (5, 5)


class Beside(gymnasium.Env):
    """A player and a coin lie side by side somewhere on a grid. A step towards the coin pays."""

    action_space = Discrete(2)

    def __init__(self, order):
        self.order = order
        self.observation_space = Box(0, 1, np.zeros((7, 8, 2)).transpose(order).shape, bool)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        row, column, self.side = self.np_random.integers([0, 1, 0], [7, 7, 2])
        grid = np.zeros((7, 8, 2), bool)
        grid[row, column, 0] = grid[row, column + 2 * self.side - 1, 1] = True
        self.seen = grid.transpose(self.order)
        return self.seen, {}

    def step(self, action):
        return self.seen, float(action == self.side), True, False, {}


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_a_grid_of_channels_gets_the_pattern_network(order, tmp_path):
    agent = trained(tdplay.Agent(Beside(order)), steps=3000)
    assert isinstance(agent.config.model, models.Patterns)
    agent.save(tmp_path / "agent")
    assert tdplay.load(tmp_path / "agent").evaluate(env=Beside(order)).mean == 1


def test_every_channel_of_a_cell_has_an_input():
    agent = tdplay.Agent(Beside((0, 1, 2)))
    grid = np.zeros((7, 8, 2))
    grid[0, 1] = grid[0, 2, 0] = 1
    assert np.flatnonzero(agent.encode(grid)).tolist() == [3, 4, 112 + 2]


def test_a_grid_still_suits_other_parts():
    for parts in (dict(model=models.MLP((8,))), dict(learner=learners.QLearning())):
        assert trained(tdplay.Agent(Beside((0, 1, 2)), **parts), steps=50).steps == 50
