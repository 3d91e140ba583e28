"""`tdplay engine`, by the examples and rules of the protocols' documents."""

import io
import queue
import sys
import threading

import pytest

import tdplay
from tdplay.engines import serve
from tdplay.engines._clock import seconds_for
from tdplay.players import Engine, Random, Searching


def answers(game, *lines):
    serve(Searching(tdplay.Agent(game), depth=2), lines, out := io.StringIO())
    return out.getvalue()


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("protocol_version", "= 2"),
        ("7 name # a comment", "=7 tdplay"),
        ("known_command\tgenmove\r", "= true"),
        ("3 dance", "?3 unknown command"),
        ("boardsize 9", "? unacceptable size"),
        ("boardsize eight", "? syntax error"),
        ("set_game Othello", "= "),
        ("set_game Go", "? unsupported game"),
        ("play BLACK F5", "= "),
        ("play black a1", "? illegal move"),
        ("play white f5", "? illegal move"),
        ("undo", "? cannot undo"),
    ],
)
def test_gtp(command, answer):
    assert answers("othello", command, "quit", "name") == f"{answer}\n\n= \n\n"


def test_gtp_skips_the_letter_i_in_gomoku_and_keeps_to_a_clock():
    moves = [f"play {side} {column}{row}" for column in "ghjk" for side, row in ("b8", "w1")]
    clock = "time_settings 10 0 0", "time_left b 1 0"
    replies = answers("gomoku", *moves, *clock, "genmove b", "final_score").split("\n\n")
    assert replies[-3] in ("= f8", "= l8") and replies[-2] == "= B+1"


@pytest.mark.parametrize(("left", "gain", "moves"), [(60, 0, 0), (0.5, 10, 0), (3, 0, 1)])
def test_a_move_never_takes_the_whole_clock(left, gain, moves):
    assert left / 50 < seconds_for(left, gain, moves) < left


def test_ugi_answers_queries_and_gives_no_move_after_a_bad_position():
    lines = answers(
        "tictactoe",
        *("ugi", "joho isready", "position startpos moves 1 4 2 5", "query p1turn", "go depth 2"),
        *("stop", "position startpos moves 1 4 2 5 3", "query result"),
        *("position startpos moves 1 1", "go movetime 10"),
    ).splitlines()
    said = lines[lines.index("ugiok") + 1 :]
    assert said[:4] == ["readyok", "response true", "bestmove 3", "response p1win"]
    assert said[4].startswith("info string error") and said[5:] == ["bestmove (none)"]


def test_uci_searches_until_it_is_stopped_and_is_ready_meanwhile():
    commands, said = queue.Queue(), queue.Queue()

    class Out(io.StringIO):
        write = said.put

    player = Searching(tdplay.Agent("breakthrough"))
    engine = threading.Thread(target=serve, args=(player, iter(commands.get, None), Out()))
    engine.start()
    try:
        for line in ("uci", "position startpos moves a2a3", "go infinite", "isready"):
            commands.put(line)
        assert [said.get(timeout=60) for _ in range(4)][2:] == ["uciok\n", "readyok\n"]
        with pytest.raises(queue.Empty):
            said.get(timeout=0.2)
        commands.put("stop")
        word, move = said.get(timeout=60).split()
        assert word == "bestmove" and move in player.game.start().play("a2a3").legal_moves()
    finally:
        commands.put("quit")
        engine.join()


@pytest.mark.parametrize(("protocol", "game"), [("gtp", "othello"), ("uci", "breakthrough")])
def test_whole_games_through_the_command(protocol, game):
    command = [sys.executable, "-m", "tdplay", "engine", game, "--seconds", "0.002"]
    with Engine(command, protocol) as engine:
        assert tdplay.match(engine, Random(), 4, game=game).score == 1


def test_a_game_with_dice_is_refused():
    with pytest.raises(ValueError, match="no dice"):
        answers("backgammon", "name")
