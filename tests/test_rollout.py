"""Rollouts, against exact values."""

import _thread
import threading

import pytest

import tdplay
from boards import BACKGAMMON
from piles import PaidPile, exact

RACE = "XGID=--AAAA-------------aaa----:0:0:1:00:0:0:0:0:10"


def test_the_luck_adjustment_adds_no_bias_even_for_an_agent_that_knows_nothing():
    position = BACKGAMMON.position("XGID=--A--A------------------a-:0:0:1:00:0:0:0:0:10")
    found = tdplay.rollout(tdplay.Agent("backgammon"), position, 3000)
    assert found.value == pytest.approx(2 / 36, abs=4 * found.error + 1e-5)
    assert found.outcomes["win"] == pytest.approx(19 / 36, abs=0.02)


def test_a_good_agents_luck_takes_most_of_the_noise_away():
    agent, position = tdplay.pretrained("backgammon"), BACKGAMMON.position(RACE)
    found = tdplay.rollout(agent, position, 400)
    assert found.games == 400 and found.error < 0.3 / 400**0.5  # it would be 0.9
    assert found.value == pytest.approx(agent.value(position, depth=4), abs=0.03)


def test_the_threads_do_not_change_the_result_and_the_seed_does():
    agent, position = tdplay.pretrained("backgammon"), BACKGAMMON.position(RACE).roll(2, 1)
    one, two = (tdplay.rollout(agent, position, 50, moves=True, threads=n) for n in (1, 2))
    assert one == two != tdplay.rollout(agent, position, 50, moves=True, seed=1)
    values = [each.value for each in one.values()]
    assert set(one) == set(position.legal_moves()) and values == sorted(values, reverse=True)


def test_moves_without_dice():
    agent = tdplay.pretrained("tictactoe")
    found = tdplay.rollout(agent, agent.game.position("1425"), 20, moves=True, epsilon=0)
    assert {move: each.value for move, each in found.items()} == {
        "3": 1, "6": 0, "7": -1, "8": -1, "9": -1
    }  # fmt: skip


@pytest.mark.parametrize("players", [1, 3])
def test_a_game_for_points(players):
    rules = PaidPile(players, dice=True)
    agent = tdplay.Agent(rules)
    agent.train(games=5000, progress=False)
    found = tdplay.rollout(agent, agent.game.start(), 300)
    best = exact(rules, rules.start())[agent.game.start().mover]
    assert found.value == pytest.approx(best, abs=4 * found.error + 0.01) and not found.outcomes


def test_an_interrupt_gives_the_result_so_far():
    agent, position = tdplay.pretrained("backgammon"), BACKGAMMON.position(RACE)
    threading.Timer(1, _thread.interrupt_main).start()
    assert 0 < tdplay.rollout(agent, position, 10**7).games < 10**7


@pytest.mark.parametrize(
    ("notation", "options", "cause"),
    [("14253", {}, "over"), ("", {"games": 0}, "games"), ("1", {"moves": ["1"]}, "'1'")],
)
def test_bad_input(notation, options, cause):
    agent = tdplay.Agent("tictactoe")
    with pytest.raises(ValueError, match=cause):
        tdplay.rollout(agent, agent.game.position(notation), **options)
