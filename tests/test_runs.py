"""Run folders, from Python."""

import shutil
import signal
import tomllib
from pathlib import Path

import numpy as np
import pytest

import tdplay
from tdplay import runs

# Every part has state that a resumed run must get back.
STATEFUL = {
    "game": "tictactoe",
    "games": 2000,
    "seed": 3,
    "features": {"type": "one-hot"},
    "model": {"type": "mlp", "hidden": [8], "batch_size": 16},
    "learner": {"type": "lambda-return", "optimizer": "adam", "replay": {"capacity": 500}},
    "policy": {"type": "epsilon-greedy", "epsilon": {"type": "linear", "start": 0.5}},
}
SAVED = Path(__file__).with_name("saved")
SMALL = {"game": "tictactoe", "games": 200}


@pytest.fixture(autouse=True)
def no_curves(monkeypatch):
    monkeypatch.setattr("tdplay.runs._folder.find_spec", lambda name: None)


def train(opening, *callbacks):
    with opening as run:
        run.train(callbacks=callbacks, progress=False)
    return run


def rows_without_time(folder):
    return [row | {"seconds": 0} for row in runs.read_metrics(folder)]


def assert_same_run(one, other):
    weights = [runs.load_player(folder).weights() for folder in (one, other)]
    np.testing.assert_equal(*weights)
    assert rows_without_time(one) == rows_without_time(other)


@pytest.fixture
def whole(tmp_path):
    return train(runs.create(tmp_path / "whole", STATEFUL)).path


def test_metrics_are_evenly_spaced(whole):
    assert [row["games"] for row in runs.read_metrics(whole)] == list(range(0, 2001, 200))


@pytest.mark.parametrize(
    ("game", "column"), [("checkers", "score_vs_material:2"), ("backgammon", "points_vs_novice")]
)
def test_a_game_is_measured_against_opponents_that_suit_it(game, column, tmp_path):
    train(runs.create(tmp_path, STATEFUL | {"game": game, "games": 2}))
    for row in runs.read_metrics(tmp_path):
        assert column in row
        assert not any("mcts" in name for name in row)


def test_the_saved_settings_repeat_the_run(whole, tmp_path):
    again = train(runs.create(tmp_path / "again", runs.read_layer(whole / "config.toml")))
    assert_same_run(whole, again.path)


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_between_two_rows_changes_nothing(whole, tmp_path, presses):
    def press(agent, report):
        for _ in range(presses * (agent.games == 730)):
            signal.raise_signal(signal.SIGINT)

    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        train(runs.create(tmp_path / "cut", STATEFUL), tdplay.callbacks.Every(press, games=730))
    assert signal.getsignal(signal.SIGINT) is handler
    assert runs.load_player(tmp_path / "cut").games == 730
    assert_same_run(whole, train(runs.reopen(tmp_path / "cut", STATEFUL)).path)


@pytest.mark.parametrize("checkpoint", [True, False])
def test_rows_after_the_last_checkpoint_are_not_repeated(whole, tmp_path, checkpoint):
    folder = tmp_path / "crashed"

    def crash(agent, report):
        if checkpoint and agent.games == 400:
            agent.save(folder / runs.AGENT)
        if agent.games >= 1000:
            raise RuntimeError

    with pytest.raises(RuntimeError):
        train(runs.create(folder, STATEFUL), crash)
    draft = folder / f".{runs.AGENT}.0123abcd.tmp"
    draft.touch()
    assert_same_run(whole, train(runs.reopen(folder)).path)
    assert not draft.exists()


@pytest.mark.parametrize("preset", ["default", "dqn"])
def test_a_task_resumes_exactly(tmp_path, preset):
    settings = {"game": "CartPole-v1", "preset": preset, "episodes": 70}
    whole = train(runs.create(tmp_path / "whole", settings))
    stop = tdplay.callbacks.Every(lambda *_: True, games=60)
    assert train(runs.create(tmp_path / "cut", settings), stop).agent.games == 60
    assert_same_run(whole.path, train(runs.reopen(tmp_path / "cut", settings)).path)
    last = runs.read_metrics(whole.path)[-1]
    assert last["mean_return"] == pytest.approx(whole.agent.evaluate(last["test_episodes"]).mean)


def test_a_task_whose_episodes_never_end_keeps_its_rows(tmp_path):
    train(runs.create(tmp_path, {"game": "baird", "steps": 1}))
    train(runs.reopen(tmp_path, {"steps": 2}, extend=True))
    assert [row["steps"] for row in runs.read_metrics(tmp_path)] == [0, 1, 2]


def test_the_same_budget_again_adds_nothing(tmp_path):
    train(runs.create(tmp_path, SMALL))
    assert train(runs.reopen(tmp_path, SMALL)).agent.games == 200
    for games, extend in [(100, False), (300, False), (100, True)]:
        with pytest.raises(ValueError, match=r"--extend.*above 200 games"):
            train(runs.reopen(tmp_path, {"games": games}, extend=extend))
    for _ in range(2):
        assert train(runs.reopen(tmp_path, {"games": 300}, extend=True)).agent.games == 300
    assert train(runs.reopen(tmp_path, SMALL)).agent.games == 300


