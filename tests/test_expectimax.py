"""Backgammon values and outcome probabilities, against plain means over the dice."""

import numpy as np
import pytest

import tdplay
from agents import randomize, small_agent
from backgammon_boards import position_of
from boards import BACKGAMMON, unfinished_positions
from plain_search import expectimax
from reference import Network, softmax
from tdplay.features import Tesauro
from tdplay.models import MLP

CONTACT = position_of({25: 1, 9: 1, 3: 1}, {20: 1, 8: 1, 4: 2}, 5, 2)
LAST_ROLLS = position_of({5: 1, 2: 1}, {4: 1, 3: 1}, 2, 1)


def random_agent(output="identity", game=BACKGAMMON):
    agent = small_agent(game=game, features=Tesauro(), model=MLP((7,), "tanh", output))
    randomize(agent, scale=0.3)
    return agent


@pytest.mark.parametrize("output", ["identity", "tanh", "outcomes"])
@pytest.mark.parametrize(("position", "depth"), [(CONTACT, 2), (LAST_ROLLS, 2), (LAST_ROLLS, 3)])
def test_values_are_the_mean_over_the_21_rolls(output, position, depth):
    agent = random_agent(output)
    expected = {
        move: -expectimax(Network(agent), position.play(move), depth - 1)
        for move in position.legal_moves()
    }
    assert agent.analyze(position, depth=depth) == pytest.approx(expected, abs=1e-4)
    assert expected[agent.move(position, depth=depth)] == pytest.approx(max(expected.values()))


def test_a_move_is_chosen_among_those_that_seem_best():
    agent, position = random_agent(), BACKGAMMON.start().roll(2, 1)
    glance, deeper = agent.analyze(position), agent.analyze(position, depth=2)
    shortlist = sorted(glance, key=glance.get)[-8:]
    assert agent.move(position, depth=2) == max(shortlist, key=deeper.get)


def test_a_last_roll_has_its_exact_chances():
    """A lone checker on the 6 point comes off with 27 throws of the 36."""
    position = position_of({2: 1, 1: 2}, {6: 1}, 2, 1)
    [best, *_] = random_agent("outcomes").search(position, depth=3).candidates
    assert best.value == pytest.approx(-0.5, abs=1e-5)
    gammons = ["win_gammon", "win_backgammon", "lose_gammon", "lose_backgammon"]
    assert best.outcomes == pytest.approx({"win": 0.25} | dict.fromkeys(gammons, 0), abs=1e-5)


def test_the_five_outcomes_are_the_networks_own():
    agent = random_agent("outcomes")
    network = Network(agent)
    for position in unfinished_positions(BACKGAMMON, games=1)[:40:8]:
        for move, outcomes in agent.analyze(position, outcomes=True).items():
            # From the opponent's worst score to its best.
            chances = softmax(network.raw(network.inputs(position.play(move))))
            expected = {
                "win": chances[:3].sum() + chances[3] / 2,
                "win_gammon": chances[:2].sum(),
                "win_backgammon": chances[0],
                "lose_gammon": chances[5:].sum(),
                "lose_backgammon": chances[6],
            }
            assert outcomes == pytest.approx(expected, abs=1e-5)


GAMMONS = {"win_gammon", "win_backgammon", "lose_gammon", "lose_backgammon"}


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize(
    ("own", "other", "excluded"),
    [
        ({6: 5, 5: 5}, {6: 5, 4: 5}, GAMMONS),
        ({6: 5, 5: 5}, {6: 14, 23: 1}, {"lose_gammon", "lose_backgammon"}),
        ({6: 5, 5: 5}, {12: 15}, GAMMONS - {"win_gammon"}),
        ({12: 15}, {6: 5, 5: 5}, GAMMONS - {"lose_gammon"}),
        ({6: 5, 5: 5}, {1: 15}, GAMMONS),
    ],
)
def test_outcomes_that_the_rules_exclude_have_no_chance(own, other, excluded, depth):
    position = position_of(own, other, 2, 1)
    candidates = random_agent("outcomes").search(position, depth=depth).candidates
    for each in candidates:
        assert {name for name, chance in each.outcomes.items() if chance == 0} == excluded
        points = np.dot(list(each.outcomes.values()), [2, 1, 1, -1, -1]) - 1
        assert each.value == pytest.approx(points, abs=1e-5)


def test_backgammon_for_one_point_is_never_drawn():
    game = tdplay.game("backgammon", gammons=False)
    for each in random_agent("outcomes", game).search(game.start().roll(3, 1)).candidates:
        assert each.outcomes["draw"] == 0
        assert each.value == pytest.approx(2 * each.outcomes["win"] - 1, abs=1e-5)


def test_a_board_with_no_open_line_is_drawn():
    agent = small_agent(game="tictactoe", model=MLP((7,), "tanh", "outcomes"))
    randomize(agent)
    chances = agent.analyze(agent.game.position("1235476"), outcomes=True)["9"]
    assert chances == pytest.approx({"win": 0, "draw": 1, "loss": 0})


def test_the_five_outcomes_add_up_to_the_value():
    agent = random_agent("outcomes")
    for each in agent.search(CONTACT).candidates:
        points = np.dot(list(each.outcomes.values()), [2, 1, 1, -1, -1]) - 1
        assert each.value == pytest.approx(points, abs=1e-5)


def test_a_won_gammon_is_certain_and_worth_one_point_without_gammons():
    notation = "4P8PAAABAAAAAA:65"
    agent, position = random_agent("outcomes"), BACKGAMMON.position(notation)
    assert agent.analyze(position, depth=2) == {"1/off": 2}
    assert list(agent.analyze(position, outcomes=True)["1/off"].values()) == [1, 1, 0, 0, 0]
    one_point = tdplay.game("backgammon", gammons=False)
    assert random_agent(game=one_point).analyze(one_point.position(notation)) == {"1/off": 1}


def test_outcomes_need_a_model_that_predicts_them():
    with pytest.raises(ValueError, match="output='outcomes'"):
        random_agent().analyze(CONTACT, outcomes=True)


def test_a_search_that_runs_out_of_time_gives_its_last_whole_depth():
    agent = random_agent()
    found = agent.search(CONTACT, seconds=0.003)
    assert found == agent.search(CONTACT, depth=found.depth)
