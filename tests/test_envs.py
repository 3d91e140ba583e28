"""The built-in environments, against Gymnasium and against their definitions."""

import itertools
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy import stats

import tdplay
from tasks import random_arrays, random_mdp
from tdplay import envs
from tdplay.envs import MDP, Bandit

SKILLED = {
    "CartPole-v1": lambda x: int(x @ [0.1, 0.5, 10, 2] > 0),
    "MountainCar-v0": lambda x: 2 * int(x[1] >= 0),
    "Acrobot-v1": lambda x: 2 * int(x[5] > 0),
}


@pytest.mark.parametrize("name", SKILLED)
def test_classic_tasks_match_gymnasium_step_for_step(name):
    ours, theirs = tdplay.env(name).as_gymnasium(), gymnasium.make(name)
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    rng, true_ends = np.random.default_rng(0), 0
    for episode, policy in enumerate([SKILLED[name], lambda x: rng.integers(2)] * 2):
        seed = None if episode else 5
        observation = theirs.reset(seed=seed)[0]
        assert ours.reset(seed=seed)[0] == pytest.approx(observation, abs=1e-7)
        for time in itertools.count(1):
            action = policy(observation)
            observation, reward, terminated, truncated, _ = theirs.step(action)
            seen, *results, _, _ = ours.step(action)
            assert np.abs(seen - observation).max() < 1e-6
            assert results == [reward, terminated]
            true_ends += terminated
            if terminated or truncated:
                break
            if time % 150 == 0:  # an upright pole doubles a rounding error every nine steps
                ours.reset(options={"state": theirs.unwrapped.state})
    assert true_ends >= 2


@pytest.mark.parametrize("name", SKILLED)
def test_classic_tasks_have_gymnasiums_time_limits(name):
    env = tdplay.env(name)
    observation, endings = env.reset(seed=0)[0], []
    for _ in range(gymnasium.spec(name).max_episode_steps):
        observation, _, *ending, _ = env.step(SKILLED[name](observation) if "Pole" in name else 1)
        endings.append(ending)
    assert endings == [[False, False]] * (len(endings) - 1) + [[False, True]]


def test_the_mountain_car_stops_at_the_left_wall():
    car = tdplay.env("MountainCar-v0")
    car.reset(options={"state": [-1.19, -0.07]})
    assert car.step(0)[0] == pytest.approx([-1.2, 0])


@pytest.mark.parametrize(
    ("ours", "name", "actions"),
    [
        ("FrozenLake-v1", "FrozenLake-v1", [0, 1, 2, 3]),
        ("cliff-walking", "CliffWalking-v1", [3, 2, 1, 0]),
    ],
)
def test_grids_have_gymnasiums_tables(ours, name, actions):
    grid, theirs = tdplay.env(ours), gymnasium.make(name)
    assert grid.time_limit == theirs.spec.max_episode_steps
    assert grid.start == pytest.approx(theirs.unwrapped.initial_state_distrib)
    expected, found = {}, {}
    for state in np.flatnonzero(~grid.terminal):
        for action, their_action in enumerate(actions):
            for chance, following, reward, ended in theirs.unwrapped.P[state][their_action]:
                key = (state, action, following, reward, not ended)
                expected[key] = expected.get(key, 0) + chance
    for state, action, following, chance, reward, goes_on in grid.rows:
        if not grid.terminal[int(state)]:
            key = (state, action, following, reward, goes_on)
            found[key] = found.get(key, 0) + chance
    assert found == pytest.approx(expected)


OURS = {name: tdplay.env(name) for name in envs.names()} | {
    "masked": random_mdp(0, legal=np.arange(15).reshape(5, 3) != 2),
    "drifting": Bandit(3, kind="bernoulli", drift=0.1),
}


@pytest.mark.filterwarnings("ignore:.*Box observation space m")  # as on Gymnasium's CartPole
@pytest.mark.parametrize("name", OURS)
def test_ours_pass_gymnasiums_checks_and_pickle(name):
    env = OURS[name]
    check_env(env.as_gymnasium(), skip_render_check=True)
    env.reset(seed=1)
    twin = pickle.loads(pickle.dumps(env))
    assert twin.spec == env.spec
    np.testing.assert_equal((twin.reset(seed=2), twin.step(0)), (env.reset(seed=2), env.step(0)))


