"""Encoders of observations: what they give, and that each model learns from them."""

import itertools

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete, Tuple

import tdplay
from agents import trained
from tasks import Scripted, table_agent
from tdplay import schedules
from tdplay.features import RBF, Bins, Function, Kanerva, OneHot, Raw, StateKeys, Tiles
from tdplay.learners import QLearning
from tdplay.models import MLP, Linear

PLANE = Box(np.float32([0, -2]), np.float32([1, 2]))
POINTS = np.random.default_rng(0).uniform(PLANE.low, PLANE.high, (30, 2))


def encoder(features, space=PLANE):
    env = Scripted([], observations=space)
    return table_agent(env, features=features, model=Linear()).encode


def test_bins_are_a_grid_that_holds_strays_at_its_edges():
    encode = encoder(Bins((2, 4)))
    for point, cell in [((0, -2), 0), ((0.4, 0.1), 2), ((0.5, -1), 5), ((1, 2), 7), ((9, -9), 4)]:
        assert encode(point).tolist() == np.eye(8)[cell].tolist()


@pytest.mark.parametrize("tilings", [3, 8, 10])
@pytest.mark.parametrize("axis", range(3))
def test_shared_tiles_fall_evenly_with_distance_along_every_axis(tilings, axis):
    encode = encoder(Tiles(tilings=tilings, tiles=4), Box(0, 4, (3,)))
    start = np.full(3, 1.01)
    shared = [
        encode(start) @ encode(start + np.eye(3)[axis] * step / tilings)
        for step in range(tilings + 1)
    ]
    assert shared == list(range(tilings, -1, -1))


def test_tiles_are_hashed_into_their_size_and_keep_discrete_states_apart():
    encode = encoder(Tiles(tilings=4, tiles=100, size=64))
    inputs = np.array([encode(point) for point in [*POINTS, (1e30, -1e30)]])
    assert inputs.shape[1] == 64
    assert set(inputs.sum(axis=1)) == {4}
    assert inputs.any(axis=0).sum() > 45
    encode = encoder(Tiles(), Tuple([Discrete(2, start=5), PLANE]))
    assert encode((5, POINTS[0])) @ encode((6, POINTS[0])) == 0


def test_radial_basis_functions_are_normalised_gaussians():
    encode = encoder(RBF(centres=3, width=0.8))
    centres = np.array(list(itertools.product([0, 0.5, 1], repeat=2)))
    for point in POINTS:
        squares = (((point - PLANE.low) / [1, 4] - centres) ** 2).sum(axis=1)
        heights = np.exp(-squares / (2 * 0.4**2))
        assert encode(point) == pytest.approx(heights / heights.sum(), abs=1e-5)


def test_kanerva_coding_turns_on_the_nearest_prototypes():
    encode = encoder(Kanerva(prototypes=40, active=5, seed=2))
    prototypes = np.random.default_rng(2).random((40, 2))
    for point in POINTS:
        distances = np.linalg.norm((point - PLANE.low) / [1, 4] - prototypes, axis=1)
        assert encode(point).tolist() == (distances <= np.sort(distances)[4]).tolist()


def test_raw_inputs():
    space = Tuple([PLANE, Discrete(3, start=-1), Box(-np.inf, np.inf, (1,))])
    observation = ([0.25, 1], 0, [70])
    assert encoder(Raw(), space)(observation).tolist() == [0.25, 1, 0, 1, 0, 70]
    scaled = encoder(Raw(scale=True, bias=True), space)
    assert scaled(observation).tolist() == [-0.5, 0.5, 0, 1, 0, 70, 1]


@pytest.mark.parametrize("env", [tdplay.env("CartPole-v1"), gymnasium.make("CartPole-v1")])
@pytest.mark.parametrize("features", [Tiles(), Bins(), RBF(), Kanerva()], ids=type)
def test_unbounded_dimensions_are_named(env, features):
    with pytest.raises(ValueError, match=r"dimensions \[1, 3\]"):
        tdplay.Agent(env, features=features)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (Tiles(low=(0, 0, 0)), "3 numbers"),
        (Tiles(low=3), "dimension 0"),
        (Tiles(low=0, high=1e-320), "no room"),
        (Bins(2**20), "use Tiles"),
        (RBF(centres=2000), "over a million"),
        (Kanerva(prototypes=2, active=3), "more prototypes"),
        (StateKeys(), "discrete observations"),
    ],
)
def test_features_that_do_not_fit_are_refused(features, message):
    with pytest.raises(ValueError, match=message):
        encoder(features)


class Guess(gymnasium.Env):
    """Action 0 pays the number shown, and action 1 what it lacks of 1."""

    action_space = Discrete(2)

    def __init__(self, discrete=False):
        self.observation_space = Discrete(2) if discrete else Box(0, 1, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.number = self.np_random.random()
        if isinstance(self.observation_space, Discrete):
            self.number = round(self.number)
        return self.number, {}

    def step(self, action):
        return self.number, abs(action - self.number), True, False, {}


@pytest.mark.parametrize("model", [Linear(), MLP((16,), "tanh")], ids=type)
@pytest.mark.parametrize(
    "features",
    [
        StateKeys(),
        OneHot(),
        Bins(10),
        Tiles(tilings=4, tiles=4),
        RBF(centres=5),
        Kanerva(prototypes=30, active=4),
        Raw(scale=True, bias=True),
        Function(lambda x: [x[0], 1 - x[0]], 2),
    ],
    ids=type,
)
def test_each_model_learns_from_each_encoder(features, model):
    discrete = isinstance(features, StateKeys | OneHot)
    learner = QLearning(optimizer="adam", step_size=schedules.Exponential(0.05, 0.002))
    agent = table_agent(Guess(discrete), learner, features=features, model=model)
    trained(agent, steps=2000)
    for number in (0, 1) if discrete else (0.25, 0.75):
        assert agent.values(number) == pytest.approx([number, 1 - number], abs=0.07)


@pytest.mark.parametrize(
    ("name", "preset"),
    [(name, "default") for name in tdplay.envs.names()]
    + [("MountainCar-v0", preset) for preset in ("sarsa-tiles", "tiles")]
    + [("CartPole-v1", "dqn-zoo"), ("Blackjack-v1", "default"), ("Taxi-v4", "dqn")],
)
def test_presets_train_and_play(name, preset):
    agent = trained(tdplay.Agent(name, preset=preset), steps=200)
    assert (agent.steps, len(agent.evaluate(2, max_steps=20).returns)) == (200, 2)


def test_a_task_named_like_a_game_gets_no_preset_of_that_game():
    env = type("connect4-solo", (Guess,), {})()
    assert tdplay.Agent(env).config == tdplay.Agent(Guess()).config
