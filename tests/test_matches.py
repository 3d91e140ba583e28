"""Matches, their statistics, and the reference players."""

from collections import Counter

import pytest

import tdplay
from agents import Follower, small_agent, trained
from boards import CONNECT4, TICTACTOE, all_tictactoe, minimax
from tdplay import MatchResult, match
from tdplay.players import MCTS, Perfect, Random, by_name


class Leftmost:
    def __init__(self):
        self.seen = []

    def move(self, position):
        self.seen.append(position.notation)
        return position.legal_moves()[0]


def result(wins, draws, losses):
    return MatchResult(wins, draws, losses, distinct_games=1, points=0)


@pytest.mark.parametrize(
    ("wins", "games", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (29, 29, (0.8830, 1))],
)
def test_the_interval_is_wilsons(wins, games, interval):
    assert result(wins, 0, games - wins).interval == pytest.approx(interval, abs=1e-4)


def test_score_and_elo():
    assert result(60, 30, 10).score == 0.75
    assert result(60, 30, 10).elo == pytest.approx(190.85, abs=0.01)
    assert result(10, 30, 60).elo == pytest.approx(-190.85, abs=0.01)
    assert result(100, 0, 0).elo == pytest.approx(result(99, 1, 0).elo)
    assert "60 wins, 30 draws, 10 losses" in str(result(60, 30, 10))


def test_each_opening_is_played_from_both_seats():
    first, second = Leftmost(), Leftmost()
    outcome = match(first, second, 60, game=CONNECT4, opening_moves=4)
    openings = [[line for line in player.seen if len(line) == 4] for player in (first, second)]
    assert openings[0] == openings[1]
    assert len(set(openings[0])) == 30
    assert (outcome.score, outcome.points, outcome.distinct_games) == (0.5, 0, 60)


def test_repeated_games_are_counted_once():
    outcome = match(Leftmost(), Leftmost(), 11, game=TICTACTOE, opening_moves=0)
    assert (outcome.wins, outcome.draws, outcome.losses, outcome.distinct_games) == (6, 0, 5, 2)


def test_random_players_get_the_known_results():
    outcome = match(Random(), Random(), 20_000, game=TICTACTOE, opening_moves=0)
    shares = [count / 20_000 for count in (outcome.wins, outcome.draws, outcome.losses)]
    assert shares == pytest.approx([0.4365, 0.127, 0.4365], abs=0.015)


def test_the_seed_fixes_a_match_on_any_number_of_threads():
    agent = trained(small_agent(game=CONNECT4), games=50)
    results = [match(agent, MCTS(5), 300, seed=1, threads=threads) for threads in (1, 2, 5)]
    assert results[0] == results[1] == results[2] != match(agent, MCTS(5), 300, seed=2)


def test_a_subclass_plays_its_own_moves():
    class Stubborn(Random):
        def move(self, position):
            return position.legal_moves()[0]

    assert match(Stubborn(), Stubborn(), 20, game=TICTACTOE, opening_moves=0).distinct_games == 2


def test_an_illegal_move_is_an_error_and_not_a_loss():
    with pytest.raises(ValueError, match=r"illegal.*'0'"):
        match(small_agent(), Follower("0" * 9))


def test_the_perfect_player_keeps_the_value():
    for position in sorted(all_tictactoe(), key=hash)[::10]:
        if position.outcome is None:
            assert -minimax(position.play(Perfect().move(position))) == minimax(position)
    assert match(Perfect(), Random(), 500, game=TICTACTOE).losses == 0
    outcome = match(Perfect(), Perfect(), 200, game=TICTACTOE)
    assert outcome.draws == 200
    assert outcome.distinct_games > 100


def test_the_random_player_is_uniform():
    player, position = Random(), CONNECT4.position("111111")
    counts = Counter(player.move(position) for _ in range(3000))
    assert counts == pytest.approx(dict.fromkeys("234567", 500), abs=100)


def test_mcts_wins_blocks_and_gains_from_simulations():
    assert MCTS(500).move(CONNECT4.position("121212")) == "1"
    assert MCTS(2000).move(CONNECT4.position("12121")) == "1"
    assert match(MCTS(200), MCTS(10), 40, game=CONNECT4).score > 0.7


@pytest.mark.parametrize("text", ["random", "perfect", "mcts:50", "mcts:50:0.5"])
def test_players_by_name(text):
    assert str(by_name(text)) == text
    assert tdplay.match(by_name(text), Random(), 2, game=TICTACTOE).games == 2
