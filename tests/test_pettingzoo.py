"""Our games as PettingZoo environments."""

import pytest

from boards import GRID_GAMES
from own_games import KALAH, PIG

checks = pytest.importorskip("pettingzoo.test")

from tdplay.pettingzoo import env  # noqa: E402


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
@pytest.mark.parametrize(
    "game", ["tictactoe", "connect4", "checkers", "backgammon", KALAH, PIG, *GRID_GAMES]
)
def test_pettingzoo_accepts_it(game):
    checks.api_test(env(game), num_cycles=200)
    checks.seed_test(lambda: env(game), num_cycles=50)


@pytest.mark.parametrize(
    ("game", "action", "move"),
    [
        ("othello", 37, "f5"),
        ("ultimate-tictactoe", 12, "d2"),
        ("hex(size=4)", 6, "c2"),
        ("gomoku", 16, "b2"),
        ("connect4(columns=12)", 10, "11"),
    ],
)
def test_an_action_is_a_cell_or_a_column(game, action, move):
    table = env(game)
    table.reset()
    assert table.action(move) == action


def test_the_winner_is_rewarded():
    table = env("connect4")
    table.reset()
    for column in (0, 1, 0, 1, 0, 1, 0):
        table.step(column)
    assert table.rewards == {"player_0": 1, "player_1": -1}
    assert table.last()[1:3] == (-1, True)


def test_illegal_actions_and_too_few_actions_are_errors():
    table = env("tictactoe")
    table.reset()
    table.step(4)
    with pytest.raises(ValueError, match="not legal"):
        table.step(4)
    with pytest.raises(ValueError, match="larger actions"):
        env("checkers", actions=3).reset()
