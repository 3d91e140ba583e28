"""Search on several threads, what it keeps between moves, and the value of a position."""

import copy

import numpy as np
import pytest

import tdplay
from agents import randomize, small_agent
from backgammon_boards import position_of
from boards import BACKGAMMON, CHECKERS, CONNECT4, TICTACTOE, minimax, unfinished_positions
from plain_search import expectimax
from reference import Network
from tdplay.features import OneHot, Tesauro
from tdplay.learners import LambdaReturn
from tdplay.models import MLP, Linear
from tdplay.players import Random, Searching
from test_alpha_beta import assert_equals_minimax

UNHURRIED = 60  # seconds: a timed search that ends at its depth


def random_agent(game, tactics=True):
    features = Tesauro() if game is BACKGAMMON else OneHot()
    model = MLP((7,), "tanh") if game is BACKGAMMON else Linear()
    learner = LambdaReturn(tactics=tactics)
    agent = small_agent(game=game, features=features, model=model, learner=learner)
    randomize(agent, scale=0.3)
    return agent


@pytest.mark.parametrize("threads", [2, 5])
@pytest.mark.parametrize(("game", "depth"), [(CONNECT4, 6), (CHECKERS, 5), (BACKGAMMON, 2)])
def test_threads_find_the_values_that_one_finds(game, depth, threads):
    agent = random_agent(game)
    for position in unfinished_positions(game, games=1)[:24:6]:
        alone = agent.analyze(position, depth=depth)
        together = agent.analyze(position, depth=depth, threads=threads)
        assert together == pytest.approx(alone, abs=1e-5)
        chosen = [agent.move(position, depth=depth, threads=n) for n in (1, threads)]
        assert alone[chosen[0]] == pytest.approx(alone[chosen[1]], abs=1e-5)


def test_checking_only_the_best_move_for_a_winning_reply_changes_no_result():
    agent = random_agent(TICTACTOE, tactics="best")
    for position in unfinished_positions(TICTACTOE):
        expected = {move: -minimax(position.play(move)) for move in position.legal_moves()}
        assert agent.analyze(position, depth=9, threads=2) == expected


def test_a_timed_search_on_threads_solves_tictactoe():
    agent = random_agent(TICTACTOE)
    for position in unfinished_positions(TICTACTOE):
        move = agent.move(position, depth=30, seconds=UNHURRIED, threads=3)
        assert minimax(position.play(move)) == -minimax(position)


def test_a_timed_search_reuses_the_last_one():
    agent, start = random_agent(CHECKERS), CHECKERS.start()
    first, second = (agent.search(start, depth=9, seconds=UNHURRIED).nodes for _ in range(2))
    assert 0 < second < first / 2


def test_a_search_to_a_depth_owes_nothing_to_earlier_ones():
    agent, start = random_agent(CHECKERS), CHECKERS.start()
    first = agent.search(start, depth=5)
    agent.search(start, depth=8, seconds=UNHURRIED, threads=2)
    again = agent.search(start, depth=5)
    assert (again, again.nodes) == (first, first.nodes)
    assert_equals_minimax(agent, [start], [3])


@pytest.mark.parametrize(
    "change",
    [
        lambda agent: agent.set_weights({"layer0.weight": -agent.weights()["layer0.weight"]}),
        lambda agent: agent.train(games=30, progress=False),
        lambda agent: agent.fit(tdplay.record(Random(), games=30, game=CONNECT4)),
    ],
    ids=["set_weights", "train", "fit"],
)
def test_nothing_is_kept_once_the_weights_change(change):
    agent, start = random_agent(CONNECT4), CONNECT4.start()
    before = agent.analyze(start, depth=2, seconds=UNHURRIED)
    change(agent)
    after = agent.analyze(start, depth=2, seconds=UNHURRIED)
    assert after == pytest.approx(copy.deepcopy(agent).analyze(start, depth=2), abs=1e-6)
    assert after != pytest.approx(before, abs=1e-4)


def test_nodes_are_counted_as_the_published_tree_has_them():
    """Tic-tac-toe has 9 positions after one move and 72 after two."""
    agent, start = random_agent(TICTACTOE), TICTACTOE.start()
    assert [agent.search(start, depth=depth).nodes for depth in (1, 2)] == [9, 9 + 72]


def test_a_searcher_takes_its_threads_into_a_match():
    agent = random_agent(TICTACTOE)
    player = Searching(agent, depth=9, threads=2)
    assert tdplay.match(player, tdplay.players.Perfect(), 10, opening_moves=0).draws == 10


@pytest.mark.parametrize("threads", [0, -1, 1.5, 10**6])
def test_a_bad_number_of_threads_is_named(threads):
    agent = random_agent(TICTACTOE)
    with pytest.raises(ValueError, match="threads"):
        agent.move(TICTACTOE.start(), depth=2, threads=threads)
    with pytest.raises(ValueError, match="threads"):
        Searching(agent, 2, threads=threads)


def test_the_value_of_a_position_is_that_of_its_best_move():
    agent = random_agent(TICTACTOE)
    for position in unfinished_positions(TICTACTOE):
        assert agent.value(position) == pytest.approx(max(agent.analyze(position).values()))
        assert agent.value(position, depth=9) == minimax(position)
    assert agent.value(TICTACTOE.position("14253")) == -1


def test_the_value_before_the_roll_is_the_mean_over_the_dice():
    agent = random_agent(BACKGAMMON)
    rolled = BACKGAMMON.start().roll(3, 1)
    position = rolled.play(rolled.legal_moves()[0])
    assert agent.value(position) == pytest.approx(expectimax(Network(agent), position, 1), abs=1e-5)
    # A lone checker on the 6 point comes off with 27 throws of the 36.
    last = position_of({2: 1, 1: 2}, {6: 1}, 2, 1)
    values = [agent.value(last.play(move), depth=2) for move in last.legal_moves()]
    assert np.min(values) == pytest.approx(0.5, abs=1e-5)


def test_a_position_of_another_game_has_no_value():
    with pytest.raises(ValueError, match="tictactoe cannot value backgammon"):
        random_agent(TICTACTOE).value(BACKGAMMON.start())
