"""The rules, against an independent implementation."""

import random

import pyspiel
import pytest

import tdplay

THEIR_NAMES = {"tictactoe": "tic_tac_toe", "connect4": "connect_four"}


@pytest.mark.parametrize("name", THEIR_NAMES)
def test_random_games_agree_move_by_move(name):
    rng, their_game, results = random.Random(0), pyspiel.load_game(THEIR_NAMES[name]), set()
    for _ in range(1500):
        ours, theirs = tdplay.game(name).start(), their_game.new_initial_state()
        while not theirs.is_terminal():
            assert (ours.outcome, ours.mover) == (None, theirs.current_player())
            assert ours.legal_moves() == [str(action + 1) for action in theirs.legal_actions()]
            action = rng.choice(theirs.legal_actions())
            ours = ours.play(str(action + 1))
            theirs.apply_action(action)
        assert (ours.outcome, ours.legal_moves()) == (theirs.returns()[ours.mover], [])
        assert "".join(str(ours).lower().split()).startswith("".join(str(theirs).split()))
        results.add(theirs.returns()[0])
    assert results == {-1, 0, 1}
