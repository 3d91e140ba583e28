"""Position IDs, XGIDs and moves, as people type them."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backgammon_boards import BAR, boards, dice, position_id, position_of, side, sides_of
from boards import BACKGAMMON

START = "4HPwATDgc/ABMA"
START_BOARD = "-b----E-C---eE---c-e----B-"


def xgid_board(bottom, top):
    letters = ["-"] * (BAR + 1)
    for point in range(1, BAR + 1):
        if bottom[point]:
            letters[point] = chr(ord("A") + bottom[point] - 1)
        if top[point]:
            letters[BAR - point] = chr(ord("a") + top[point] - 1)
    return "".join(letters)


def test_a_position_id_lists_the_side_on_roll_second():
    position = BACKGAMMON.position("HC/wATDg8+AxAA")
    assert sides_of(position)[0] == side({16: 2, 13: 4, 8: 4, 6: 5})
    assert "16/10(2) 13/7(2)" in position.roll(6, 6).legal_moves()


@given(boards, dice)
def test_a_position_id_reads_back(sides, roll):
    position = BACKGAMMON.position(position_id(*sides))
    assert position.notation == position_id(*sides)
    rolled = position.roll(*roll)
    assert BACKGAMMON.position(rolled.notation).dice == (max(roll), min(roll))
    assert BACKGAMMON.position(rolled.notation) == rolled


@given(boards, dice, st.sampled_from([0, 1]), st.sampled_from(["XGID=", "xgid=", ""]))
def test_an_xgid_with_either_side_on_turn(sides, roll, mover, label):
    board = xgid_board(*(reversed(sides) if mover else sides))
    text = f"{board}:0:0:{-1 if mover else 1}:{max(roll)}{min(roll)}:0:0:0:0:10"
    position = BACKGAMMON.position(label + text)
    assert position == BACKGAMMON.position(position_id(*sides)).roll(*roll)
    assert (position.mover, position.exact_notation) == (mover, f"XGID={text}")


@pytest.mark.parametrize(
    ("text", "roll"),
    [
        (f" {START}\n", ()),
        (f"{START}:31", (3, 1)),
        (f"{START} 1-3", (3, 1)),
        (f"{START}:cAkAAAAAAAAA", ()),
        (f"{START}:QYkqASAAIAAA", (5, 2)),
        (f"XGID={START_BOARD}:0:0:1:00:0:0:3:0:10", ()),
        (f"XGID={START_BOARD}:1:-1:1:D:0:0:3:0:10", ()),
        (f"XGID={START_BOARD}:0:0:-1:25:3:4:0:7:10", (5, 2)),
    ],
)
def test_ways_to_write_the_start(text, roll):
    start = BACKGAMMON.start()
    assert BACKGAMMON.position(text) == (start.roll(*roll) if roll else start)


def spelt_out(move):
    """The parts of a move, with each repeat on its own."""
    parts = re.findall(r"([^ (]+)(?:\((\d)\))?", move)
    return [part for part, times in parts for _ in range(int(times or 1))]


@given(boards, dice, st.randoms(use_true_random=True))
def test_every_way_to_write_a_move(sides, roll, rng):
    position = BACKGAMMON.position(position_id(*sides)).roll(*roll)
    moves = position.legal_moves()
    for move in rng.sample(moves, min(len(moves), 5)):
        parts = spelt_out(move)
        for text in (
            move.upper(),
            move.replace("bar", "25").replace("off", "0"),
            move.replace("*", ""),
            " ".join(rng.sample(move.split(), len(move.split()))),
            ", ".join(rng.sample(parts, len(parts))),
        ):
            assert position.play(text) == position.play(move)


@given(boards, dice)
def test_a_moves_name_says_what_it_does(sides, roll):
    position = BACKGAMMON.position(position_id(*sides)).roll(*roll)
    for move in position.legal_moves()[:40]:
        own, other = map(list, sides)
        for part in spelt_out(move.replace("bar", "25").replace("off", "0").replace("pass", "")):
            stops = part.split("/")
            own[int(stops[0])] -= 1
            own[int(stops[-1].rstrip("*"))] += 1
            for hit in (int(stop[:-1]) for stop in stops if "*" in stop):
                # As GNU Backgammon writes it, 9/8*(2) hits once.
                assert sides[1][BAR - hit] == 1
                other[BAR] += other[BAR - hit]
                other[BAR - hit] = 0
        assert sides_of(position.play(move)) == [other, own]


@pytest.mark.parametrize("text", ["24/13", "24/18/13", "24/18 18/13", "18/13 24/18", "24-13"])
def test_one_checker_with_both_dice(text):
    after = position_of({24: 2, 13: 5, 8: 3, 6: 5}, {24: 1, 13: 6, 8: 3, 6: 5})
    assert BACKGAMMON.start().roll(6, 5).play(text) == after


def test_a_checker_hits_on_its_way_only_if_it_is_told_to_or_must():
    hit, missed = position_of({25: 1, 1: 2}, {4: 1}), position_of({17: 1, 1: 2}, {4: 1})
    position = position_of({13: 1}, {17: 1, 1: 2}, 5, 4)
    assert position.play("13/4") == position.play("13/9/4") == missed
    assert position.play("13/8*/4") == position.play("13/8 8/4") == hit
    assert position_of({13: 1}, {17: 1, 16: 2}, 5, 4).play("13/4") == position_of(
        {25: 1, 16: 2}, {4: 1}
    )
    with pytest.raises(ValueError, match=r"could be 13/8\*/4 or 13/9\*/4"):
        position_of({13: 1}, {17: 1, 16: 1}, 5, 4).play("13/4")


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("", "written as"),
        ("8", "written as"),
        ("8/5(0)", "written as"),
        ("8/5(2", "written as"),
        ("(2)", "written as"),
        ("8/5", "with 3-1 the legal moves"),
        ("pass", "with 3-1 the legal moves"),
        ("13/12 13/10", "with 3-1 the legal moves"),
        ("9/6 9/8", "with 3-1 the legal moves"),
        ("5/8 5/6", "higher points to lower"),
        ("26/22", "'26' is not a point"),
    ],
)
def test_a_bad_move_is_named_with_the_reason(move, reason):
    with pytest.raises(ValueError, match=f"'{re.escape(move)}'.*{reason}"):
        BACKGAMMON.start().roll(3, 1).play(move)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "14 characters"),
        (START[:-1], "14 characters"),
        (START[:-1] + "!", "only letters"),
        ("//////////////", "80 checkers"),
        ("AAAAAAAAAAAAAQ", "beyond the last point"),
        (position_id(side({6: 16}), side({6: 1})), "side on roll has 16 checkers"),
        (position_id(side({6: 1}), side({6: 8, 25: 8})), "not on roll has 16 checkers"),
        (position_id(side({6: 1}), side({19: 1})), "both sides have checkers on point 6"),
        (position_id(side({}), side({6: 1})), "already won"),
        (f"{START}:71", "1 to 6, not 7"),
        (f"{START}:3", "two dice"),
        (f"{START}:ab", "not a roll"),
        (f"XGID={START_BOARD}", "then the cube"),
        (f"XGID={START_BOARD[1:]}:0:0:1:00", "26 characters"),
        (f"XGID={START_BOARD}:0:0:2:00", "turn is 1 or -1"),
        (f"XGID={START_BOARD}:0:0:1:70", "1 to 6, not 7"),
        (f"XGID=A{START_BOARD[1:]}:0:0:1:00", "own bar"),
        (f"XGID={START_BOARD[:-1]}A:0:0:1:00", "16 checkers"),
    ],
)
def test_a_bad_position_says_what_is_wrong(text, reason):
    with pytest.raises(ValueError, match=f"is not a backgammon position: .*{reason}"):
        BACKGAMMON.position(text)


@pytest.mark.parametrize(
    ("text", "dice"),
    [
        (f"Position ID: {START}", ()),
        (f"Position ID: {START}:31", (3, 1)),
        (f"Position ID: {START} Match ID: cIkqAAAAAAAE", (5, 2)),
        (f"Position ID: {START}\r\nMatch ID: cIkqAAAAAAAE", (5, 2)),
        (f"GNUbg ID: {START}:cIkqAAAAAAAE", (5, 2)),
        (f"{START}\ncIkqAAAAAAAE", (5, 2)),
        (
            f" GNU Backgammon  Position ID: {START}\n      Match ID   : cIkqAAAAAAAE\n"
            " +13-14-15-16-17-18------19-20-21-22-23-24-+     O: gnubg\n",
            (5, 2),
        ),
    ],
)
def test_ids_as_gnu_backgammon_copies_them(text, dice):
    position = BACKGAMMON.position(text)
    assert (position.notation[:14], position.dice) == (START, dice)


@pytest.mark.parametrize("move", ["Cannot Move", "can't move", "(no play)", "65:", "56: pass"])
def test_spellings_of_a_pass(move):
    shut_out = position_of({25: 1}, {6: 2, 5: 2}, 6, 5)
    assert shut_out.play(move) == shut_out.play("pass")
    with pytest.raises(ValueError, match="legal moves"):
        BACKGAMMON.start().roll(6, 5).play(move)


def test_a_move_may_follow_its_roll():
    position = BACKGAMMON.start().roll(3, 1)
    assert position.play("31: 8/5 6/5") == position.play("8/5 6/5")
    with pytest.raises(ValueError, match="the roll is 3-1"):
        position.play("22: 8/4")
