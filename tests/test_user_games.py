"""Games written as a Python class, through every part of the library."""

import pickle
import subprocess
import sys

import pytest

import tdplay
from own_games import KALAH, PIG, Nim
from tdplay import features, learners, models, players
from tdplay.cli import main

PARTS = [
    {},
    dict(preset="table"),
    dict(preset="ntuples"),
    dict(features=features.Unary(), model=models.MLP()),
    dict(model=models.Linear(), learner=learners.TD(lam=0.5)),
    dict(learner=learners.MonteCarlo()),
    dict(learner=learners.LambdaReturn(search=learners.Search(depth=2))),
]


@pytest.mark.parametrize("parts", PARTS)
def test_every_part_learns_nim(parts):
    agent = tdplay.Agent(Nim, **parts)
    agent.train(games=2000, progress=False)
    assert agent.move(agent.game.start().play("3")) == "3"


class MeasuredNim(Nim):
    cell_states, measures = (2,) * 11 + (11,), 1

    def cells(self, state):
        return [*super().cells(state), state[0]]


def test_a_measure_is_one_input():
    agent = tdplay.Agent(MeasuredNim)
    [inputs] = features.OneHot().encode([agent.game.start().play("2")])
    assert inputs.tolist() == pytest.approx([0] * 8 + [1, 0, 0, 3 * 8 / 10])
    assert isinstance(agent.config.features, features.OneHot)
    with pytest.raises(ValueError, match="more measures than cells"):
        tdplay.game(type("Faulty", (Nim,), {"measures": 12}))


def test_search_solves_nim():
    agent = tdplay.Agent(Nim)
    values = agent.analyze(agent.game.start(), depth=10)
    assert values == pytest.approx({"1": -1, "2": 1, "3": -1}, abs=0.05)


def test_kalah_has_the_tree_of_open_spiels_mancala():
    def count(state, depth):
        return sum(count(state.child(a), depth - 1) for a in state.legal_actions()) if depth else 1

    state = pytest.importorskip("pyspiel").load_game("mancala").new_initial_state()
    assert tdplay.perft(tdplay.game(KALAH).start(), 5) == count(state, 5)


def test_pig_learns_to_beat_rollouts():
    agent = tdplay.Agent(PIG)
    agent.train(games=3000, progress=False)
    result = tdplay.match(agent, players.MCTS(5), games=100, threads=1)
    assert result.wins > result.losses


@pytest.mark.parametrize("game", [Nim, KALAH, PIG], ids=["nim", "kalah", "pig"])
def test_threads_pickles_and_files(game, tmp_path):
    tdplay.check_game(game, 3)
    agent = tdplay.Agent(game)
    agent.train(games=10, threads=2, progress=False)
    position = agent.game.start()
    after = position.play(agent.move(position, depth=2))
    assert pickle.loads(pickle.dumps(after)) == after
    assert pickle.loads(pickle.dumps(agent)).analyze(position) == agent.analyze(position)
    data = tdplay.record(agent, games=4)
    for saved, load in (agent, tdplay.load), (data, tdplay.experience.load):
        saved.save(tmp_path / "file")
        assert load(tmp_path / "file", game=game).game is agent.game
        with pytest.raises(ValueError, match="is code"):
            load(tmp_path / "file")
        with pytest.raises(ValueError, match="connect4"):
            load(tmp_path / "file", game="connect4")


@pytest.mark.parametrize(
    ("law", "method", "late"),
    [
        ("the mover is 0 or 1", "mover", 2),
        ("between -1 and 1", "outcome", 2),
        ("None or a number", "outcome", "lost"),
        ("has a successor", "successors", []),
        ("no two successors are equal", "successors", [(0, 0), (0, 0)]),
        ("same number of cells", "cells", [0]),
        ("one of its states", "cells", [2] * 11),
        ("sum to one", "chances", [(0.5, (0, 0))]),
        ("each chance is positive", "chances", [(-1, (0, 0)), (2, (0, 1))]),
    ],
)
def test_check_game_names_the_law_and_a_position(law, method, late):
    def faulty(self, state):
        return late if state[0] == 3 else getattr(Nim, method, lambda *_: None)(self, state)

    with pytest.raises(ValueError, match=f"broken law: .*{law}.*Position"):
        tdplay.check_game(type("Faulty", (Nim,), {method: faulty}))


def test_check_game_finds_a_false_symmetry():
    with pytest.raises(ValueError, match=r"symmetry.*Position"):
        tdplay.check_game(type("Faulty", (Nim,), {"symmetries": [list(range(10, -1, -1))]}))


def test_the_interpreter_exits_with_live_positions():
    code = (
        f"import tdplay; a = tdplay.Agent({PIG!r}); a.train(games=5, threads=2, progress=False);"
        "p = a.game.start(); a.move(p, depth=2); kept = [p, p.play('roll').chances()]"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=100)
    assert (done.returncode, done.stderr) == (0, b"")


def status(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, arguments)))
    return stopped.value.code


def test_the_commands_take_a_game_and_never_import_one(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", lambda _: "quit")
    (tmp_path / "mine.py").write_text("from own_games import Nim")
    game = "mine.py:Nim"
    assert status("check", game) == 0
    assert status("train", game, "--games", 20, "--out", "run") == 0
    assert status("train", game, "--games", 40, "--out", "run", "--extend") == 0
    assert tdplay.load("run/agent.safetensors", game=Nim).games == 40
    for command in (
        ["match", "run", "random", "--games", 4],
        ["play", "run"],
        ["analyze", "run"],
        ["record", "run", "--games", 20, "--out", "data"],
        ["fit", "data", "--out", "fitted"],
    ):
        assert status(*command) == 1
        assert "is code" in capsys.readouterr().err
        assert status(*command, "--game", game) == 0

    (tmp_path / "other.py").write_text("raise AssertionError('imported')")
    settings = tmp_path / "run/config.toml"
    settings.write_text(settings.read_text().replace("mine.py", "other.py"))
    assert status("train", "--out", "run", "--resume") == 1
    assert status("train", game, "--out", "run", "--resume") == 0
