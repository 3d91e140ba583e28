"""A built-in game's parameters, in Python, in files and on the command line."""

import pickle

import pytest

import tdplay

NAME, UNTIDY = "connect4(columns=5,rows=4,connect=3)", "connect4( connect = 3, rows=4,columns=5 )"


def test_parameters_give_one_game_with_one_name():
    game = tdplay.game("connect4", rows=4, connect=3, columns=5)
    assert game.name == NAME
    assert game is tdplay.game(UNTIDY) is pickle.loads(pickle.dumps(game))
    assert tdplay.game(" hex (size=9) ") is tdplay.game("hex", size=9)
    assert tdplay.game("hex(size=11)").name == "hex"
    assert tdplay.game("connect4(rows=6)") is tdplay.game("connect4()") is tdplay.game("connect4")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hex(size=20)", "size must be from 2 to 19"),
        ("gomoku(size=4)", "size must be from 5"),
        ("breakthrough(size=-8)", "size must be from 5 to 16"),
        ("connect4(connect=8)", "connect must be from 2 to 7"),
        ("connect4(rows=0)", "rows must be from 1 to 26"),
        ("connect4(size=9)", "its parameters are columns, rows, connect"),
        ("hex(9)", "written as in size=9"),
        ("hex(size=9,size=8)", "twice"),
        ("othello(size=10)", "takes none"),
    ],
)
def test_bad_parameters_are_refused(name, message):
    with pytest.raises(ValueError, match=message):
        tdplay.Agent(name)


@pytest.mark.parametrize("size", [9.5, "9", None, 2**70])
def test_a_parameter_is_a_small_integer(size):
    with pytest.raises((TypeError, ValueError), match="size"):
        tdplay.game("hex", size=size)


def test_every_command_takes_any_spelling(cli):
    cli(f"train '{UNTIDY}' --games 20 --out run")
    agent = tdplay.load("run/agent.safetensors", game=UNTIDY)
    assert agent.game is tdplay.game(NAME) and agent.games == 20
    assert "Main line" in cli(f"analyze run 12 --game '{UNTIDY}'")
    assert "opponent plays" in cli(f"play random --game '{UNTIDY}'", typed="1\n")
    assert NAME in cli(f"presets '{UNTIDY}'")
    assert "patterns" in cli(f"presets '{UNTIDY}' default")
    cli(f"check '{UNTIDY}'")
    cli(f"record random --game '{UNTIDY}' --games 5 --out games.safetensors")
    cli("fit games.safetensors --out fitted.safetensors")
    assert tdplay.load("fitted.safetensors").game is agent.game


def test_a_sweep_tries_sizes(cli):
    grid = f"game={UNTIDY},hex(size=3)"
    assert "hex(size=3)" in cli(f"sweep --grid '{grid}' --seeds 1 --games 4 --workers 1 --out s")


def test_a_saved_agent_is_for_one_size(tmp_path):
    agent = tdplay.Agent(NAME, model=tdplay.models.Linear())
    agent.save(tmp_path / "agent.safetensors")
    with pytest.raises(ValueError, match="not for connect4"):
        tdplay.load(tmp_path / "agent.safetensors", game="connect4")
