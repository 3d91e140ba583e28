"""A pattern network that widens with its budget."""

import pickle

import pytest

import tdplay
from agents import state_of, trained
from tdplay import models


def growing(hidden=(16, 16), grows=True):
    return tdplay.Agent("hex(size=5)", model=models.Patterns(hidden, channels=16, grows=grows))


def begun(agent, **budget):
    return trained(agent, callbacks=[lambda *_: True], **budget)


def widths(agent):
    return tuple(agent.weights()[name].shape[1] for name in ("patterns.weight", "layer0.weight"))


@pytest.mark.parametrize(
    ("budget", "width"),
    [
        (dict(seconds=100, threads=1), 16),
        (dict(seconds=100, threads=2), 32),
        (dict(games=200_000), 32),
        (dict(steps=100_000_000), 64),
    ],
)
def test_the_budget_sets_the_width(budget, width):
    assert widths(begun(growing(), **budget)) == (width, width)
    assert widths(begun(growing(grows=False), **budget)) == (16, 16)


@pytest.mark.parametrize("hidden", [(16,), (16, 16)])
def test_growing_keeps_every_value_and_the_new_units_learn(hidden):
    agent = trained(growing(hidden), games=200)
    positions = [agent.game.position(moves) for moves in ("", "c3", "c3 b2 d4")]
    before = [agent.analyze(position) for position in positions]
    agent.backend.grow(2)
    for position, values in zip(positions, before, strict=True):
        assert agent.analyze(position) == pytest.approx(values, abs=1e-5)
    assert not agent.weights()["patterns.weight"][:, 16:].any()
    embeddings = trained(agent, games=100).weights()["patterns.weight"]
    assert embeddings.any(axis=0).all()


def test_a_grown_agent_is_saved_whole(tmp_path):
    agent = begun(growing(), games=200_000)
    agent.save(tmp_path / "agent.safetensors")
    for copy in (tdplay.load(tmp_path / "agent.safetensors"), pickle.loads(pickle.dumps(agent))):
        assert state_of(copy) == state_of(agent)
        assert widths(trained(copy, games=1)) == (32, 32)
