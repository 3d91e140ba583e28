"""An exported program follows the rules, has the agent's values, and needs only NumPy."""

import ast
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tdplay
from agents import trained
from boards import all_tictactoe, minimax
from exports import CONNECT4_CASES, game_agent, valued_positions
from own_games import EXAMPLES
from piles import PaidPile, decisions, exact_moves
from tdplay import _core, features, models, players
from tdplay._backends.value_models import NativeModel
from tdplay.export import to_connectx, to_program

CONNECTX = dict(columns=7, rows=6, inarow=4, actTimeout=2)
BUILT_IN = [
    *("tictactoe", "connect4", "connect4(columns=9,rows=7,connect=5)", "checkers", "othello"),
    *("breakthrough", "breakthrough(size=6)", "gomoku(size=9)", "hex(size=5)"),
    *("ultimate-tictactoe", "backgammon", "backgammon-one-point", "2048"),
]
MLP = dict(features=features.Unary(), model=models.MLP((8,)))
SMALL = dict.fromkeys(["tictactoe", "pig.py", "backgammon", "backgammon-one-point"], MLP)
SMALL["2048"] = SMALL["connect4"] = dict(features=features.NTuples(count=3, length=3))
OWN = [
    "kalah.py:Kalah",
    "pig.py:Pig",
    "three_in_a_row.py:ThreeInARow",
    "connect4.py:game",
    "domineering.py:game",
    "ultimate.py:game",
]


def model_value(agent, position):
    """With no look at the moves that follow, as `agent.value` would take."""
    seen = _core.observe([position.native], agent.backend.view_index)
    return agent.backend.scale * NativeModel(agent.backend).rows(seen[None]).predict()


def program_of(agent, folder, **options):
    to_program(agent, folder / "bot.py", **options)
    exec((folder / "bot.py").read_text("ascii"), names := {"__name__": "bot"})
    return names


@pytest.mark.parametrize("name", [*BUILT_IN, *(str(EXAMPLES / each) for each in OWN)])
def test_a_program_has_the_games_rules_and_the_agents_values(name, tmp_path):
    if name.endswith(":game"):
        pytest.importorskip("numba")
    parts = SMALL.get(Path(name).name.partition(":")[0], {})
    agent = trained(tdplay.Agent(name, **parts), games=30)
    program, rng = program_of(agent, tmp_path), random.Random(0)
    rules, compared = program["rules"], 0
    for _ in range(4):
        position, state = agent.game.start(), rules.start()
        while position.outcome is None:
            assert rules.outcome(state) is None and rules.mover(state) == position.mover
            if chances := position.chances():
                ours = rules.chances(state)
                assert sorted(p for p, _ in ours) == pytest.approx(sorted(p for _, p in chances))
                state = ours[index := rng.randrange(len(ours))][1]
                position = position.roll(*state[3]) if "gammon" in name else chances[index][0]
                continue
            children = {rules.move_name(state, each): each for each in rules.successors(state)}
            assert {position.play(move) for move in children} == {
                position.play(move) for move in position.legal_moves()
            }
            move = rng.choice(list(children))
            if name == "2048":
                paid = position.play(move).scores[0] - position.scores[0]
                assert rules.reward(state, children[move]) == paid
            if "gammon" in name:
                assert rules.play(state, move.replace(" ", "_")) == children[move]
            position, state = position.play(move), children[move]
            if position.outcome is None:
                expected = model_value(agent, position)
                found = program["estimates"]([state])
                assert found == pytest.approx(expected, abs=1e-4 * agent.backend.scale)
                compared += 1
        if name != "2048" and not (name == "checkers" and position.outcome == 0):
            assert rules.outcome(state) == pytest.approx(position.outcome)
    assert compared > 10


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("dice", [False, True])
def test_a_game_for_points_is_played_exactly_by_its_table_or_by_search(count, dice, tmp_path):
    rules = PaidPile(count, dice)
    untrained, trained = tdplay.Agent(rules), tdplay.Agent(rules)
    trained.train(games=10_000, progress=False)
    for agent, seconds in ((trained, 1e-9), (untrained, 60)):
        choose = program_of(agent, tmp_path, seconds=seconds)["choose"]
        for state in (each for each in decisions(rules) if each[0] < 6):
            gains = {move: each[state[1]] for move, each in exact_moves(rules, state).items()}
            assert gains[choose(state)[0]] == max(gains.values())


def test_a_table_plays_tictactoe_perfectly_from_the_command_line(tmp_path):
    agent = tdplay.Agent("tictactoe")
    agent.train(games=20_000, progress=False)
    to_program(agent, tmp_path / "bot.py", seconds=1e-6)
    positions = [each for each in all_tictactoe() if each.outcome is None][::9]
    lines = "".join(" ".join(each.notation) + "\n" for each in positions)
    command = [sys.executable, "-I", tmp_path / "bot.py"]
    moves = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    for position, move in zip(positions, moves.stdout.split(), strict=True):
        assert -minimax(position.play(move)) == minimax(position)


@pytest.mark.parametrize(("most", "model"), [(60_000, "rounded"), (24_000, "distilled")])
def test_a_program_fits_its_limit_and_reports_the_cost(most, model, tmp_path, monkeypatch):
    monkeypatch.setattr("tdplay.export._program._POSITIONS_TAUGHT", 1_500_000)
    agent = tdplay.Agent("connect4(columns=5,rows=4)", model=models.MLP((256, 64)))
    agent.train(games=4000, progress=False)
    written = to_program(agent, tmp_path / "bot.py", max_bytes=most)
    assert (tmp_path / "bot.py").stat().st_size == written.size <= most
    assert model in written.model and 0.35 < written.result.score < 0.65


def test_rules_that_need_another_library_are_refused(tmp_path):
    rules = (EXAMPLES / "kalah.py").read_text()
    rules = rules.replace("class Kalah:", "import msgspec\n\n\nclass Kalah:\n    extra = msgspec")
    (tmp_path / "rules.py").write_text(rules)
    with pytest.raises(ValueError, match="import msgspec"):
        to_program(tdplay.Agent(f"{tmp_path}/rules.py:Kalah"), tmp_path / "bot.py")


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
    states = [program["rules"].state_of(**observation_of(position)) for position in positions]
    np.testing.assert_allclose(program["estimates"](states)[:, 0], values, atol=1e-4)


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
    nodes = list(ast.walk(ast.parse((tmp_path / "main.py").read_text() + program["RULES"])))
    modules = {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
    modules |= {node.module.split(".")[0] for node in nodes if isinstance(node, ast.ImportFrom)}
    assert modules - sys.stdlib_module_names == {"numpy"}
