"""Captures, crowning, and the ways that a game of checkers ends."""

import pickle
from itertools import cycle

import pytest

from boards import CHECKERS, played

SHUFFLE = ["1-5", "32-28", "5-1", "28-32"]


def pickled(position):
    return pickle.loads(pickle.dumps(position))


@pytest.mark.parametrize(
    ("fen", "results"),
    [
        ("B:W26,27:B22", {"22x31": "W:W27:BK31"}),
        ("W:W19:B15,6", {"19x10x1": "B:WK1:B"}),
        ("W:W26:B22,23,14,15", {"26x17x10": "B:W10:B15,23", "26x19x10": "B:W10:B14,22"}),
        ("B:W14,15,23:B1,10", {"10x17": "W:W15,23:B1,17", "10x19x26": "W:W14:B1,26"}),
        ("B:W10:B14", {"14-17": "W:W10:B17", "14-18": "W:W10:B18"}),
        ("B:W10:BK14", {"14x7": "W:W:BK7"}),
        ("B:WK14:B9", {"9x18": "W:W:B18"}),
    ],
    ids=[
        "crowning ends the turn",
        "crowned after two jumps",
        "two ways to one square",
        "any capture but no plain move",
        "men do not take backwards",
        "kings do",
        "men take kings",
    ],
)
def test_moves(fen, results):
    position = CHECKERS.position(fen)
    assert {move: position.play(move).notation for move in position.legal_moves()} == results


def test_a_ring_of_captures_is_one_move_either_way_round():
    position = CHECKERS.position("B:W6,7,14,15:BK2")
    [move] = position.legal_moves()
    for text in (move, "2x9x18x11x2", "2x11x18x9x2", "2x2"):
        assert position.play(text).notation == "W:W:BK2"


@pytest.mark.parametrize("fen", ["W:W:B1", "B:W8,11:B4", "W:W29:B22,25"])
def test_a_side_that_cannot_move_has_lost(fen):
    position = CHECKERS.position(fen)
    assert (position.outcome, position.legal_moves()) == (-1, [])


@pytest.mark.parametrize("carry", [lambda position: position, pickled], ids=["plain", "pickled"])
class TestDraws:
    def test_the_third_time_that_a_position_stands(self, carry):
        position = CHECKERS.position("B:WK32:BK1")
        for move in 2 * SHUFFLE:
            assert position.outcome is None
            position = carry(position.play(move))
        assert (position.outcome, position.legal_moves()) == (0, [])
        with pytest.raises(ValueError, match="over"):
            position.play("1-5")

    def test_a_position_reached_by_a_mans_move_counts_as_the_first_time(self, carry):
        position = played(CHECKERS.position("W:W21,K32:BK1"), ["21-17", *SHUFFLE, *SHUFFLE[:3]])
        assert position.outcome is None
        assert carry(position).play(SHUFFLE[3]).outcome == 0

    def test_forty_moves_each_without_progress(self, carry):
        # Rings of four and six squares come round together every 12 moves, so White has two kings,
        # and moves the second once before any position can stand a third time.
        position = CHECKERS.position("B:WK29,K32:BK1")
        black = cycle(["1-5", "5-9", "9-6", "6-1"])
        white = cycle(["32-28", "28-24", "24-19", "19-23", "23-27", "27-32"])
        for turn in range(40):
            for move in (next(black), "29-25" if turn == 20 else next(white)):
                assert position.outcome is None
                position = carry(position.play(move))
        assert position.outcome == 0

    def test_a_mans_move_or_a_capture_restarts_the_count(self, carry):
        position = carry(CHECKERS.position("B:WK32:BK1,12:H79"))
        assert position.play("1-5").outcome == 0
        assert played(position, ["12-16", "32-28", "1-5"]).outcome is None
        assert carry(CHECKERS.position("B:W6,K32:BK1:H79")).play("1x10").outcome is None

    def test_a_win_on_the_last_quiet_move_is_a_win(self, carry):
        assert carry(CHECKERS.position("B:W29:BK21,22:H79")).play("21-25").outcome == -1


def test_a_fen_forgets_the_history_and_the_exact_notation_keeps_it():
    position = played(CHECKERS.position("B:WK32:BK1"), (2 * SHUFFLE)[:-1])
    assert CHECKERS.position(position.notation).play(SHUFFLE[-1]).outcome is None
    assert CHECKERS.position(position.exact_notation).play(SHUFFLE[-1]).outcome == 0
