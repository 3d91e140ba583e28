"""Games written as a Python class, through every part of the library."""

import pickle
import subprocess
import sys
import time
from collections import deque
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest

import tdplay
from agents import state_of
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
    agent = tdplay.Agent(MeasuredNim, model=models.MLP())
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
        tdplay.check_game(type("Faulty", (Nim,), {method: faulty, "max_score": 1}))


def test_check_game_finds_a_false_symmetry():
    with pytest.raises(ValueError, match=r"symmetry.*Position"):
        tdplay.check_game(type("Faulty", (Nim,), {"symmetries": [list(range(10, -1, -1))]}))


def nim_with(**members):
    return type("Nim", (Nim,), members)


@dataclass(frozen=True)
class Boxed:
    number: int


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (-1, -2),
        (1 << 61, 1),
        (1 << 122, 1 << 183),
        (-1.0, -2.0),
        ("a", b"a"),
        (np.int8(-1), np.int8(-2)),
        (Fraction(-1), Fraction(-2)),
        (Boxed(-1), Boxed(-2)),
        (frozenset([-1]), frozenset([-2])),
    ],
    ids=repr,
)
def test_search_tells_apart_states_with_equal_hashes(good, bad):
    assert hash(good) == hash(bad)

    class Fork:
        def start(self):
            return None, 0

        def successors(self, state):
            kind, ply = state
            if ply == 0:
                return {"good": (good, 1), "bad": (bad, 1)}
            return [(kind, ply + 1)]

        def outcome(self, state):
            return None if state[1] < 6 else 1 if state[0] == good else -1

        def mover(self, state):
            return state[1] % 2

        def cells(self, state):
            return [state[1]]

    agent = tdplay.Agent(Fork)
    start = agent.game.start()
    assert agent.analyze(start, depth=8) == {"good": 1, "bad": -1}
    assert len({start.play("good"), start.play("good"), start.play("bad")}) == 2


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_fraction_in_a_cell_is_refused(kind):
    with pytest.raises(ValueError, match="whole numbers"):
        tdplay.check_game(nim_with(cells=lambda self, state: kind([state[0] / 16])))
    tdplay.check_game(nim_with(cells=lambda self, state: kind([float(state[0] > 4)])), 2)


@dataclass(slots=True)
class Slotted:
    parts: list


class Bare:
    __slots__ = ("parts",)

    def __init__(self, parts):
        self.parts = parts


@pytest.mark.parametrize(
    ("pack", "unpack"),
    [
        (lambda state: Slotted(list(state)), lambda state: state.parts),
        (lambda state: Bare(list(state)), lambda state: state.parts),
        (lambda state: (Bare(state),), lambda state: state[0].parts),
        (deque, tuple),
        (bytearray, tuple),
    ],
)
def test_a_state_is_known_by_its_contents(pack, unpack):
    def on_contents(name):
        return lambda self, state: getattr(Nim, name)(self, unpack(state))

    game = nim_with(
        start=lambda self: pack((10, 0)),
        successors=lambda self, state: list(map(pack, Nim().successors(unpack(state)).values())),
        **{name: on_contents(name) for name in ("outcome", "mover", "cells")},
    )
    tdplay.check_game(game, 3)
    start = tdplay.game(game).start()
    assert len({start.play("1").play("2"), start.play("2").play("1")}) == 1


def test_a_state_with_no_end_to_its_contents_asks_for_a_key():
    circle = []
    circle.append(circle)
    with pytest.raises(ValueError, match=r"key\(state\)"):
        tdplay.game(nim_with(start=lambda self: circle))


@pytest.mark.parametrize(
    "names", [("1 1", "2 2", "3  3"), ("4", "4 4", "4_4"), ("", 'say "x" ', "?1")], ids=str
)
def test_moves_keep_their_names(names):
    def successors(self, state):
        return dict(zip(names, Nim().successors(state).values(), strict=False))

    game = tdplay.game(nim_with(successors=successors))
    tdplay.check_game(game, 10)
    assert game.start().legal_moves() == list(names)
    for taken, name in enumerate(names, 1):
        position = game.start().play(name).play(names[0])
        assert game.state(game.position(position.notation)) == (9 - taken, 0)
    if "2 2" in names:
        for notation in ('"2 2" "3  3"', "2 2 3  3", "2_2 3_3"):
            assert game.state(game.position(notation)) == (5, 0)


def test_annotations_are_never_evaluated():
    def cells(self, state: Unimported, viewer: int) -> Unimported:  # noqa: F821
        return [viewer]

    tdplay.check_game(nim_with(cells=cells), 1)


def test_a_file_imports_its_siblings(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "nim_sibling.py").write_text("from own_games import Nim")
    (tmp_path / "game.py").write_text("from nim_sibling import Nim")
    assert status("check", f"{tmp_path}/game.py:Nim") == 0


def test_check_game_asks_about_each_move_a_fixed_number_of_times():
    def questions(moves):
        asked = []
        game = nim_with(
            successors=lambda self, state: [(0, 1, move) for move in range(moves)],
            mover=lambda self, state: asked.append(state) or state[1],
        )
        tdplay.check_game(game, 1)
        return len(asked)

    assert questions(400) <= 4 * questions(100)


def test_a_budget_in_seconds_ends_a_game_that_is_under_way():
    def successors(self, state):
        time.sleep(0.005)
        return [(state[0], 1 - state[1])]

    agent = tdplay.Agent(
        nim_with(successors=successors, move_cap=100_000, max_score=1), preset="ntuples"
    )
    report = agent.train(seconds=0.3, progress=False)
    assert report.games == 1
    assert 0 < report.steps <= 61


@pytest.mark.parametrize("model", [models.Linear(), models.MLP()])
def test_a_pause_inside_a_game_changes_no_result(model, monkeypatch):
    def trained_in_slices(seconds):
        monkeypatch.setattr("tdplay.agents._training.SLICE_SECONDS", seconds)
        agent = tdplay.Agent(KALAH, model=model)
        agent.train(steps=1500, progress=False)
        return state_of(agent)

    assert trained_in_slices(2e-4) == trained_in_slices(100)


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
