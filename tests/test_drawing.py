"""A drawing shows what is in its position."""

from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

import tdplay
from tdplay.games.drawing import backgammon, text


def having(svg, kind):
    return ElementTree.fromstring(svg).findall(f".//*[@class='{kind}']")


def centre(circle):
    return float(circle.get("cx")), float(circle.get("cy"))


@pytest.mark.parametrize(
    ("game", "notation", "pieces", "kind", "count"),
    [
        ("tictactoe", "519", (2, 1), "win", 0),
        ("tictactoe", "31527", (3, 2), "win", 1),
        ("connect4", "1212121", (4, 3), "win", 1),
        ("checkers", "B:W14,23,K1:B9:H3", (1, 3), "crown", 1),
        ("checkers", "W:W:BK9", (1, 0), "crown", 1),
        ("backgammon", "4HPwATDgc/ABMA:31", (15, 15), "die", 2),
        (
            "backgammon-one-point",
            "XGID=aBB--------------------c--:0:0:1:00:0:0:0:0:10",
            (4, 4),
            "off",
            22,
        ),
    ],
)
def test_every_piece_is_drawn(game, notation, pieces, kind, count):
    svg = tdplay.game(game).position(notation)._repr_svg_()
    sides = Counter(piece.get("data-side") for piece in having(svg, "piece"))
    assert (sides["0"], sides["1"]) == pieces
    assert len(having(svg, kind)) == count


def test_a_disc_falls_to_the_bottom_of_its_column():
    svg = tdplay.game("connect4").position("3").svg()
    [disc] = having(svg, "piece")
    rings = [centre(ring) for ring in having(svg, "ring")]
    assert centre(disc[0]) == (rings[2][0], max(y for _, y in rings))


@pytest.mark.parametrize("seat", [0, 1])
def test_the_checkers_board_faces_the_seat(seat):
    pieces = having(tdplay.game("checkers").start().svg(seat), "piece")
    assert max(pieces, key=lambda piece: centre(piece[0])[1]).get("data-side") == str(seat)


def test_backgammon_sides_keep_their_own_numbers():
    board = backgammon.read(tdplay.game("backgammon").start().roll(3, 1).play("8/5 6/5"))
    assert [side[5:9] for side in board] == [(2, 4, 0, 2), (0, 5, 0, 3)]


def test_a_seat_is_checked():
    with pytest.raises(ValueError, match="seat"):
        tdplay.game("checkers").start().svg(2)


def test_a_users_game_is_drawn_as_its_text():
    position = tdplay.game(f"{Path(__file__).parents[1]}/examples/games/pig.py:Pig").start()
    assert position.svg() == text.draw(str(position))


def test_text_is_escaped():
    drawn = ElementTree.fromstring(text.draw("<b>&\n\0x"))
    assert list(drawn.itertext()) == ["<b>&", "\N{NO-BREAK SPACE}x"]
