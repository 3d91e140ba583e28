"""Commands run no code that a file names, and lose no file and no work."""

import json
import shlex
import signal
from pathlib import Path

import msgspec
import pytest

import tdplay
from processes import run_python
from tdplay import experience, runs
from tdplay._util.guards import sole_writer

TRAP = "open('imported', 'w').close()\nfrom own_games import Nim\n"


@pytest.fixture
def trap(cli, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    Path("trap.py").write_text(TRAP)
    yield
    assert not Path("imported").exists()


@pytest.mark.parametrize("name", ["trap.py:Nim", "trap:Task-v0", "open_spiel:hex"])
def test_settings_files_import_nothing(cli, trap, name):
    Path("run").mkdir()
    Path("run/config.toml").write_text(f"game = {json.dumps(name)}\ngames = 2")
    Path("grid.toml").write_text(f"games = 2\n[grid]\ngame = ['tictactoe', {json.dumps(name)}]")
    for command in (
        "train --config run/config.toml",
        "train --out run --resume",
        "train --out run --extend --games 4",
        "sweep --config run/config.toml --out sweep",
        "sweep --config grid.toml --out sweep",
    ):
        assert "is code" in cli(command, status=1)
    layer = runs.read_layer("run/config.toml")
    with pytest.raises(ValueError, match="is code"):
        tdplay.sweep(settings=layer, out="sweep")
    with runs.create("other", layer, {"game": "tictactoe"}) as run:
        assert (run.agent.name, run.remaining) == ("tictactoe", 2)


@pytest.mark.parametrize("name", ["trap.py:Nim", "trap:Task-v0"])
def test_headers_and_opponents_import_nothing(cli, trap, name):
    data = tdplay.record("FrozenLake-v1", steps=20)
    data.spec = msgspec.structs.replace(data.spec, name=name, by_name=True)
    data.save("data")
    parts = dict(preset=tdplay.config.preset("FrozenLake-v1"))
    tdplay.Agent(data.spec, **parts).save("agent")
    Path("my.toml").write_text(f"game = 'tictactoe'\nopponent = {json.dumps(name)}")
    for command in ("evaluate agent", "record agent --out new", "train --config my.toml"):
        cli(command, status=1)
    cli("fit data --out fitted --iterations 1")


def test_the_command_line_may_name_the_code_again(cli):
    Path("mine.py").write_text("from own_games import Nim")
    cli("train mine.py:Nim --games 10 --out run")
    assert "10 games" in cli("train mine.py:Nim --config run/config.toml --out again")


@pytest.mark.parametrize(
    "command",
    [
        "fit data --out mine.safetensors",
        "fit data --moves --epochs 1 --out mine.safetensors",
        "export agent --out mine.py",
        "record connect4 --games 2 --out mine.safetensors",
        "record checkers --games 2 --out mine.pdn",
        "match random random --game checkers --games 2 --pdn mine.pdn",
        "plot run --out mine.svg",
    ],
)
def test_a_file_is_replaced_only_on_request(cli, command):
    if command.startswith("plot"):
        pytest.importorskip("matplotlib")
    tdplay.record("tictactoe", games=20).save("data")
    tdplay.Agent("connect4", preset="mlp-64-64").save("agent")
    Path("run").mkdir()
    Path("run/metrics.csv").write_text("games,steps,seconds,score_vs_random\n0,0,0,0.5\n")
    (mine := Path(shlex.split(command)[-1])).write_text("precious")
    assert "--overwrite" in cli(command, status=1)
    with sole_writer(mine):
        assert "another command" in cli(f"{command} --overwrite", status=1)
    assert mine.read_text() == "precious"
    cli(f"{command} --overwrite")
    assert mine.read_bytes() != b"precious"
    assert not list(Path().glob(".*"))


def test_overlapping_appends_add_different_games(cli, monkeypatch):
    command, record = "record connect4 --games 20 --out data --append", tdplay.record

    def overtaken(*players, **options):
        monkeypatch.setattr("tdplay._recording.record", record)
        cli(command)
        return record(*players, **options)

    cli(command)
    monkeypatch.setattr("tdplay._recording.record", overtaken)
    cli(command)
    assert len({tuple(game.moves) for game in experience.load("data")}) == 60


def test_a_stopped_fit_is_saved_beside_an_earlier_agent(cli, monkeypatch):
    tdplay.record("tictactoe", games=20).save("data")
    fit = tdplay.Agent.fit

    def stopped(*arguments, **options):
        fit(*arguments, **options)
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(tdplay.Agent, "fit", stopped)
    for _ in range(2):
        cli("fit data --out a.safetensors --overwrite", status=130)
    for name in ("a", "a-stopped-1"):
        assert tdplay.load(f"{name}.safetensors").weights()["layer0.weight"].any()


@pytest.mark.parametrize("memory", [2**40, 0])
def test_a_loaded_dataset_outlives_its_file(tmp_path, memory):
    code = """
        import os, tdplay
        from tdplay.experience import _file, load

        _file.usable_memory = lambda: int(sys.argv[2])
        recorded = tdplay.record("CartPole-v1", steps=5000)
        recorded.save(path := sys.argv[1])
        loaded = load(path)
        with open(path, "r+b") as file:
            file.write(bytes(os.path.getsize(path)))
        print((loaded.state == recorded.state).all())
        os.truncate(path, 0)
        print((loaded.next_state == recorded.next_state).all())
    """
    assert run_python(code, tmp_path / "data", memory).split() == ["True", "True"]
