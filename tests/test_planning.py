"""The solvers against every deterministic policy in exact fractions, and ways to make an MDP."""

import itertools
from fractions import Fraction

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from scipy import sparse

from tasks import random_arrays
from tdplay import dp, envs
from tdplay.envs import MDP
from test_dp import SOLVERS, each_solver

CHAIN = np.eye(3)[[[1], [2], [2]]]


def exact(chances, rewards, policy, discount):
    """A policy's values, in fractions. The last column of `chances` is the end."""
    size = len(policy)
    rows = [
        [(s == t) - discount * Fraction(chances[s, a, t]) for t in range(size)]
        + [Fraction(rewards[s, a])]
        for s, a in enumerate(policy)
    ]
    for pivot in range(size):
        top = [entry / rows[pivot][pivot] for entry in rows[pivot]]
        rows = [[x - row[pivot] * y for x, y in zip(row, top, strict=True)] for row in rows]
        rows[pivot] = top
    return np.array([float(row[-1]) for row in rows])


def sum_exists(chances, rewards, policy):
    """For each state, whether every loop that the policy can be caught in pays nothing."""
    size = len(policy)
    steps = np.eye(size + 1)
    steps[:size] += chances[range(size), policy]
    reach = np.linalg.matrix_power(steps, size) > 0
    caught = (reach <= reach.T).all(axis=1)[:size]
    return ~(reach[:size, :size] & caught & (rewards[range(size), policy] != 0)).any(axis=1)


@pytest.mark.parametrize("discount", [0.5, 1 - 1e-4, 1 - 1e-10, 1.0])
@pytest.mark.parametrize("scale", [1e-14, 1.0, 1e14])
def test_no_deterministic_policy_does_better(discount, scale, monkeypatch):
    monkeypatch.setattr(dp, "_PATIENCE", 30)
    rng = np.random.default_rng([int(discount * 1e12), int(np.log10(scale)) + 14])
    # Just short of 1, a sum that exists is as good as reached, and any other is vast.
    gamma = min(Fraction(discount), 1 - Fraction(1, 10**30))
    for trial in range(40 if discount == 1 else 8):
        nexts = rng.integers(5, size=(4, 2, 2))
        nexts[..., 1] = np.where(rng.random((4, 2)) < 0.6, nexts[..., 0], nexts[..., 1])
        chances = np.eye(5)[nexts].mean(axis=2)
        rewards = scale * rng.choice([0, 0, 0, 0, -1, -3, -7, 5], size=(4, 2))
        sign = (-1) ** trial
        rows = [(s, a, t, 0.5, sign * rewards[s, a], 1) for (s, a, _), t in np.ndenumerate(nexts)]
        mdp = MDP.from_rows(rows, states=5)
        every = {p: exact(chances, rewards, p, gamma) for p in itertools.product((0, 1), repeat=4)}
        exists = {p: sum_exists(chances, rewards, p) | (discount < 1) for p in every}
        best = np.max([np.where(exists[p], every[p], -np.inf) for p in every], axis=0)
        close = dict(rel=1e-5 if 0.9999 < discount < 1 else 1e-9, abs=scale * 1e-8)
        for solve in SOLVERS.values():
            if np.isinf(best).any() or np.max(list(every.values())) > 1e20 * scale:
                with pytest.raises(ValueError, match="lower the discount"):
                    solve(mdp, discount, costs=sign < 0)
                continue
            found = solve(mdp, discount, costs=sign < 0)
            policy = tuple(found.policy[:4])
            assert sign * found.values[:4] == pytest.approx(best, **close)
            assert every[policy] == pytest.approx(best, **close)
            assert exists[policy].all()
        policy = tuple(rng.integers(2, size=4))
        if exists[policy].all():
            values = dp.evaluate_policy(mdp, [*policy, 0], discount).values
            assert sign * values[:4] == pytest.approx(every[policy], **close)
        else:
            with pytest.raises(ValueError, match="lower the discount"):
                dp.evaluate_policy(mdp, [*policy, 0], discount)


@each_solver
@pytest.mark.parametrize("copies", [1, 1000])
@pytest.mark.parametrize(("price", "value", "action"), [(3, 2, 1), (8, 0, 0)])
def test_waiting_does_not_put_off_a_price(solve, copies, price, value, action):
    steps = np.array([(0, 0, 0, 1, 0, 1), (0, 1, 1, 1, 5, 1), (1, 0, 2, 1, -price, 0)])
    rows = np.concatenate([steps + np.array([3, 0, 3, 0, 0, 0]) * n for n in range(copies)])
    found = solve(MDP.from_rows(rows))
    assert found.values[::3] == pytest.approx(value)
    assert (found.policy[::3] == action).all()


