"""Backgammon turns against Open Sage, and Position IDs against GNU Backgammon."""

import os
import random
import shutil
import subprocess
from collections import Counter

import pytest

from backgammon_boards import BAR, contrived_sides, position_id, sides_of
from boards import BACKGAMMON, unfinished_positions

GNUBG = shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games")
ROLLS = [(high, low) for high in range(1, 7) for low in range(1, high + 1)]


def their_results(own, other, dice):
    """As Position IDs, with the other side on roll. Their board is signed points between bars."""
    board = [other[BAR], *(own[point] - other[BAR - point] for point in range(1, BAR)), own[BAR]]
    return {
        position_id(
            [None, *(max(0, -count) for count in after[BAR - 1 : 0 : -1]), after[0]],
            [max(0, count) for count in after],
        )
        for after in pytest.importorskip("bgsage").possible_moves(board, *dice)
        if after != board
    }


def compare_turns(own, other, rolls):
    """Returns the kind of each turn."""
    position, kinds = BACKGAMMON.position(position_id(own, other)), Counter()
    kind = "bar" if own[BAR] else "open" if any(own[7:]) else "bear-off"
    for dice in rolls:
        rolled, expected = position.roll(*dice), their_results(own, other, dice)
        moves = rolled.legal_moves()
        assert (moves == ["pass"]) == (not expected), rolled
        kinds[kind if expected else "blocked"] += 1
        results = sorted(rolled.play(move).notation for move in moves)
        if own[0] == 14 and len(results) < len(expected):
            # Open Sage lets the last checker leave with one die where it must use both.
            expected &= set(results)
            assert rolled.play(moves[0]).outcome is not None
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
    assert len(their_results(own, other, (1, 1))) > 1500
    assert compare_turns(own, other, [(1, 1), (2, 2)]) == {"open": 2}


@pytest.mark.skipif(not GNUBG, reason="GNU Backgammon is not installed")
def test_position_ids(tmp_path):
    rng = random.Random(1)
    sides = [contrived_sides(rng) for _ in range(500)]
    boards = [(tuple(other[1:]), tuple(own[1:])) for own, other in sides]
    script = tmp_path / "ids.py"
    script.write_text(f"import gnubg\nprint('IDs', *map(gnubg.positionid, {boards}), flush=True)")
    output = subprocess.check_output(
        [GNUBG, "--tty", "--quiet", "--no-rc", "--python", script],
        env={"HOME": str(tmp_path), "PATH": os.defpath},
        stdin=subprocess.DEVNULL,
        text=True,
    )
    theirs = output.partition("IDs")[2].split()
    assert theirs == [position_id(*each) for each in sides]
    assert [BACKGAMMON.position(text).notation for text in theirs] == theirs
