"""Exported agents give the values that the agent gives, and the ConnectX program plays well."""

import ast
import json
import random
import sys

import numpy as np
import pytest
from msgspec.structs import replace

import tdplay
from tdplay import _core, cli, features, learners, models, players, policies
from tdplay.export import to_connectx, to_onnx

CONNECTX = dict(columns=7, rows=6, inarow=4, actTimeout=2)
TUPLES = features.NTuples(count=6, length=4)
MODELS = [
    *(models.Linear(output=output) for output in ("identity", "tanh", "logistic", "outcomes")),
    models.MLP(hidden=(5,), activation="relu", output="outcomes"),
    models.MLP(hidden=(20, 7), activation="tanh", output="identity"),
    models.MLP(hidden=(6, 6), activation="sigmoid"),
    models.MLP(hidden=(9, 6), activation="gated"),
]
CONNECT4_CASES = [
    *(("connect4", replace(TUPLES, view="playable"), model) for model in MODELS),
    ("connect4", replace(TUPLES, view="threats", per_side=False), MODELS[1]),
    ("connect4", replace(TUPLES, symmetric=False), MODELS[1]),
    ("connect4", features.OneHot(view="threats", per_side=True), MODELS[4]),
    ("connect4", features.Unary(view="playable"), MODELS[0]),
]
PATTERNS = models.Patterns(hidden=(9, 4), channels=16)
OTHER_CASES = [
    ("othello", features.OneHot(per_side=True), PATTERNS),
    ("hex(size=4)", features.Unary(), replace(PATTERNS, activation="gated", output="outcomes")),
    ("checkers", features.OneHot(view="threats", per_side=True), PATTERNS),
    ("backgammon", features.Unary(view="measured"), PATTERNS),
    ("tictactoe", features.OneHot(), MODELS[5]),
    ("checkers", TUPLES, MODELS[2]),
    ("backgammon", features.Tesauro(), MODELS[4]),
    ("backgammon", features.Unary(), MODELS[1]),
]


def scrambled(agent):
    rng = np.random.default_rng(0)
    agent.set_weights({name: rng.normal(0, 0.2, w.shape) for name, w in agent.weights().items()})
    return agent


def game_agent(game, encoder, model):
    learner = learners.LambdaReturn()
    return scrambled(tdplay.Agent(game, features=encoder, model=model, learner=learner))


def valued_positions(agent):
    """Positions of random games, and the agent's value of each for its side to move."""
    rng, positions, values = random.Random(0), [], []
    position = agent.game.start()
    while len(positions) < 60:
        while chances := position.chances():
            position = rng.choice(chances)[0]
        move, value = rng.choice(list(agent.analyze(position).items()))
        mover, position = position.mover, position.play(move)
        if position.outcome is None:
            positions.append(position)
            values.append(value if position.mover == mover else -value)
        else:
            position = agent.game.start()
    return positions, values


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


def test_connectx_refuses_a_pattern_network(tmp_path):
    with pytest.raises(ValueError, match="pattern network"):
        to_connectx(tdplay.Agent("connect4", model=PATTERNS), tmp_path / "main.py")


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


def connectx_program(agent, folder, **options):
    """Loaded as Kaggle loads it, with no `__file__`."""
    to_connectx(agent, folder / "main.py", **options)
    exec((folder / "main.py").read_text("ascii"), names := {})
    assert [value for value in names.values() if callable(value)][-1] is names["agent"]
    return names


def observation_of(position):
    rows = str(position).splitlines()[:6]
    board = [".XO".index(mark) for row in rows for mark in row.split()]
    return dict(board=board, mark=position.mover + 1)


def move_of(program, position):
    column = program["agent"](observation_of(position), CONNECTX)
    assert type(column) is int
    return str(column + 1)


@pytest.mark.parametrize(("game", "encoder", "model"), CONNECT4_CASES)
def test_connectx_gives_the_agents_values(game, encoder, model, tmp_path):
    agent = game_agent(game, encoder, model)
    positions, values = valued_positions(agent)
    program = connectx_program(agent, tmp_path)
    bitboards = [program["position_of"](observation_of(position)) for position in positions]
    np.testing.assert_allclose(program["values"](bitboards), values, atol=1e-4)


def test_the_default_agent_beats_random_moves_even_with_no_time_to_search(tmp_path):
    agent = tdplay.Agent("connect4")
    agent.train(games=3000, progress=False)
    program, rng = connectx_program(agent, tmp_path, seconds=1e-9), random.Random(0)
    for seat in (0, 1) * 5:
        position = agent.game.start()
        while position.outcome is None:
            ours = position.mover == seat
            position = position.play(
                move_of(program, position) if ours else rng.choice(position.legal_moves())
            )
        assert position.outcome == -1 and position.mover != seat


def test_the_search_plays_endings_perfectly(tmp_path):
    agent = game_agent(*CONNECT4_CASES[1])
    program = connectx_program(agent, tmp_path, seconds=60)
    record = tdplay.record(players.Random(), game="connect4", games=400, seed=0)
    endings = [position for game in record for position in game.positions[32:-1]]
    assert len(endings) > 50
    for position in endings:
        exact = agent.analyze(position, depth=10)
        assert exact[move_of(program, position)] == max(exact.values())


def test_connectx_refuses_another_board(tmp_path):
    program = connectx_program(game_agent(*CONNECT4_CASES[1]), tmp_path)
    with pytest.raises(ValueError, match="7 columns of 6"):
        program["agent"](dict(board=[0] * 48, mark=1), CONNECTX | dict(columns=8))


def test_a_note_stays_text_and_only_numpy_is_needed(tmp_path):
    note = "'''\"\"\"\nraise SystemExit\nSECONDS = 9\r\\1 \\g<0> {x} é\0\\"
    program = connectx_program(game_agent(*CONNECT4_CASES[1]), tmp_path, note=note, seconds=0.5)
    assert (program["NOTE"], program["SECONDS"]) == (note, 0.5)
    nodes = list(ast.walk(ast.parse((tmp_path / "main.py").read_text())))
    modules = {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
    modules |= {node.module.split(".")[0] for node in nodes if isinstance(node, ast.ImportFrom)}
    assert modules - sys.stdlib_module_names == {"numpy"}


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
        ("tictactoe", ["main.py"], "not for tictactoe"),
    ],
)
def test_the_command_explains_a_mistake(game, arguments, message, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert run_export(game, tmp_path, *arguments) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / arguments[0]).exists()
