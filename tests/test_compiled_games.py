"""Games for Numba. Compiling is slow, so one game holds every fault."""

import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import tdplay
from own_games import EXAMPLES

pytest.importorskip("numba")

FAULTS = ["IndexError", "11 successors", "IndexError", "mover", "states", "between", "sum to one"]
FAULTS += ["RecursionError", "whole numbers"]


def depth(number):
    return 0 if number == 0 else depth(number + 1)


class Faulty:
    """A state is [fault, moves]. The first move picks a fault, which shows after the second."""

    cell_count, cell_states, max_successors = 1, 2, 9

    def start():
        return np.zeros(2, np.int8)

    def successors(state, out):
        fault, count = state[0] if state[1] == 2 else -1, 1 if state[1] else 9
        for move in range(10 if fault == 0 else count):
            out[move, 0], out[move, 1] = state[0] + move, state[1] + 1
        return 11 if fault == 1 else count

    def outcome(state):
        return (2.0 if state[0] == 5 else 0.0) if state[1] == 4 else None

    def mover(state):
        if state[0] == 7 and state[1] == 3:
            return depth(1)
        return 2 if state[0] == 3 and state[1] == 3 else depth(-5)

    def cells(state, viewer, out):
        if state[1] == 3:
            out[1 if state[0] == 2 else 0] = 2 if state[0] == 4 else 0.5 if state[0] == 8 else 1

    def is_chance(state):
        return state[0] == 6 and state[1] == 2

    def chances(state, out, probabilities):
        out[0, 0], out[0, 1], probabilities[0] = 6, 3, 0.5
        return 1


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("move", "message"), list(enumerate(FAULTS, 1)))
def test_a_fault_is_an_error(move, message, threads):
    agent = tdplay.Agent(tdplay.compiled(Faulty))
    with pytest.raises(ValueError, match=message):
        agent.train(games=20, starts=[str(move)], threads=threads, progress=False)


def nim(most, spins=False):
    def takes(stones):
        return 0 if stones == 0 else min(most, 1 + takes(stones - 1))

    class Nim:
        cell_count, cell_states = 1, 22

        def start():
            return np.array([21, 0], np.int8)

        def successors(state, out):
            while spins and state[0] < 21:
                out[0, 0] += 1
            for move in range(takes(np.int64(state[0]))):
                out[move, 0], out[move, 1] = state[0] - move - 1, 1 - state[1]
            return Nim.count(state)

        def count(state):
            return min(most, state[0])

        def outcome(state):
            return -1.0 if state[0] == 0 else None

        def mover(state):
            return state[1]

        def cells(state, viewer, out):
            out[0] = state[0]

    Nim.max_score = 1  # so that no game is played to find it
    return tdplay.compiled(Nim)


def test_rules_call_helpers_from_a_closure_and_a_class():
    agent = tdplay.Agent(nim(3))
    agent.train(games=2000, progress=False)
    values = agent.analyze(agent.game.start())
    assert values == pytest.approx({"1": 1, "2": -1, "3": -1}, abs=0.01)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_a_repeated_ctrl_c_ends_an_endless_rule():
    code = (
        f"import sys, signal; sys.path.insert(0, {str(Path(__file__).parent)!r});"
        "import tdplay, test_compiled_games as here; game = here.nim(3, spins=True);"
        "signal.signal(signal.SIGINT, lambda *_: None); print(flush=True); tdplay.playouts(game, 1)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=-1, stderr=-1) as process:
        process.stdout.readline()
        for _ in range(200):
            time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            if process.poll() is not None:
                break
        process.kill()
        assert b"does not return" in process.stderr.read()
    assert process.returncode == -signal.SIGINT


def test_othello_has_the_published_counts_and_learns():
    game = tdplay.game(f"{EXAMPLES}/othello.py:game")
    counts = [tdplay.perft(game.start(), depth) for depth in range(1, 9)]
    assert counts == [4, 12, 56, 244, 1396, 8200, 55092, 390216]
    assert game.start().legal_moves() == ["d3", "c4", "f5", "e6"]
    tdplay.check_game(game, 1)
    agent = tdplay.Agent(game)
    agent.train(games=3000, progress=False)
    result = tdplay.match(agent, tdplay.players.MCTS(10), games=40)
    assert result.wins > result.losses


def test_connect4_is_the_built_in_game_and_learns():
    game, built_in = tdplay.game(f"{EXAMPLES}/connect4.py:game"), tdplay.game("connect4")
    assert tdplay.perft(game.start(), 8) == tdplay.perft(built_in.start(), 8)
    position = game.start().play("4").play("4").play("5")
    encode = tdplay.features.OneHot().encode
    assert (encode([position]) == encode([built_in.position("445")])).all()
    assert pickle.loads(pickle.dumps(position)) == position
    agent = tdplay.Agent(game)
    agent.train(games=5000, threads=2, progress=False)
    result = tdplay.match(agent, tdplay.players.MCTS(20), games=100)
    assert result.wins > result.losses


def test_lines_of_action_has_open_spiels_counts():
    game = tdplay.game(f"{EXAMPLES}/lines_of_action.py:game")
    assert [tdplay.perft(game.start(), depth) for depth in (1, 2, 3)] == [36, 1244, 44952]
    tdplay.check_game(game, 1)


def test_domineering_has_the_counts_worked_by_hand():
    # An upright domino blocks four flat ones, or two at a side: 14 of its 56 places are there.
    game = tdplay.game(f"{EXAMPLES}/domineering.py:game")
    assert [tdplay.perft(game.start(), depth) for depth in (1, 2)] == [56, 14 * 54 + 42 * 52]
    tdplay.check_game(game, 1)
