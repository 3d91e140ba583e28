"""Backgammon turns and Position IDs, against GNU Backgammon's own code."""

import random
from collections import Counter

import pytest

from backgammon_boards import BAR, contrived_sides, position_id, sides_of
from boards import BACKGAMMON, unfinished_positions

gnubg = pytest.importorskip("gnubg_nn")

ROLLS = [(high, low) for high in range(1, 7) for low in range(1, high + 1)]


def their_results(board, dice):
    """As Position IDs, with the other side on roll."""
    after = map(gnubg.board_from_position_key, gnubg.moves(board, *dice))
    return {gnubg.position_id([list(own), list(other)]) for other, own in after}


def compare_turns(own, other, rolls):
    """Returns the kind of each turn."""
    board, kinds = [other[1:], own[1:]], Counter()
    position = BACKGAMMON.position(gnubg.position_id(board))
    kind = "bar" if own[BAR] else "open" if any(own[7:]) else "bear-off"
    for dice in rolls:
        rolled, expected = position.roll(*dice), their_results(board, dice)
        moves = rolled.legal_moves()
        assert (moves == ["pass"]) == (not expected), rolled
        kinds[kind if expected else "blocked"] += 1
        results = sorted(rolled.play(move).notation for move in moves)
        assert results == sorted(expected or [position_id(other, own)]), rolled
    return kinds


def test_turns_of_random_games():
    kinds = Counter()
    for position in unfinished_positions(BACKGAMMON, games=60):
        kinds += compare_turns(*sides_of(position), [position.dice])
    assert kinds.total() > 4000
    assert len(kinds) == 4


def test_every_roll_on_contrived_boards():
    rng, kinds = random.Random(0), Counter()
    while kinds.total() < 100_000:
        kinds += compare_turns(*contrived_sides(rng), ROLLS)
    assert min(kinds["bar"], kinds["bear-off"], kinds["open"]) > 15_000
    assert kinds["blocked"] > 1000


def test_a_turn_with_very_many_results():
    own, other = [0] * (BAR + 1), [14, 1] + [0] * 24
    for point in (23, 22, 20, 18, 17, 15, 13, 12, 10, 9, 8, 6, 5, 3, 21):
        own[point] = 1
    assert len(their_results([other[1:], own[1:]], (1, 1))) > 1500
    assert compare_turns(own, other, [(1, 1), (2, 2)]) == {"open": 2}
