"""The agents that come with tdplay."""

from importlib.resources import files

import pytest

import tdplay
from tdplay import players


@pytest.mark.parametrize("name", tdplay.games.names())
def test_each_is_strong_and_can_be_trained_and_saved(name, tmp_path):
    agent = tdplay.pretrained(name)

    def is_strong(agent):
        if agent.game.players == 1:
            return agent.evaluate(20).mean > 40_000
        return tdplay.match(agent, players.Random(), 60).score > 0.85

    assert is_strong(agent)
    games = agent.games
    agent.train(games=5, progress=False)
    agent.save(tmp_path / "agent.safetensors")
    trained = tdplay.load(tmp_path / "agent.safetensors")
    assert trained.games == games + 5 and is_strong(trained)


def test_they_take_at_most_15_megabytes():
    assert sum(len(each.read_bytes()) for each in (files("tdplay") / "shipped").iterdir()) < 15e6


def test_another_board_is_refused():
    with pytest.raises(ValueError, match="standard boards"):
        tdplay.pretrained("hex(size=5)")


def test_a_games_name_stands_for_its_agent_on_the_command_line(cli):
    assert "Main line: 4" in cli("analyze connect4")