@pytest.mark.parametrize("reward", [1e-10, 1.0])
def test_a_discount_near_one(reward):
    mdp, discount = MDP([[[1]]], [reward]), 1 - 1e-10
    for found in (dp.value_iteration(mdp, discount), dp.evaluate_policy(mdp, None, discount)):
        assert found.values[0] == pytest.approx(reward / (1 - discount))


def test_a_large_mdp_that_settles_too_slowly_is_refused():
    mdp = MDP(sparse.eye_array(3000), np.full(3000, 1e-10))
    with pytest.raises(ValueError, match="still change"):
        dp.value_iteration(mdp, 1 - 1e-10, tolerance=1.0, max_sweeps=100)


@each_solver
def test_a_policy_makes_headway_where_every_action_ties(solve):
    rows = ["S" + "." * 45, *["." * 46] * 44, "." * 45 + "G"]
    world = envs.grid(rows, step_reward=0, rewards={"G": 1}, slip=0.2)
    assert dp.evaluate_policy(world, solve(world).policy, 0.999).values[0] > 0.8


@each_solver
def test_endless_play_is_a_draw(solve):
    rows = [(0, 0, 1, 1, 0, -1), (0, 1, 2, 1, -1, 0), (1, 0, 0, 1, 0, -1)]
    assert solve(MDP.from_rows(rows)).values.tolist() == [0, 0, 0]


def test_a_terminal_states_reward_is_not_lost():
    for rewards in ([0, 0, 1], [[0], [0], [1]], [-0.04, -0.04, 1]):
        with pytest.raises(ValueError, match=r"state 2 is terminal.*on arrival"):
            MDP(CHAIN, rewards, terminal=[2])
    on_arrival = np.broadcast_to([0, 0, 1], (3, 1, 3))
    assert dp.value_iteration(MDP(CHAIN, on_arrival, terminal=[2])).values[0] == 1
    assert dp.value_iteration(MDP(CHAIN, [-1, -1, -1], terminal=[2])).values[0] == -2


@pytest.mark.parametrize(
    "terminal", [np.array([0, 0, 1]), [0.0, 0.0, 1.0], [False, False, True], [2], {2}, 2, [-1]]
)
def test_spellings_of_the_terminal_states(terminal):
    assert MDP(CHAIN, [1, 1, 0], terminal=terminal).terminal.tolist() == [False, False, True]


@pytest.mark.parametrize("terminal", [[0, 0, 0, 1], [True], [0.5], ["2"]])
def test_terminal_states_that_are_neither_a_list_nor_a_mask(terminal):
    with pytest.raises(ValueError, match="terminal must"):
        MDP(CHAIN, [0, 0, 0], terminal=terminal)


def test_a_sparse_matrix_for_each_action():
    transitions, rewards = random_arrays(0)
    each = np.random.default_rng(0).normal(size=transitions.shape)

    def listed(array):
        return [sparse.csr_matrix(matrix) for matrix in array.swapaxes(0, 1)]

    stacked = sparse.csr_array(each.reshape(15, 5))
    spellings = [(rewards, rewards), *((each, r) for r in (listed(each), each.swapaxes(0, 1)))]
    for dense, given in [*spellings, (each, stacked)]:
        assert np.array_equal(MDP(listed(transitions), given).rows, MDP(transitions, dense).rows)


def test_wrappers_that_map_rewards_are_applied():
    lake = wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), lambda r: 10 * r - 1)
    for env, goal in ((lake, 9), (wrappers.ClipReward(lake, -1, 4), 4)):
        same = envs.grid(["SFFF", "FHFH", "FFFH", "HFFG"], rewards={"G": goal}, slip=2 / 3)
        expected = dp.value_iteration(same, 0.9).values
        assert dp.value_iteration(env, 0.9).values == pytest.approx(expected)


def test_what_the_table_does_not_show_is_refused():
    class Generous(FrozenLakeEnv):
        def step(self, action):
            return 0, 1, True, False, {}

    lake = gymnasium.make("FrozenLake-v1")
    for env, cause in [
        (wrappers.NormalizeReward(lake), "NormalizeReward"),
        (wrappers.TransformAction(lake, lambda a: 3 - a, lake.action_space), "TransformAction"),
        (Generous(), "Generous.step"),
        (gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle"),
    ]:
        with pytest.raises(ValueError, match=cause):
            dp.value_iteration(env)
