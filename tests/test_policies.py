"""The chances that policies state, and the moves that they really make in training."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents import randomize, small_agent, trained
from boards import TICTACTOE
from reference import softmax
from tdplay import learners, schedules
from tdplay.features import OneHot
from tdplay.models import Linear
from tdplay.policies import EpsilonGreedy, Greedy, Softmax, Uniform

VALUES = np.array([0.5, -0.25, 0.5, 0.25])


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        (Greedy(), [0.5, 0, 0.5, 0]),
        (Uniform(), [0.25] * 4),
        (EpsilonGreedy(0.2), [0.45, 0.05, 0.45, 0.05]),
        (Softmax(0.3), softmax(VALUES / 0.3)),
        (Softmax(0), [0.5, 0, 0.5, 0]),
        (Softmax(0.3, epsilon=0.2), 0.8 * softmax(VALUES / 0.3) + 0.05),
        (Softmax(0, epsilon=0.2), [0.45, 0.05, 0.45, 0.05]),
    ],
)
def test_stated_chances(policy, expected):
    assert policy.probabilities(VALUES) == pytest.approx(expected)


@given(
    policy=st.sampled_from([Greedy(), Uniform(), EpsilonGreedy(), Softmax(1), Softmax(1e-30)]),
    moves=st.lists(st.tuples(st.floats(-1e4, 1e4), st.booleans()), max_size=9),
)
def test_an_illegal_move_has_no_chance_and_large_values_give_no_nan(policy, moves):
    values, legal = map(np.array, zip((1e4, False), (-1e4, True), *moves, strict=True))
    chances = policy.probabilities(values, legal)
    assert not chances[~legal].any()
    assert chances.min() >= 0
    assert chances.sum() == pytest.approx(1)


START = TICTACTOE.position("15237")  # O has four moves, and none ends the game


class Witness:
    """An opponent that notes the agent's first move of each game."""

    def __init__(self):
        self.seen = []

    def move(self, position):
        if position.notation[:-1] == START.notation:
            self.seen.append(position.notation[-1])
        return position.legal_moves()[0]


def first_moves(policy, games=3000):
    """Of an agent that learns nothing, and for which START's moves are worth VALUES."""
    learner = learners.TD(step_size=0)
    agent = small_agent(features=OneHot(), model=Linear("identity"), learner=learner, policy=policy)
    weights = np.zeros((9, 2))
    weights[[int(move) - 1 for move in START.legal_moves()], 1] = -VALUES
    agent.set_weights({"layer0.weight": weights.reshape(18, 1)})
    witness = Witness()
    trained(agent, games=games, starts=[START], opponent=witness, seat=1)
    return witness.seen


def shares(moves):
    counts = Counter(moves)
    return [counts[move] / len(moves) for move in START.legal_moves()]


@pytest.mark.parametrize(
    "policy",
    [Greedy(), Uniform(), EpsilonGreedy(0.4), Softmax(0.4), Softmax(0.05, epsilon=0.5)],
    ids=repr,
)
def test_training_draws_moves_by_the_stated_chances(policy):
    assert shares(first_moves(policy)) == pytest.approx(policy.probabilities(VALUES), abs=0.04)


def test_a_greedy_side_is_the_agents_in_half_of_its_games():
    expected = [0.375, 0.125, 0.375, 0.125]
    assert shares(first_moves(EpsilonGreedy(1, greedy_side=1))) == pytest.approx(expected, abs=0.04)


def test_a_policy_follows_its_schedule():
    moves = first_moves(EpsilonGreedy(schedules.Linear(1, 0, games=1500)))
    assert shares(moves[:1500])[1] == pytest.approx(0.125, abs=0.04)
    assert shares(moves[1500:])[1] == 0


def test_a_python_policy_is_drawn_from():
    def rising(values):
        return np.arange(len(values)) / sum(range(len(values)))

    assert shares(first_moves(rising)) == pytest.approx([0, 1 / 6, 2 / 6, 3 / 6], abs=0.04)


def test_a_python_policy_sees_the_values_of_analyze_on_one_thread():
    seen = []

    def uniform(values):
        seen.append(values)
        return np.full(len(values), 1 / len(values))

    agent = small_agent(policy=uniform)
    randomize(agent)
    expected = list(agent.analyze(START).values())
    assert agent.train(games=1, starts=[START], threads=2, progress=False).threads == 1
    assert seen[0] == pytest.approx(expected)


@pytest.mark.parametrize("result", [[1.0], [0.5] * 9, [np.nan] * 9, [2, -1] + [0] * 7, None])
def test_a_python_policy_must_return_probabilities(result):
    with pytest.raises(ValueError, match="9 probabilities"):
        trained(small_agent(policy=lambda values: result), games=1)


def test_an_error_in_a_python_policy_reaches_the_caller():
    agent = small_agent(policy=lambda values: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        trained(agent, games=1)
    assert agent.games == 0


@pytest.mark.parametrize("kind", [EpsilonGreedy, Softmax])
def test_two_games_in_three_begin_with_random_moves(kind):
    class Watcher:
        """Notes how many moves were made before each of its turns."""

        def __init__(self):
            self.moves_before = []

        def move(self, position):
            self.moves_before.append(len(position.notation))
            return position.legal_moves()[0]

    def first_turn(seed):
        opponent = Watcher()
        agent = small_agent(policy=kind(random_start=4), seed=seed)
        trained(agent, games=1, opponent=opponent, seat=1)
        return opponent.moves_before[0]

    # The opponent moves first, so it meets one or two random moves at move 2, and more at move 4.
    counts = Counter(map(first_turn, range(300)))
    assert counts == pytest.approx({0: 100, 2: 100, 4: 100}, abs=25)


def test_a_random_start_never_ends_the_game_and_counts_no_steps():
    agent = trained(small_agent(policy=EpsilonGreedy(random_start=1000)), games=600)
    assert 600 <= agent.steps < 600 * 5