def test_an_mdp_draws_its_starts_and_transitions():
    transitions, rewards = random_arrays(1)
    start = np.array([0.7, 0, 0.3, 0, 0])
    mdp, counts = MDP(transitions, rewards, start=start), np.zeros((5, 5))
    mdp.reset(seed=0)
    for _ in range(3000):
        state = mdp.reset()[0]
        following, reward, *_ = mdp.step(1)
        assert reward == rewards[state, 1]
        counts[state, following] += 1
    assert counts / 3000 == pytest.approx(start[:, None] * transitions[:, 1], abs=0.03)


def test_a_map_has_walls_holes_and_a_time_limit():
    world = envs.grid("\ufeffs#g\r\n. . h\r\n\r\n", rewards={"h": -5}, time_limit=3)
    assert world.reset()[0] == 0
    assert [world.step(action)[:4] for action in (2, 1, 2)] == [
        (0, -1, False, False),
        (3, -1, False, False),
        (4, -1, False, True),
    ]
    world.reset(options={"state": 4})
    assert world.step(2)[:4] == (5, -5, True, False)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: MDP(np.full((2, 1, 2), 0.4), [0, 0]), "action 0 in state 0 sum to 0.8"),
        (lambda: MDP([[[1.5, -0.5]]] * 2, [0, 0]), "negative"),
        (lambda: MDP([[[np.nan, 1]]] * 2, [0, 0]), "finite"),
        (lambda: MDP(np.eye(2), [0, 0]), "shape"),
        (lambda: MDP([[[1]]], [0, 0]), "shape"),
        (lambda: MDP([[[1]]], [np.nan]), "NaN"),
        (lambda: MDP([[[1]]], [0], terminal=[3]), "terminal"),
        (lambda: random_mdp(0, start=7), "start"),
        (lambda: random_mdp(0, start=[0.5] * 5), "sum to 1"),
        (lambda: random_mdp(0, legal=np.eye(5, 3)), "state 3 has no legal action"),
        (lambda: MDP.from_rows([(0, 0, -1, 1, 0, 1)]), "whole numbers"),
        (lambda: envs.grid("S.\n."), "row 2"),
        (lambda: envs.grid("S?G"), r"'\?'"),
        (lambda: envs.grid(""), "no start"),
        (lambda: envs.grid("SG", wind=[1]), "2 columns"),
        (lambda: Bandit([0.5, 2], kind="bernoulli"), "arms"),
        (lambda: Bandit([np.nan]), "arms"),
        (lambda: Bandit(0), "arms"),
        (lambda: tdplay.env("cliff-walkin"), "did you mean 'cliff-walking'"),
        (lambda: tdplay.env("random-walk", states=19), "takes no options"),
        (lambda: tdplay.env(Bandit(), arms=3), "already made"),
        (lambda: tdplay.env("baird").step(0), "reset"),
        (lambda: tdplay.env("baird").reset(options={"state": 7}), "no such state"),
        (lambda: tdplay.env("Acrobot-v1").reset(options={"state": [np.nan] * 4}), "state"),
    ],
)
def test_a_bad_environment_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize("action", [-1, 2, 3])
def test_an_illegal_action_is_refused(action):
    env = OURS["masked"]
    assert env.reset(options={"state": 0})[1]["action_mask"].tolist() == [1, 1, 0]
    with pytest.raises(ValueError, match="action"):
        env.step(action)


def test_gaussian_rewards_are_normal_into_the_tails():
    draws = tdplay.bandits.simulate(Bandit([3.0], noise=2), runs=1, steps=10**6).reward
    draws = (draws - 3) / 2
    tail = [3, 3.4, 3.654, 3.9]
    edges = np.sort([-np.inf, np.inf, *np.linspace(-2.8, 2.8, 57), *tail, *np.negative(tail)])
    expected = np.diff(stats.norm.cdf(edges)) * len(draws)
    assert stats.chisquare(np.histogram(draws, edges)[0], expected).pvalue > 1e-3
    assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < 0.004
