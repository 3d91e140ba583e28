"""The page's server: its answers, its refusals, and clicks that add up to moves."""

import json
import random
from contextlib import closing
from http.client import HTTPConnection

import pytest

import tdplay
from tdplay.cli.play import play
from tdplay.players import Random, Searching
from tdplay.web import Server
from tdplay.web._clicks import entry
from tdplay.web._server import LARGEST_REQUEST
from tdplay.web._steps import Steps
from web_servers import serving


@pytest.fixture(scope="module")
def server():
    agent = tdplay.Agent("tictactoe")
    with serving(Searching(agent, 9), agent.game.start()) as server:
        yield server


def request(server, path, body=None, headers=()):
    with closing(HTTPConnection(*server.server_address, timeout=30)) as connection:
        headers = {"Content-Type": "application/json", **dict(headers)}
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()


def ask(server, question, **sitting):
    status, body = request(server, f"/api/{question}", json.dumps(sitting))
    assert status == 200, body
    return json.loads(body)


@pytest.mark.parametrize("path", ["/", "/page.js", "/page.css"])
def test_the_files_are_installed_and_need_no_network(server, path):
    status, body = request(server, path)
    assert status == 200 and body and b"://" not in body


def test_a_game_is_viewed_valued_and_answered(server):
    moves = list("1425")
    assert ask(server, "view", moves=moves, clicks=[3])["entry"]["move"] == "3"
    assert ask(server, "view", moves=moves, seat=1)["phase"] == "theirs"
    assert ask(server, "values", moves=moves)["values"][0] == ["3", "+1.00"]
    assert ask(server, "reply", moves=moves) == {"move": "3"}
    assert ask(server, "view", moves=[*moves, "3"], seat=1)["status"] == "You lose."


def test_every_strength_plays(server):
    setup = ask(server, "setup")
    assert setup["strength"] == "9 moves ahead"
    for strength in setup["strengths"]:
        assert ask(server, "reply", moves=list("1235"), strength=strength)["move"] in "46789"


@pytest.mark.parametrize(
    ("path", "body", "headers", "status"),
    [
        ("/", None, {"Host": "other.invalid"}, 403),
        ("/api/view", "", {"Host": "other.invalid"}, 403),
        ("/api/view", "", {"Origin": "http://other.invalid"}, 403),
        ("/api/view", "", {"Origin": "null"}, 403),
        ("/api/view", "{}", {"Content-Type": "text/plain"}, 415),
        ("/api/view", "", {"Content-Length": str(LARGEST_REQUEST + 1)}, 413),
        ("/api/view", "", {"Content-Length": "-1"}, 411),
        ("/../_server.py", None, {}, 404),
        ("/api/other", "{}", {}, 404),
        ("/api/view", "{", {}, 400),
        ("/api/view", '{"seat": 2}', {}, 400),
        ("/api/view", '{"moves": ["1", "1"]}', {}, 400),
        ("/api/view", '{"clicks": [10]}', {}, 400),
        ("/api/reply", '{"strength": "other"}', {}, 400),
        ("/api/reply", '{"moves": ["1", "4", "2", "5", "3"]}', {}, 400),
    ],
)
def test_a_bad_request_is_refused(server, path, body, headers, status):
    found, answer = request(server, path, body, headers)
    assert found == status and json.loads(answer)["error"]


def test_a_multiple_jump_goes_square_by_square():
    position = tdplay.game("checkers").position("B:W14,23,K1:B9")
    halfway = entry(position, (9, 18))
    assert (halfway.move, halfway.targets) == (None, (27,))
    assert halfway.svg.count('class="piece"') == 3
    assert entry(position, (9, 18, 27)).move == "9x18x27"


def test_steps_reach_exactly_the_legal_backgammon_turns():
    def turns(steps, stage):
        onward = steps.legal(stage).values()
        return set().union(*(turns(steps, after) for after in onward)) or {steps.move(stage)}

    rng = random.Random(0)
    position = tdplay.game("backgammon").start()
    while position.outcome is None:
        position, _ = rng.choice(position.chances())
        steps = Steps(position)
        assert turns(steps, steps.start) == set(position.legal_moves()), position
        position = position.play(rng.choice(position.legal_moves()))


def test_the_command_serves_on_loopback_until_ctrl_c(monkeypatch, capsys):
    def interrupt(server):
        raise KeyboardInterrupt

    monkeypatch.setattr(Server, "serve_forever", interrupt)
    play("random", game="connect4", web=True)
    assert "Open http://127.0.0.1:" in capsys.readouterr().out


def test_a_port_in_use_is_reported():
    with (
        serving(Random(), tdplay.game("connect4").start()) as taken,
        pytest.raises(ValueError, match="cannot use port"),
    ):
        play("random", game="connect4", web=True, port=taken.server_port)
