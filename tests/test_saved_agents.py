"""Files from earlier versions must open, and mean what they meant. Never replace one."""

import json
from pathlib import Path

import pytest

import tdplay
from saved.add import values_at

SAVED = Path(__file__).with_name("saved")


@pytest.mark.parametrize(
    "name",
    [
        "v1-table",
        "v1-ntuples",
        "v1-mlp-unfinished",
        "v1-checkers",
        "v1-backgammon",
        "v1-tiles",
        "v1-dqn-unfinished",
    ],
)
def test_a_saved_agent_opens_plays_and_trains(name):
    agent = tdplay.load(SAVED / f"{name}.safetensors")
    expected = json.loads((SAVED / f"{name}.json").read_text())
    assert (agent.games, agent.steps) == (expected["games"], expected["steps"])
    for case, values in expected["values"].items():
        assert values_at(agent, case) == pytest.approx(values, abs=1e-5, rel=1e-6)
    assert agent.resume(progress=False).games == expected["games_left"]
    assert agent.train(games=10, progress=False).games == 10
