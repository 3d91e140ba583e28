"""The dice, the rules of a turn, and the score."""

import pickle
from collections import Counter

import pytest

import tdplay
from backgammon_boards import position_of
from boards import BACKGAMMON

ONE_POINT = tdplay.game("backgammon", gammons=False)


@pytest.mark.parametrize(("dice", "count"), [((3, 1), 16), ((6, 6), 11), ((1, 1), 42)])
def test_moves_from_the_start(dice, count):
    assert len(BACKGAMMON.start().roll(*dice).legal_moves()) == count


def test_where_only_one_die_can_be_played_it_is_the_larger():
    position = BACKGAMMON.position("ANj/BwD/PwAAIA").roll(6, 5)
    assert position.legal_moves() == ["24/18"]
    assert position.play("24/18").notation == "/z8AgAAA2P8HAA"
    with pytest.raises(ValueError, match="with 6-5 the legal moves are 24/18"):
        position.play("24/19")


def test_a_large_die_bears_off_from_the_highest_point():
    assert BACKGAMMON.position("4P8PAAAmAAAAAA").roll(6, 5).legal_moves() == ["4/off 2/off"]


def test_a_blocked_side_passes():
    own, other = {25: 1, 6: 2}, dict.fromkeys(range(1, 7), 2)
    position = position_of(own, other, 4, 2)
    assert position.legal_moves() == ["pass"]
    assert (position.play("pass"), position.play("pass").mover) == (position_of(other, own), 1)


@pytest.mark.parametrize(
    ("notation", "outcome"),
    [
        (position_of({1: 1}, {6: 14}).notation, -1),
        (position_of({1: 1}, {6: 13, 25: 1}).notation, -1),
        ("4P8PAAABAAAAAA", -2),
        (position_of({1: 1}, {6: 14, 18: 1}).notation, -2),
        (position_of({1: 1}, {6: 14, 19: 1}).notation, -3),
        ("4P8HAAEBAAAAAA", -3),
        (position_of({1: 1}, {6: 14, 25: 1}).notation, -3),
    ],
)
def test_the_score(notation, outcome):
    for game, expected in [(BACKGAMMON, outcome), (ONE_POINT, -1)]:
        position = game.position(notation).roll(6, 5)
        assert position.legal_moves() == ["1/off"]
        end = pickle.loads(pickle.dumps(position.play("1/off")))
        assert (end.game, end.outcome, end.legal_moves(), end.chances()) == (game, expected, [], [])
        with pytest.raises(ValueError, match="over"):
            end.roll(3, 1)


def test_only_gammons_score_more_than_a_point_in_a_match():
    def points_beyond_wins(game):
        result = tdplay.match(tdplay.players.Random(), tdplay.players.Random(), 51, game=game)
        return round(result.points * result.games) - (result.wins - result.losses)

    assert points_beyond_wins(ONE_POINT) == 0 != points_beyond_wins(BACKGAMMON)


def chances(position):
    return {rolled.dice: chance for rolled, chance in position.chances()}


def test_the_opening_roll_is_never_a_double():
    expected = {(high, low): 1 / 15 for high in range(1, 7) for low in range(1, high)}
    assert chances(BACKGAMMON.start()) == pytest.approx(expected)
    assert chances(pickle.loads(pickle.dumps(BACKGAMMON.start()))) == pytest.approx(expected)


def test_later_rolls():
    rolls = Counter((max(a, b), min(a, b)) for a in range(1, 7) for b in range(1, 7))
    position = BACKGAMMON.start().roll(3, 1).play("8/5 6/5")
    assert chances(position) == pytest.approx({dice: ways / 36 for dice, ways in rolls.items()})


def test_games_roll_by_the_stated_chances():
    first, later = Counter(), Counter()

    class Watcher:
        def move(self, position):
            opening = position.notation.startswith(BACKGAMMON.start().notation)
            (first if opening else later)[position.dice] += 1
            return position.legal_moves()[0]

    tdplay.match(Watcher(), Watcher(), games=120, game=BACKGAMMON)
    assert first.keys() <= chances(BACKGAMMON.start()).keys()
    assert len(first) > 12
    for (high, low), count in later.items():
        assert count / later.total() == pytest.approx((1 + (high != low)) / 36, abs=0.012)


def test_nothing_moves_until_the_dice_are_rolled():
    start = BACKGAMMON.start()
    assert (start.dice, start.legal_moves()) == ((), [])
    assert start.roll(1, 3) == start.roll(3, 1) != start
    with pytest.raises(ValueError, match="dice"):
        start.play("8/5 6/5")
    with pytest.raises(ValueError, match="dice"):
        tdplay.players.Random().move(start)


@pytest.mark.parametrize(
    ("dice", "reason"),
    [
        ((7, 1), "1 to 6, not 7"),
        ((1, 0), "1 to 6, not 0"),
        ((-1, 2), "1 to 6, not -1"),
        ((257, 1), "1 to 6, not 257"),
        ((3,), "two dice"),
        ((1, 2, 3), "two dice"),
        ((2**70, 1), "dice"),
        ((2.5, 1), "dice"),
    ],
)
def test_impossible_dice(dice, reason):
    with pytest.raises(ValueError, match=reason):
        BACKGAMMON.start().roll(*dice)


def test_other_games_have_no_dice_or_gammons():
    with pytest.raises(ValueError, match="checkers has no dice"):
        tdplay.game("checkers").start().roll(3, 1)
    with pytest.raises(ValueError, match="only backgammon"):
        tdplay.game("checkers", gammons=False)


def test_gammons_can_be_turned_off_for_a_game_however_it_is_given():
    for game in (BACKGAMMON, ONE_POINT, ONE_POINT.name):
        assert tdplay.game(game, gammons=False) is ONE_POINT
