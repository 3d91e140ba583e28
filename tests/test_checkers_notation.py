"""FEN and moves, as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boards import CHECKERS, successors
from checkers_boards import boards, entries, fen

movers = st.sampled_from("BW")


@given(movers, boards())
def test_a_fen_reads_back(mover, pieces):
    position = CHECKERS.position(fen(mover, pieces))
    assert (position.notation, position.mover) == (fen(mover, pieces), "BW".index(mover))


@given(
    movers,
    boards(),
    st.randoms(use_true_random=True),
    st.sampled_from([",", ", ", " , ", " "]),
    st.sampled_from(["{}", "{}.", " {}\r\n", '[FEN "{}"]', '"{}."', "{}:H0:F12"]),
    st.sampled_from([str.upper, str.lower]),
)
def test_order_spacing_case_and_wrapping_do_not_matter(mover, pieces, rng, comma, wrapping, case):
    lists = []
    for side in rng.sample("BW", 2):
        squares = entries(pieces, side)
        lists.append(side + comma.join(rng.sample(squares, len(squares))))
    text = case(wrapping.format(":".join([mover, *lists])))
    assert CHECKERS.position(text).notation == fen(mover, pieces)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("B:W21-32:B1-12", CHECKERS.start().notation),
        ("W:WK1-3,20:BK30-K32,5-5", "W:WK1,K2,K3,20:B5,K30,K31,K32"),
        ("B : W 21 - 22 : B K 1 2", "B:W21,22:BK1,2"),
    ],
)
def test_ranges(text, expected):
    assert CHECKERS.position(text).notation == expected


@given(movers, boards(), st.sampled_from(["-", "x", "X", " ", " - "]))
def test_moves_are_distinct_and_any_separator_will_do(mover, pieces, separator):
    position = CHECKERS.position(fen(mover, pieces))
    moves, children = position.legal_moves(), successors(position)
    assert len(set(children)) == len(moves)
    paths = [move.replace("x", "-").split("-") for move in moves]
    ends = [(path[0], path[-1]) for path in paths]
    for path, child in zip(paths, children, strict=True):
        assert position.play(separator.join(path)) == child
        if ends.count((path[0], path[-1])) == 1:
            assert position.play(path[0] + separator + path[-1]) == child


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "side to move"),
        ("W21-32:B1-12", "side to move"),
        ("X:W21:B1", "side to move"),
        ("B:W21:W22", "each side"),
        ("B:W21:B1:H-1", "FEN"),
        ("B:W21:B1.2", "'1.2' is not"),
        ("B:W17-32:B1-12", "White has 16 pieces"),
        ("B:W14:B14", "two pieces on square 14"),
        ("B:W21:B5,K5", "two pieces on square 5"),
        ("W:W31-50:B1-20", "squares 1 to 32"),
        ("B:W21:B0", "no square 0"),
        ("B:W21:B99999999999", "square"),
        ("B:W21:B12-1", "backwards"),
        ("B:W2:B9", "White's man on square 2 would have been crowned"),
        ("B:W21:B30", "Black's man on square 30 would have been crowned"),
        ("B:W:B1", "no pieces"),
        ("B:W21:Bé", "'é' is not"),
    ],
)
def test_a_bad_position_says_what_is_wrong(text, reason):
    with pytest.raises(ValueError, match=f"is not a checkers position: .*{reason}"):
        CHECKERS.position(text)


@pytest.mark.parametrize(
    ("text", "move", "reason"),
    [
        ("W:W26:B22,23,14,15", "26x10", "(26x17x10 or 26x19x10|26x19x10 or 26x17x10)"),
        ("W:W19:B15,6", "19x10", "in full: 19x10x1"),
        ("B:W14:B1,10", "1-5", "capture must be made.*10x17"),
        ("B:W26,27:B22", "22x31x24", "22x31$"),
        ("B:W21-32:B1-12", "11-14", "legal moves are .*11-15"),
        ("B:W21-32:B1-12", "11", "as in 11-15"),
        ("B:W21-32:B1-12", "11-33", "no square 33"),
    ],
)
def test_a_bad_move_is_named_with_the_reason(text, move, reason):
    with pytest.raises(ValueError, match=f"'{move}'.*{reason}"):
        CHECKERS.position(text).play(move)
