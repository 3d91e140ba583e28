"""Each game's default beats, after a short seeded run, an opponent that it loses to untrained."""

import pytest

import tdplay
from agents import trained
from own_games import KALAH, PIG
from tdplay.players import MCTS, Material, Perfect, Random

# The training games, the opponent, and the least share of the points.
GAMES = {
    "connect4": (20_000, MCTS(30), 0.7),
    "checkers": (3000, Material(1), 0.6),
    "backgammon": (1000, Random(), 0.95),
    "backgammon-one-point": (1000, Random(), 0.95),
    "othello": (1000, MCTS(10), 0.75),
    "breakthrough(size=6)": (1500, MCTS(30), 0.75),
    "gomoku(size=7)": (1000, MCTS(30), 0.85),
    "hex(size=5)": (2000, MCTS(30), 0.75),
    "ultimate-tictactoe": (600, MCTS(10), 0.6),
    "connect4(columns=8)": (3000, MCTS(20), 0.8),
    KALAH: (1000, MCTS(5), 0.7),
    PIG: (1000, Random(), 0.7),
}


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.rpartition(":")[2])
def test_the_default_learns(game):
    games, opponent, least = GAMES[game]
    agent = tdplay.Agent(game)
    untrained = tdplay.match(agent, opponent, games=100).score
    assert untrained < least <= tdplay.match(trained(agent, games=games), opponent, games=100).score


def test_only_a_board_with_many_moves_is_replayed():
    replays = {game: tdplay.Agent(game).config.learner.replay for game in ("gomoku", "othello")}
    assert replays["gomoku"].most_steps and replays["othello"] is None


def test_the_default_never_loses_at_tictactoe():
    agent = tdplay.Agent("tictactoe")
    assert tdplay.match(agent, Perfect(), games=200, opening_moves=0).losses > 0
    trained(agent, games=100_000)
    assert tdplay.match(agent, Perfect(), games=200, opening_moves=0).losses == 0