def test_an_extended_run_keeps_each_finished_agent(tmp_path):
    first = train(runs.create(tmp_path, SMALL)).agent
    stopped = train(runs.reopen(tmp_path, {"games": 300}, extend=True), lambda *_: True)
    assert 200 < stopped.agent.games < 300
    kept = tdplay.load(tmp_path / f"finished-200-games-{first.steps}-steps.safetensors")
    np.testing.assert_equal(kept.weights(), first.weights())
    steps = train(runs.reopen(tmp_path)).agent.steps + 50
    assert train(runs.reopen(tmp_path, {"steps": steps}, extend=True)).agent.steps == steps
    assert [tdplay.load(path).games for path in runs.finished_agents(tmp_path).values()] == [
        200,
        300,
    ]
    games = [row["games"] for row in runs.read_metrics(tmp_path)]
    assert games == sorted(set(games))
    train(runs.create(tmp_path, SMALL, overwrite=True))
    assert not runs.finished_agents(tmp_path)


def test_a_saved_run_that_was_trained_further_opens(tmp_path):
    shutil.copytree(SAVED / "v1-run", tmp_path, dirs_exist_ok=True)
    rows = runs.read_metrics(tmp_path)
    assert train(runs.reopen(tmp_path, {"steps": 200})).agent.steps == 500
    assert train(runs.reopen(tmp_path, {"steps": 600}, extend=True)).agent.steps == 600
    assert runs.read_metrics(tmp_path)[: len(rows)] == rows


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("games;steps;seconds;score\r\n9;70;1,25;0,5\r\n0;0;0;1\r\n;;;\r\n", "utf-8-sig"),
        ("Mine\n\nGames\tSteps\tSeconds\tScore\t\n0\t0\t0\t1\t\n9.0\t70\t1.25\t.5\t\n", "utf-16"),
    ],
)
def test_metrics_that_a_spreadsheet_saved(tmp_path, text, encoding):
    (tmp_path / runs.METRICS).write_bytes(text.encode(encoding))
    assert runs.read_metrics(tmp_path) == [
        dict(games=0, steps=0, seconds=0, score=1),
        dict(games=9, steps=70, seconds=1.25, score=0.5),
    ]


@pytest.mark.parametrize("row", ["1.000;7;1", "1;1.2E+06;1", "1;7", "1;7;1;1", "1;7;soon"])
def test_doubtful_metrics_are_refused(tmp_path, row):
    (tmp_path / runs.METRICS).write_text(f"games;steps;seconds\n{row}\n")
    with pytest.raises(ValueError, match="line 2"):
        runs.read_metrics(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "its seed is 0, not 1"),
        ({"game": "connect4"}, "its game is 'tictactoe'"),
        ({"games": 300}, "until it has finished its 200 games"),
        ({"preset": "table"}, "cannot resume"),
        ({"learner": {"discount": 0.5}}, "learner.discount is 1.0, not 0.5"),
        ({"opponent": "random"}, "opponent is unset"),
    ],
)
def test_resuming_refuses_other_settings(tmp_path, change, message):
    train(runs.create(tmp_path, SMALL), lambda *_: True)
    with pytest.raises(ValueError, match=message):
        train(runs.reopen(tmp_path, change))


def test_resuming_refuses_an_edited_config(tmp_path):
    train(runs.create(tmp_path, SMALL))
    config = tmp_path / runs.CONFIG
    config.write_text(config.read_text().replace("seed = 0", "seed = 1"))
    with pytest.raises(ValueError, match="does not match"):
        train(runs.reopen(tmp_path))


def test_a_run_is_replaced_only_on_request(tmp_path):
    train(runs.create(tmp_path, SMALL))
    (tmp_path / "notes.txt").touch()
    with pytest.raises(FileExistsError):
        train(runs.create(tmp_path, SMALL))
    train(runs.create(tmp_path, SMALL, {"games": 10}, overwrite=True))
    assert runs.read_metrics(tmp_path)[-1]["games"] == 10
    assert (tmp_path / "notes.txt").exists()


def test_later_layers_win(tmp_path):
    file = SMALL | {"preset": "table", "seed": 1, "learner": {"lam": 0.1, "discount": 0.9}}
    train(runs.create(tmp_path, file, {"steps": 30, "learner": {"lam": 0.2}}))
    saved = tomllib.loads((tmp_path / runs.CONFIG).read_text())
    assert (saved["version"], saved["seed"], saved["steps"]) == (1, 1, 30)
    assert "games" not in saved
    assert saved["learner"].items() >= {"type": "td", "lam": 0.2, "discount": 0.9}.items()


def test_divergence_keeps_the_last_checkpoint(tmp_path):
    rising = {"type": "exponential", "start": 1e-9, "end": 1e6}
    settings = {
        "model": {"type": "linear", "output": "identity"},
        "learner": {"optimizer": "sgd", "step_size": rising},
    }

    def checkpoint(agent, report):
        if agent.games == 20:
            agent.save(tmp_path / runs.AGENT)

    with pytest.raises(tdplay.DivergenceError, match=r"step size.*last good checkpoint"):
        train(runs.create(tmp_path, SMALL, settings), checkpoint)
    assert runs.load_player(tmp_path).games >= 20
