"""Exported agents give the values that the agent gives."""

import json
import sys

import numpy as np
import pytest

import tdplay
from exports import (
    CONNECT4_CASES,
    MODELS,
    OTHER_CASES,
    TUPLES,
    game_agent,
    scrambled,
    valued_positions,
)
from tdplay import _core, cli, features, learners, models, policies
from tdplay.export import to_connectx, to_onnx


def onnx_session(agent, folder, **options):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    to_onnx(agent, path := str(folder / "agent.onnx"), **options)
    onnx.checker.check_model(path, full_check=True)
    settings = runtime.SessionOptions()
    settings.intra_op_num_threads = 1
    return runtime.InferenceSession(path, settings)


def rows_by_metadata(session, positions):
    """Follows the recipe in the file, as a program without tdplay's encoders would."""
    about = {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}
    view = positions[0].game.views.index(about["tdplay.features"]["view"])
    rows = np.zeros((len(positions), session.get_inputs()[0].shape[1]))
    for row, position in zip(rows, positions, strict=True):
        cells = _core.observe([position.native], view)
        row += about.get("tdplay.first", (0, 0))[position.mover]
        for cell, additions in enumerate(about["tdplay.additions"]):
            for column, amount in additions[cells[cell]]:
                row[column + position.mover * about.get("tdplay.side_stride", 0)] += amount
    return rows


@pytest.mark.parametrize(("game", "encoder", "model"), CONNECT4_CASES + OTHER_CASES)
def test_onnx_gives_a_game_agents_values(game, encoder, model, tmp_path):
    agent = game_agent(game, encoder, model)
    positions, values = valued_positions(agent)
    session, rows = onnx_session(agent, tmp_path), encoder.encode(positions)
    feed = {"inputs": rows} if rows.dtype == np.float32 else {"indices": rows.astype(np.int64)}
    np.testing.assert_allclose(session.run(["value"], feed)[0], values, atol=1e-4)
    np.testing.assert_allclose(rows_by_metadata(session, positions), rows, atol=1e-6)


def test_onnx_gives_outcomes_from_the_worst_to_the_best(tmp_path):
    agent = game_agent("tictactoe", features.OneHot(), MODELS[4])
    start = agent.game.start()
    move, chances = next(iter(agent.analyze(start, outcomes=True).items()))
    feed = {"inputs": features.OneHot().encode([start.play(move)])}
    [[replying]] = onnx_session(agent, tmp_path).run(["outcomes"], feed)
    assert replying == pytest.approx([chances[k] for k in ("win", "draw", "loss")], abs=1e-5)


@pytest.mark.parametrize(
    "parts",
    [
        dict(model=models.MLP(hidden=(9, 4)), learner=learners.DQN(capacity=1000, start=10)),
        dict(model=models.Linear(), learner=learners.QLearning(double=True, initial=2.0)),
        dict(model=models.Linear(), learner=learners.QLearning(costs=True, initial=3.0)),
        dict(model=models.Linear(), learner=learners.TD(), policy=policies.Uniform()),
    ],
)
@pytest.mark.parametrize("encoder", [features.Raw(scale=True, bias=True), features.Tiles()])
def test_onnx_gives_a_task_agents_values(encoder, parts, tmp_path):
    agent = scrambled(tdplay.Agent(tdplay.env("MountainCar-v0"), features=encoder, **parts))
    observations = np.random.default_rng(0).uniform([-1, -0.05], [0.5, 0.05], (5, 2))
    session = onnx_session(agent, tmp_path, note="première")
    [found] = session.run(None, {"inputs": np.array([*map(agent.encode, observations)])})
    expected = np.array([*map(agent.values, observations)])
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, atol=1e-4)
    assert session.get_modelmeta().description == "première"


class Constant:
    def fit(self, inputs, targets):
        pass

    def predict(self, inputs):
        return np.zeros(len(inputs))


@pytest.mark.parametrize("write", [to_onnx, to_connectx])
@pytest.mark.parametrize("kind", ["table", "regressor"])
def test_other_models_are_refused(write, kind, tmp_path):
    parts = dict(preset="table") if kind == "table" else dict(model=Constant())
    with pytest.raises(ValueError, match=f"only linear .* a {kind}"):
        write(tdplay.Agent("connect4", **parts), tmp_path / "out")
    assert not any(tmp_path.iterdir())


def run_export(game, folder, out, *options):
    game_agent(game, TUPLES, MODELS[1]).save(saved := folder / "agent.safetensors")
    with pytest.raises(SystemExit) as stop:
        cli.main(["export", str(saved), "--out", str(folder / out), *options])
    return stop.value.code


def test_the_command_writes_the_format_that_the_name_asks_for(tmp_path):
    assert run_export("connect4", tmp_path, "main.py", "--seconds", "0.25") == 0
    assert "\nSECONDS = 0.25\n" in (tmp_path / "main.py").read_text()
    onnx = pytest.importorskip("onnx")
    assert run_export("connect4", tmp_path, "model.onnx", "--note", "mine") == 0
    assert onnx.load(tmp_path / "model.onnx").doc_string == "mine"


@pytest.mark.parametrize(
    ("game", "arguments", "message"),
    [
        ("connect4", ["model.txt"], "must end in .onnx"),
        ("connect4", ["model.onnx", "--seconds", "1"], "does not search"),
        ("connect4", ["model.onnx"], "tdplay[onnx]"),
        ("connect4", ["main.py", "--seconds", "0"], "seconds"),
        ("connect4", ["main.py", "--seconds", "nan"], "seconds"),
        ("connect4", ["main.py", "--max-bytes", "1000"], "no model fits in 1,000 bytes"),
    ],
)
def test_the_command_explains_a_mistake(game, arguments, message, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert run_export(game, tmp_path, *arguments) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / arguments[0]).exists()
