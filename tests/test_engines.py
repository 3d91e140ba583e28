"""Outside engines as players: scripted ones, and GRhino and Fairy-Stockfish where installed."""

import gc
import json
import shlex
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

import tdplay
from processes import is_installed, run_python, start_python
from tdplay import players, runs
from tdplay.players import Engine, EngineError, Random

OTHELLO, BREAKTHROUGH = tdplay.game("othello"), tdplay.game("breakthrough")
BLACK_MUST_PASS = "d3 c3 b3 b2 f5 a3 a1 c1"
MOCK = [sys.executable, "-IS", str(Path(__file__).with_name("mock_engine.py"))]
both_protocols = pytest.mark.parametrize("protocol", ["gtp", "uci"])


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mock(protocol, *answers, **settings):
    return Engine([*MOCK, protocol, "log", *answers], protocol, **settings)


def named(protocol, *answers):
    return f"{protocol}:{shlex.join([*MOCK, protocol, 'log', *answers])}"


def told(*prefixes):
    return [line for line in Path("log").read_text().splitlines() if line.startswith(prefixes)]


def is_running():
    return psutil.pid_exists(int(Path("log.pid").read_text()))


def installed(program):
    if not is_installed(program):
        pytest.skip(f"{program} is not installed")
    return program


def printed(position):
    return position.game.position(str(position))


def test_gtp_is_told_only_what_is_new():
    with mock("gtp", "D6", "D3", "F5", seconds=2, setup=["komi 0"]) as engine:
        moves = [engine.move(OTHELLO.position(text)) for text in ("f5", "f5 d6 c3", "")]
    assert moves == ["d6", "d3", "f5"]
    assert "; ".join(told("")) == (
        "list_commands; boardsize 8; time_settings 0 2 1; komi 0; clear_board; play black f5; "
        "genmove white; play black c3; genmove white; clear_board; genmove black; quit"
    )


def test_gtp_plays_through_a_pass_that_the_engine_refuses():
    position = OTHELLO.position(BLACK_MUST_PASS)
    reply = position.play("pass").legal_moves()[0]
    with mock("gtp", reply) as engine:
        assert engine.move(position) == "pass"
        assert engine.move(position.play("pass")) == reply
    assert told("genmove") == ["genmove white"]


@pytest.mark.parametrize(("name", "theirs"), [("gomoku", "j"), ("hex", "i")])
def test_gtp_skips_the_column_i_only_if_the_engine_does(name, theirs):
    with mock("gtp", f"{theirs.upper()}3") as engine:
        assert engine.move(tdplay.game(name).position("i2")) == "i3"
    assert told("play")[-1] == f"play black {theirs}2"


def test_gtp_sets_up_a_board_by_placing_its_stones():
    with mock("gtp", "d4") as engine:
        engine.move(printed(tdplay.game("gomoku", size=7).position("a1 b3 c7")))
        assert sorted(told("play")) == ["play black a1", "play black c7", "play white b3"]
        with pytest.raises(EngineError, match="no command to set up a board"):
            engine.move(printed(OTHELLO.position("f5")))


def test_uci_is_told_its_options_limits_and_position():
    options = {"skill level": 3, "Ponder": False}
    with mock("uci", "a7a6", nodes=5, depth=2, seconds=0.25, options=options) as engine:
        position = BREAKTHROUGH.position("b2c3")
        assert engine.move(position) == engine.move(printed(position)) == "a7a6"
    assert told("setoption", "position") == [
        "setoption name skill level value 3",
        "setoption name Ponder value false",
        "setoption name UCI_Variant value breakthrough",
        "position startpos moves b2c3",
        "position fen pppppppp/pppppppp/8/8/8/2P5/P1PPPPPP/PPPPPPPP b - - 0 1",
    ]
    assert set(told("go")) == {"go nodes 5 depth 2 movetime 250"}


def test_uci_refuses_a_game_that_the_engine_lacks():
    with pytest.raises(EngineError, match="has no UCI_Variant 'hex'"):
        mock("uci", "a1").move(tdplay.game("hex").start())


@pytest.mark.parametrize(
    ("protocol", "answer", "message"),
    [
        ("gtp", "a1", "illegal move 'a1'"),
        ("gtp", "pass", "illegal move 'pass'"),
        ("gtp", "resign", "resigned"),
        ("gtp", "die", "died with exit status 1 .* 'out of memory'"),
        ("uci", "(none)", "illegal move"),
        ("uci", "die", "died"),
    ],
)
def test_a_failure_is_reported_and_stops_the_program(protocol, answer, message):
    with pytest.raises(EngineError, match=f"mock_engine.* {message}"):
        tdplay.match(mock(protocol, answer), Random(), 2, start=OTHELLO.start())
    assert not is_running()


@pytest.mark.parametrize(("protocol", "answer"), [("gtp", "hang"), ("uci", "flood")])
def test_an_engine_that_never_answers_times_out(protocol, answer):
    with pytest.raises(EngineError, match="timed out"):
        mock(protocol, answer, timeout=0.5).move(OTHELLO.start())
    assert not is_running()


