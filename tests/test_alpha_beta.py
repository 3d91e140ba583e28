"""Search in games without dice, against plain minimax and positions with known answers."""

import numpy as np
import pytest

import tdplay
from agents import randomize, small_agent
from boards import CHECKERS, CONNECT4, TICTACTOE, minimax, played, unfinished_positions
from plain_search import Minimax
from reference import Network, softmax
from tdplay.features import OneHot
from tdplay.learners import LambdaReturn
from tdplay.models import MLP, Linear
from tdplay.players import Material, Random, Searching, by_name

SHUFFLE = ["1-5", "32-28", "5-1", "28-32"]


def random_agent(game, model=None, **learner):
    agent = small_agent(
        game=game, features=OneHot(), model=model or Linear(), learner=LambdaReturn(**learner)
    )
    randomize(agent)
    return agent


def assert_equals_minimax(agent, positions, depths):
    reference = Minimax(agent)
    for position in positions:
        for depth in depths:
            values = reference.move_values(position, depth)
            expected = dict(zip(position.legal_moves(), values, strict=True))
            shown = {move: reference.shown(value) for move, value in expected.items()}
            assert agent.analyze(position, depth=depth) == pytest.approx(shown, abs=1e-4), position
            assert expected[agent.move(position, depth=depth)] == pytest.approx(max(values))


@pytest.mark.parametrize("tactics", [False, True])
@pytest.mark.parametrize(
    ("game", "every", "depths"),
    [(TICTACTOE, 4, [1, 2, 4]), (CONNECT4, 14, [1, 2, 3]), (CHECKERS, 24, [1, 2, 3])],
    ids=["tictactoe", "connect4", "checkers"],
)
def test_values_equal_minimax(game, every, depths, tactics):
    agent = random_agent(game, tactics=tactics, discount=0.9)
    assert_equals_minimax(agent, unfinished_positions(game)[2::every], depths)


def test_an_mlp_searches_as_well():
    assert_equals_minimax(random_agent(CHECKERS, MLP((9,))), [CHECKERS.start()], [3])


@pytest.mark.parametrize("fen", ["B:WK32:BK1", "B:WK32:BK1:H75", "W:W21,K28:BK1,K4:H77"])
def test_endings_full_of_transpositions_equal_minimax(fen):
    assert_equals_minimax(random_agent(CHECKERS), [CHECKERS.position(fen)], [5, 6])


@pytest.mark.parametrize("moves", [4, 5, 6, 7])
def test_endings_with_repeated_positions_equal_minimax(moves):
    position = played(CHECKERS.position("B:WK32:BK1"), (2 * SHUFFLE)[:moves])
    assert_equals_minimax(random_agent(CHECKERS), [position], [5, 7])


@pytest.mark.parametrize(
    ("fen", "moves"),
    [("B:WK28:BK5", "5-1 28-32 1-6 32-27 6-1"), ("B:WK32:BK1", "1-6 32-28 6-1 28-32")],
)
def test_two_ways_to_a_position_do_not_share_their_repetitions(fen, moves):
    position = played(CHECKERS.position(fen), moves.split())
    assert_equals_minimax(random_agent(CHECKERS), [position], [6, 7])


@pytest.mark.parametrize("limit", [{"depth": 9}, {"depth": 9, "seconds": 60}], ids=str)
def test_a_search_to_the_end_solves_tictactoe(limit):
    agent = random_agent(TICTACTOE)
    for position in unfinished_positions(TICTACTOE):
        assert minimax(position.play(agent.move(position, **limit))) == -minimax(position)
        expected = {move: -minimax(position.play(move)) for move in position.legal_moves()}
        assert agent.analyze(position, depth=9) == expected


def test_the_quickest_win_and_the_slowest_loss_are_preferred():
    agent = random_agent(TICTACTOE)
    assert (
        sum(value == 1 for value in agent.analyze(TICTACTOE.position("1258"), depth=9).values()) > 1
    )
    assert {agent.move(TICTACTOE.position("1258"), depth=9) for _ in range(20)} == {"9"}
    assert set(agent.analyze(TICTACTOE.position("125"), depth=9).values()) == {-1}
    assert {agent.move(TICTACTOE.position("125"), depth=9) for _ in range(20)} == {"9"}


def test_a_won_ending_is_converted_as_fast_as_promised():
    position, player = CHECKERS.position("B:WK32:BK19,K23"), Material(11)
    best = player.agent.search(position, depth=11).best
    assert best.value == 1
    for _ in best.line:
        position = position.play(player.move(position))
    assert (position.outcome, position.mover) == (-1, 1)


