"""Under changed rules, a saved agent or dataset gives the same values or is refused."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import tdplay
from own_games import Nim
from tdplay import features, models

SAVED = Path(__file__).with_name("saved")
MIRROR = [list(range(11, -1, -1))]


def nim(**members):
    def cells(self, state):
        return [*Nim.cells(self, state), 0]

    return type("Nim", (Nim,), {"cells": cells, "cell_states": 8} | members)


@pytest.mark.parametrize(
    ("encoder", "relies_on"),
    [
        (features.OneHot(), {"cell_states", "measures"}),
        (features.NTuples(count=4, length=3), {"cell_states", "measures", "shape", "symmetries"}),
        (features.StateKeys(), {"symmetries"}),
    ],
)
@pytest.mark.parametrize(
    ("name", "value"),
    [("cell_states", 12), ("measures", 2), ("shape", (3, 4)), ("symmetries", MIRROR)],
)
def test_an_agent_knows_what_it_relies_on(encoder, relies_on, name, value, tmp_path):
    agent, changed = tdplay.Agent(nim(), features=encoder), nim(**{name: value})
    agent.train(games=100, progress=False)
    agent.save(tmp_path / "agent")
    if name in relies_on:
        with pytest.raises(ValueError, match=name):
            tdplay.load(tmp_path / "agent", game=changed)
    else:
        loaded = tdplay.load(tmp_path / "agent", game=changed)
        assert loaded.analyze(loaded.game.start()) == agent.analyze(agent.game.start())


def test_a_dataset_knows_the_order_of_successors(tmp_path):
    def backwards(self, state):
        return dict(reversed(Nim.successors(self, state).items()))

    tdplay.record(tdplay.players.Random(), games=20, game=nim()).save(tmp_path / "data")
    with pytest.raises(ValueError, match="same order"):
        tdplay.experience.load(tmp_path / "data", game=nim(successors=backwards))
    for harmless in (nim(cells=Nim.cells), nim(key=lambda self, state: str(state))):
        assert len(tdplay.experience.load(tmp_path / "data", game=harmless)) == 20


WORDS = """
import sys, tdplay
class Words:
    def start(self): return ""
    def successors(self, word): return {word + letter for letter in "abcdef"}
    def outcome(self, word): return 0 if len(word) == 4 else None
    def mover(self, word): return len(word) % 2
    def cells(self, word): return [len(word)]
if sys.argv[1] == "save":
    tdplay.record(tdplay.players.Random(), games=5, game=Words).save("data")
data = tdplay.experience.load("data", game=Words)
print([data.game.state(game.positions[-1]) for game in data])
"""


def test_a_set_of_strings_replays_alike_in_another_process(tmp_path):
    def run(action, seed):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        command = [sys.executable, "-c", WORDS, action]
        return subprocess.check_output(command, cwd=tmp_path, env=environment)

    assert run("save", "1") == run("load", "2")


def test_a_network_saved_without_a_layout():
    path = SAVED / "own-games/v1-nim.safetensors"
    agent = tdplay.load(path, game=nim())
    assert isinstance(agent.config.model, models.MLP)
    expected = json.loads(path.with_suffix(".json").read_text())
    assert agent.analyze(agent.game.start()) == pytest.approx(expected, abs=1e-5)
    with pytest.raises(ValueError, match="cell_states"):
        tdplay.load(path, game=nim(cell_states=12))


def test_mancala_saved_with_rounded_levels(tmp_path):
    pytest.importorskip("pyspiel")
    path, game = SAVED / "own-games/v1-mancala.safetensors", "open_spiel:mancala"
    tdplay.load(path, game=game).save(tmp_path / "again")
    for file in (path, tmp_path / "again"):
        agent = tdplay.load(file, game=game)
        for notation, expected in json.loads(path.with_suffix(".json").read_text()).items():
            assert agent.analyze(agent.game.position(notation)) == pytest.approx(expected, abs=1e-5)
