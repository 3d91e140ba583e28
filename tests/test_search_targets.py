"""What training learns from a search, worked out from the definitions on a linear model."""

from itertools import pairwise

import pytest

from agents import randomize, small_agent, state_of, trained
from backgammon_boards import position_of
from boards import BACKGAMMON, CHECKERS, CONNECT4, successors
from plain_search import expectimax
from reference import Network, assert_same_weights
from tdplay.features import OneHot, Tesauro
from tdplay.learners import TD, LambdaReturn, Search
from tdplay.models import Linear
from tdplay.policies import Greedy

STEP, DISCOUNT = 0.01, 0.9
START = CONNECT4.position("44")
either_learner = pytest.mark.parametrize("kind", [TD, LambdaReturn])


def greedy_agent(kind, game=CONNECT4, **settings):
    agent = small_agent(
        game=game,
        features=Tesauro() if game is BACKGAMMON else OneHot(),
        model=Linear("identity"),
        learner=kind(0, step_size=STEP, optimizer="sgd", discount=DISCOUNT, **settings),
        policy=Greedy(),
    )
    randomize(agent)
    return agent


def main_line(network, position, depth, width=None):
    """The value for the side to move, and the positions that lead to it."""
    if depth == 0:
        return network.value(position), []
    children = sorted(successors(position), key=network.value)[:width]
    lines = [(child, *main_line(network, child, depth - 1, width)) for child in children]
    child, value, rest = min(lines, key=lambda line: line[1])
    return -value, [child, *rest]


def learn(network, position, target):
    error = target - network.value(position)
    network.weights["layer0.weight"] += STEP * error * network.inputs(position)[:, None]


@either_learner
@pytest.mark.parametrize(("depth", "width"), [(2, None), (3, None), (3, 2)])
@pytest.mark.parametrize("lesson", ["root", "leaf"])
def test_the_first_move_learns_from_the_search_for_the_second(kind, depth, width, lesson):
    agent = greedy_agent(kind, search=Search(depth, width, lesson))
    network = Network(agent)
    _, line = main_line(network, START, depth, width)
    target = DISCOUNT * main_line(network, line[0], depth, width)[0]
    if lesson == "root":
        learn(network, line[0], target)
    else:
        learn(network, line[-1], (-1) ** (depth - 1) * target)
    assert_same_weights(trained(agent, steps=2, starts=[START]), network)


@either_learner
@pytest.mark.parametrize("depth", [2, 3])
def test_every_position_inside_the_tree_learns_its_own_backup(kind, depth):
    agent = greedy_agent(kind, search=Search(depth, learn="tree"))
    before, network = Network(agent), Network(agent)

    def visit(position, depth):
        for child in sorted(successors(position), key=before.value) if depth > 1 else ():
            visit(child, depth - 1)
            learn(network, child, DISCOUNT * main_line(before, child, depth - 1)[0])

    visit(START, depth)
    assert_same_weights(trained(agent, steps=1, starts=[START]), network)


@either_learner
@pytest.mark.parametrize("lesson", ["root", "leaf"])
def test_a_target_averages_the_dice_instead_of_using_the_roll_that_came(kind, lesson):
    agent = greedy_agent(kind, BACKGAMMON, search=Search(2, learn=lesson))
    network, start = Network(agent), position_of({13: 1, 9: 1}, {20: 1, 8: 1}, 5, 2)
    chosen = min(successors(start), key=lambda child: expectimax(network, child, 1))
    learn(network, chosen, DISCOUNT * expectimax(network, chosen, 1))
    assert_same_weights(trained(agent, steps=2, starts=[start]), network)


@either_learner
def test_a_search_of_one_move_is_plain_learning(kind):
    plain, searching = greedy_agent(kind), greedy_agent(kind, search=Search(1))
    assert state_of(trained(plain, games=5)) == state_of(trained(searching, games=5))


def test_patience_ends_a_quiet_game_as_a_draw():
    agent = greedy_agent(LambdaReturn, CHECKERS, patience=3)
    network, line = Network(agent), [CHECKERS.position("B:WK32:BK1")]
    for _ in range(3):
        line += main_line(network, line[-1], 1)[1]
    targets = [(before, -DISCOUNT * network.value(after)) for before, after in pairwise(line[1:])]
    for position, target in reversed([*targets, (line[-1], 0)]):
        learn(network, position, target)
    assert_same_weights(trained(agent, games=1, starts=line[:1]), network)
    assert (agent.games, agent.steps) == (1, 3)


def test_patience_counts_only_moves_without_progress():
    agent = trained(greedy_agent(LambdaReturn, CHECKERS, patience=1), games=1)
    assert agent.steps > 10


def test_search_refuses_a_game_that_is_not_zero_sum():
    with pytest.raises(ValueError, match="zero-sum"):
        TD(search=Search(), draw=-1)
