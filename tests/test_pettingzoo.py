"""Our games as PettingZoo environments."""

import pytest

from own_games import KALAH, PIG

checks = pytest.importorskip("pettingzoo.test")

from tdplay.pettingzoo import env  # noqa: E402


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
@pytest.mark.parametrize("game", ["tictactoe", "connect4", "checkers", "backgammon", KALAH, PIG])
def test_pettingzoo_accepts_it(game):
    checks.api_test(env(game), num_cycles=200)
    checks.seed_test(lambda: env(game), num_cycles=50)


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