def test_the_side_behind_repeats_and_the_side_ahead_does_not():
    agent, start = Material().agent, CHECKERS.position("B:WK32:BK1,K3,K4")
    behind = played(start, (2 * SHUFFLE)[:7])
    assert agent.search(behind, depth=3).best.line == ("28-32",)
    assert agent.analyze(behind, depth=3)["28-32"] == 0
    values = agent.analyze(played(start, (2 * SHUFFLE)[:6]), depth=3)
    assert values.pop("5-1") == 0 < min(values.values())


def test_the_side_ahead_moves_a_man_before_the_count_runs_out():
    values = Material().agent.analyze(CHECKERS.position("B:WK32:BK1,4:H78"), depth=3)
    assert values.pop("4-8") > 0
    assert set(values.values()) == {0}


@pytest.mark.parametrize("game", [CONNECT4, CHECKERS], ids=lambda game: game.name)
@pytest.mark.parametrize("limit", [{"depth": 4}, {"depth": 6, "seconds": 60}], ids=str)
def test_a_main_line_is_legal_and_ends_in_the_position_that_gives_its_value(game, limit):
    agent = random_agent(game)
    network = Network(agent)
    for position in unfinished_positions(game)[::9]:
        candidates = agent.search(position, **limit).candidates
        assert sorted(each.move for each in candidates) == sorted(position.legal_moves())
        assert candidates[0].value == max(each.value for each in candidates)
        for each in candidates:
            assert each.line[0] == each.move
            value = (-1) ** len(each.line) * network.value(played(position, each.line))
            assert each.value == pytest.approx(value, abs=1e-4), (position, each)


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_outcome_probabilities_come_from_the_end_of_the_main_line(depth):
    agent = random_agent(CHECKERS, Linear("outcomes"))
    network = Network(agent)
    for each in agent.search(CHECKERS.start(), depth=depth).candidates:
        chances = softmax(network.raw(network.inputs(played(CHECKERS.start(), each.line))))
        loss, draw, win = chances[:: (-1) ** len(each.line)]
        assert each.outcomes == pytest.approx({"win": win, "draw": draw, "loss": loss}, abs=1e-4)


def test_a_search_follows_new_weights():
    agent, start = random_agent(CHECKERS), CHECKERS.start()
    assert any(agent.analyze(start, depth=5).values())
    agent.set_weights({"layer0.weight": np.zeros((128, 1))})
    assert not any(agent.analyze(start, depth=5).values())


@pytest.mark.parametrize("seconds", [1e-9, 0.01])
def test_a_timed_search_always_has_a_move(seconds):
    agent, start = random_agent(CHECKERS), CHECKERS.start()
    assert agent.move(start, seconds=seconds) in start.legal_moves()
    assert list(agent.analyze(start, seconds=seconds)) == start.legal_moves()


@pytest.mark.parametrize(
    "limit", [{"depth": 0}, {"depth": 101}, {"depth": 1.5}, {"seconds": 0}, {"seconds": np.nan}]
)
def test_bad_limits_are_named(limit):
    agent, [name] = random_agent(TICTACTOE), limit
    with pytest.raises(ValueError, match=name):
        agent.move(TICTACTOE.start(), **limit)
    with pytest.raises(ValueError, match=name):
        Searching(agent, **limit)


def test_material_counts_a_king_as_a_man_and_a_half():
    def lead(fen):
        [value] = set(Material().agent.analyze(CHECKERS.position(fen)).values())
        return np.arctanh(value)

    assert lead("B:W30,31,32:BK1,K2") == 0
    assert lead("B:W32:B1,2") == pytest.approx(2 * lead("B:W32:BK1"), abs=1e-5)
    assert lead("B:W32:B1,2") > 0


def test_depth_wins_matches_and_threads_do_not_change_them():
    assert tdplay.match(by_name("material:4"), Random(), 10).wins == 10
    one, two = (tdplay.match(Material(4), Material(1), 20, threads=n) for n in (1, 2))
    assert one == two
    assert one.score > 0.7


def test_a_searching_agent_is_never_beaten_at_tictactoe():
    agent, perfect = random_agent(TICTACTOE), tdplay.players.Perfect()
    assert tdplay.match(agent, perfect, 20, opening_moves=0).losses > 0
    assert tdplay.match(Searching(agent, depth=9), perfect, 20, opening_moves=0).draws == 20
    with pytest.raises(ValueError, match="checkers cannot play tictactoe"):
        tdplay.match(agent, Material())