def test_an_engine_starts_again_after_a_failure_but_not_after_closing():
    with mock("gtp", "f5", "die") as engine:
        assert engine.move(OTHELLO.start()) == "f5"
        with pytest.raises(EngineError, match="died"):
            engine.move(OTHELLO.start())
        assert engine.move(OTHELLO.start()) == "f5"
    assert not is_running()
    with pytest.raises(EngineError, match="closed"):
        engine.move(OTHELLO.start())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Engine("no-such-engine -x"), "cannot find the program 'no-such-engine'"),
        (lambda: Engine(" "), "needs a command"),
        (lambda: Engine("a 'b"), "cannot read the command"),
        (lambda: Engine("a", "xboard"), "protocol"),
        (lambda: mock("gtp", depth=3), "GTP has no"),
        (lambda: mock("gtp", seconds=0.5), "whole seconds"),
        (lambda: mock("gtp", "f5", setup=["nonsense"]).move(OTHELLO.start()), "refused"),
        (lambda: mock("uci", nodes=0), "nodes"),
        (lambda: mock("uci", options={"Pondr": True}), "did you mean 'ponder'"),
        (lambda: mock("uci", options={"Ponder": "a\nquit"}), "one line"),
    ],
)
def test_bad_settings_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_no_shell_reads_the_command():
    with Engine(f"{shlex.join(MOCK)} gtp 'my log' f5 ; touch made > made") as engine:
        assert engine.move(OTHELLO.start()) == "f5"
    assert Path("my log").exists() and not Path("made").exists()


@both_protocols
def test_an_engine_quits_when_collected_and_at_exit(protocol):
    mock(protocol)
    gc.collect()
    assert not is_running()
    code = "import tdplay; kept = tdplay.players.Engine.from_text(sys.argv[1])"
    run_python(code, named(protocol))
    assert told("quit") == ["quit"] * 2 and not is_running()


def test_ctrl_c_stops_an_engine_that_is_thinking():
    command = ["match", named("gtp", "hang"), "random", "--game", "othello"]
    with start_python("from tdplay.cli import main; main(sys.argv[1:])", *command) as process:
        while not Path("log.thinking").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert not is_running()


def test_a_match_on_the_command_line_takes_a_start_and_limits(cli):
    # The first side to move wins at once.
    start = shlex.quote("a2a3 h7h6 a3a4 h6h5 a4a5 h5h4 a5a6 h4h3 a6b7 g7g6")
    engine = shlex.quote(named("uci", "b7a8"))
    common = f"--game breakthrough --games 1 --start {start}"
    assert "1 wins" in cli(f"match {engine} random --nodes 7 {common}")
    assert told("go") == ["go nodes 7"]
    assert "only a UCI engine" in cli(f"match random random --nodes 7 {common}", status=1)
    assert "cannot find" in cli(f"match gtp:no-such-engine random {common}", status=1)


def test_a_command_in_a_file_is_never_run(cli):
    engine = json.dumps(named("gtp", "f5"))
    Path("run").mkdir()
    Path("run/config.toml").write_text(f"game = 'othello'\ngames = 2\nopponent = {engine}")
    Path("grid.toml").write_text(f"game = 'othello'\ngames = 2\n[grid]\nopponent = [{engine}]")
    for command in (
        "train --config run/config.toml",
        "train --out run --resume",
        "train --out run --resume --opponent random",
        "sweep --config run/config.toml --out sweep",
        "sweep --config grid.toml --out sweep",
    ):
        assert "is code" in cli(command, status=1)
    with pytest.raises(ValueError, match="no player"):  # which reads a saved agent's opponent
        players.by_name(named("gtp", "f5"))
    assert not Path("log.pid").exists()


def test_a_run_against_an_engine_goes_on_once_it_is_named_again(cli):
    engine = {"opponent": f"gtp:{installed('gtp-rhino')} -m 1 -e 1 -w 1"}
    with runs.create("run", {"game": "othello", "games": 2}, engine):
        pass
    assert "is code" in cli("train --out run --resume", status=1)
    with runs.reopen("run", engine) as run:
        run.train(progress=False, curve=False)
        assert run.agent.games == 2


def test_grhino_plays_othello_from_any_position():
    with Engine(f"{installed('gtp-rhino')} -m 3 -e 6 -w 6 -b 0", protocol="gtp") as rhino:
        assert tdplay.match(rhino, Random(), 4, game=OTHELLO).wins == 4
        passing = OTHELLO.position(BLACK_MUST_PASS)
        for start in (passing, printed(passing)):
            assert tdplay.match(rhino, Random(), 2, start=start).games == 2
        with pytest.raises(EngineError, match="refused 'boardsize 15'"):
            rhino.move(tdplay.game("gomoku").start())


def test_fairy_stockfish_plays_breakthrough_from_any_position():
    with Engine(installed("fairy-stockfish"), protocol="uci", nodes=300) as fairy:
        assert tdplay.match(fairy, Random(), 2, game=BREAKTHROUGH).wins == 2
        threat = BREAKTHROUGH.position("a2a3 h7h6 a3a4 h6h5 a4a5 h5h4 a5a6 h4h3 a6b7")
        assert {fairy.move(threat), fairy.move(printed(threat))} <= {"a8b7", "c8b7"}
