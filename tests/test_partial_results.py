"""Ctrl-C leaves the first part of what the whole command would have done."""

import os
import signal

import numpy as np
import pytest

import tdplay
from tdplay import experience

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs an interval timer")


@pytest.fixture
def soon():
    """Arms a Ctrl-C that comes after some processor time, however busy the machine is."""
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    yield lambda: signal.setitimer(signal.ITIMER_VIRTUAL, 0.3)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, previous)


@pytest.mark.parametrize("threads", [1, 3])
def test_recorded_games_are_saved(cli, soon, threads):
    soon()
    cli(f"record mcts:20 --game connect4 --games 1000000 --threads {threads} --out a", status=130)
    saved = experience.load("a")
    whole = tdplay.record(tdplay.players.by_name("mcts:20"), game="connect4", games=len(saved))
    np.testing.assert_equal([saved.action, saved.results], [whole.action, whole.results])


def test_recorded_steps_are_saved(cli, soon):
    soon()
    cli("record Acrobot-v1 --steps 3000000 --out a", status=130)
    saved = experience.load("a")
    whole = tdplay.record("Acrobot-v1", steps=len(saved))
    for column in ("state", "action", "next_state", "truncated", "legal"):
        np.testing.assert_equal(getattr(saved, column), getattr(whole, column))


def test_a_match_keeps_its_result(soon):
    players = tdplay.players.by_name("mcts:20"), tdplay.players.Random()
    with pytest.raises(KeyboardInterrupt) as stop:
        soon()
        tdplay.match(*players, 10**6, game="connect4")
    done = stop.value.done
    assert done == tdplay.match(*players, done.games, game="connect4")


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("evaluate agent --episodes 1000000000", "mean return"),
        ("match mcts:20 random --game connect4 --games 1000000", "wins"),
        ("match mcts:20 random mcts:5 --game connect4 --games 1000000", "wins"),
    ],
)
def test_results_are_shown(cli, soon, command, shown):
    tdplay.Agent("CartPole-v1").save("agent")
    soon()
    assert shown in cli(command, status=130)


def test_a_student_is_saved(cli, soon):
    teacher = tdplay.Agent("tictactoe", preset="table")
    teacher.train(games=500, progress=False)
    teacher.save("table")
    tdplay.record("tictactoe", games=50).save("data")
    soon()
    cli("fit data --teacher table --hidden 64 --epochs 50000 --out student", status=130)
    assert tdplay.load("student").config.model.hidden == (64,)
