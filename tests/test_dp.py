"""Dynamic programming, against linear algebra, exhaustive search and published figures."""

import itertools
from functools import cache

import gymnasium
import numpy as np
import pytest
from scipy import sparse

import tdplay
from agents import trained
from own_games import Nim
from tasks import random_arrays, random_mdp, random_policy, table_agent
from tdplay import dp, envs
from tdplay.envs import MDP
from tdplay.envs.textbook import BAIRD_FEATURES

SOLVERS = {
    "value": dp.value_iteration,
    "policy": dp.policy_iteration,
    "generalised": lambda *task, **options: dp.policy_iteration(*task, sweeps=3, **options),
}
each_solver = pytest.mark.parametrize("solve", SOLVERS.values(), ids=SOLVERS)


def solved(transitions, rewards, policy, discount):
    moves = np.einsum("sa,sat->st", policy, transitions)
    return np.linalg.solve(np.eye(len(moves)) - discount * moves, (policy * rewards).sum(axis=1))


def test_evaluation_solves_the_bellman_equations():
    (transitions, rewards), policy = random_arrays(0), random_policy(0)
    found = dp.evaluate_policy(MDP(transitions, rewards), policy, 0.9)
    assert found.values == pytest.approx(solved(transitions, rewards, policy, 0.9))
    assert found.action_values == pytest.approx(rewards + 0.9 * transitions @ found.values)
    assert found.errors[0] == pytest.approx(abs((policy * rewards).sum(axis=1)).max())
    assert (found.errors[1:] <= 0.9 * found.errors[:-1] + 1e-15).all()


@each_solver
@pytest.mark.parametrize("costs", [False, True])
def test_the_best_of_all_legal_policies_is_found(solve, costs):
    transitions, rewards = random_arrays(1)
    legal = np.arange(15).reshape(5, 3) % 4 != 0
    every = [
        solved(transitions, rewards, np.eye(3)[list(actions)], 0.9)
        for actions in itertools.product(*map(np.flatnonzero, legal))
    ]
    found = solve(MDP(transitions, rewards, legal=legal), 0.9, costs=costs)
    assert found.values == pytest.approx((np.min if costs else np.max)(every, axis=0))
    assert solved(transitions, rewards, np.eye(3)[found.policy], 0.9) == pytest.approx(found.values)
    assert (np.isnan(found.action_values) == ~legal).all()


def test_a_sparse_matrix_means_what_the_dense_one_does():
    transitions, rewards = random_arrays(2)
    mdp = MDP(sparse.csr_array(transitions.reshape(15, 5)), rewards, terminal=[4])
    assert dp.value_iteration(mdp).values == pytest.approx(dp.value_iteration(random_mdp(2)).values)


def test_a_sparse_mdp_too_large_to_be_dense():
    size = 100_000
    ring = sparse.coo_array((np.ones(size), (np.arange(size), (np.arange(size) + 1) % size)))
    values = dp.value_iteration(MDP(ring, np.arange(size) == size - 1), 0.5).values
    assert values[-20:] == pytest.approx(0.5 ** np.arange(20)[::-1])


@each_solver
@pytest.mark.parametrize(("name", "cost"), [("cliff-walking", 13), ("windy-grid", 15)])
def test_shortest_ways(solve, name, cost):
    assert solve(name).values @ tdplay.env(name).start == pytest.approx(-cost)


@each_solver
def test_an_undiscounted_policy_does_not_idle_where_that_ties(solve):
    world = envs.grid(["S...", ".##.", "...G"], step_reward=0, rewards={"G": 1})
    policy = solve(world).policy
    assert dp.evaluate_policy(world, policy).values[0] == pytest.approx(1)


def test_published_values():
    assert dp.evaluate_policy("random-walk").values[1:6] == pytest.approx(np.arange(1, 6) / 6)
    assert dp.value_iteration("FrozenLake-v1", horizon=np.inf).values[0] == pytest.approx(14 / 17)
    taxi = gymnasium.make("Taxi-v4")
    starts = taxi.unwrapped.initial_state_distrib
    assert dp.value_iteration(taxi).values @ starts == pytest.approx(7.93)


@cache
def minimax(position):
    if position.outcome is not None:
        return position.outcome
    return max(-minimax(position.play(move)) for move in position.legal_moves())


def test_tictactoe():
    mdp = dp.game_mdp("tictactoe")
    assert mdp.states == 5478
    expected = [minimax(p) if p.outcome is None else 0 for p in mdp.positions]
    for solve in SOLVERS.values():
        assert solve(mdp).values.tolist() == expected
    assert dp.evaluate_policy(mdp).values[0] == pytest.approx(0.584921 - 0.288095, abs=2e-6)
    with pytest.raises(ValueError, match="two sides"):
        trained(table_agent(mdp), steps=1)


def test_bairds_counterexample_diverges_unless_the_gradient_is_residual():
    def sweep(**options):
        start = [1, 1, 1, 1, 1, 1, 10, 1]
        return dp.linear_sweeps("baird", BAIRD_FEATURES, start, [1] * 7, discount=0.99, **options)

    assert sweep(step_size=0.01, sweeps=1000)[-1, -1] == pytest.approx(335.001209, abs=1e-6)
    values = sweep(step_size=0.5, sweeps=1000, residual=True) @ BAIRD_FEATURES.T
    errors = ((0.99 * values[:, 6:] - values) ** 2).mean(axis=1)
    assert (np.diff(errors) < 0).all()
    assert errors[-1] < errors[0] / 1000


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (lambda: dp.value_iteration(MDP([[[1]]], [1]), max_sweeps=50), "lower the discount"),
        (lambda: dp.evaluate_policy("cliff-walking", [0] * 48, max_sweeps=50), "still change"),
        (lambda: dp.evaluate_policy("baird", np.full((7, 2), 0.4)), "sum to 1"),
        (lambda: dp.evaluate_policy("baird", [0, 1]), "shape"),
        (lambda: dp.value_iteration("baird", 1.5), "discount"),
        (lambda: dp.value_iteration("CartPole-v1"), "no table"),
        (lambda: dp.value_iteration("backgammon"), "dice"),
    ],
)
def test_what_cannot_be_planned_is_refused(plan, message):
    with pytest.raises(ValueError, match=message):
        plan()


def test_a_users_game_is_solved_from_its_class():
    solution = dp.value_iteration(Nim)
    assert solution.action_values[0].tolist() == [-1, 1, -1]


def test_a_time_limit_is_planned_for_or_pointed_out():
    # Take 1 now, or walk for three steps to 10.
    rows = [(0, 0, 3, 1, 1, 0), (0, 1, 1, 1, 0, 1), (1, 0, 2, 1, 0, 1), (2, 0, 3, 1, 10, 0)]
    short, enough = (envs.MDP.from_rows(rows, start=0, time_limit=limit) for limit in (2, 3))
    assert dp.value_iteration(enough).values[0] == 10
    with pytest.warns(dp.TimeLimitWarning, match="worth 10 .* but 1 within"):
        dp.value_iteration(short)
    with pytest.warns(dp.TimeLimitWarning, match="worth 5.5 .* but 0.5 within"):
        dp.evaluate_policy(short)
    assert dp.evaluate_policy(short, horizon=2).values[0] == 0.5
    plan = dp.policy_iteration(enough, horizon=3)
    assert plan.action_values[0].tolist() == [1, 10]
    assert plan.policy[:, 0].tolist() == [1, 0, 0]
