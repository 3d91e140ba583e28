"""Tournaments and their ratings."""

import itertools

import pytest

import tdplay
from tdplay import players
from tdplay.cli import main
from tdplay.ratings import _ratings


def test_ratings_recover_the_strengths_behind_the_results():
    truth, games = {"b": 0, "c": -300, "a": 300}, 100_000
    results = {}
    for one, other in itertools.combinations(truth, 2):
        wins = round(games / (1 + 10 ** ((truth[other] - truth[one]) / 400)))
        results[one, other] = tdplay.MatchResult(wins, 0, games - wins, games, 0)
    ratings = _ratings(list(truth), results)
    assert list(ratings) == ["a", "b", "c"]
    for name, rating in ratings.items():
        assert rating.elo == pytest.approx(truth[name], abs=0.5)
        assert rating.elo - 5 < rating.low < truth[name] < rating.high < rating.elo + 5


def test_an_unbeaten_player_has_a_finite_rating():
    ratings = _ratings(["a", "b"], {("a", "b"): tdplay.MatchResult(49, 0, 0, 49, 1)})
    assert ratings["a"].elo - ratings["b"].elo == pytest.approx(798.25, abs=0.01)  # odds of 99


def test_a_tournament_is_made_of_ordinary_matches():
    entrants = {name: players.by_name(name) for name in ("random", "perfect", "mcts:10")}
    table = tdplay.tournament(entrants, 100, seed=3, game="tictactoe")
    single = tdplay.match(entrants["random"], entrants["perfect"], 100, 3, game="tictactoe")
    assert table.score("perfect", "random") == 1 - single.score
    assert list(table.ratings) == ["perfect", "mcts:10", "random"]


def test_match_with_three_players_prints_a_cross_table(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["match", "random", "perfect", "random", "--game", "tictactoe"])
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 5
    assert lines[2].split()[:3] == ["1", "perfect", "-"]
