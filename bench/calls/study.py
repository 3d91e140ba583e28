"""Shipped agents, the cube, rollouts, reviews, programs and the engine."""

import io
from collections.abc import Iterator
from functools import cache
from itertools import batched
from pathlib import Path

import tdplay
from bench.calls.call import Call, Job, job
from tdplay.engines import serve
from tdplay.players import Searching

_shipped = cache(tdplay.pretrained)


def match_file(folder: Path, games: int) -> Path:
    lines = [" 0 point match"]
    for number, game in enumerate(tdplay.record(_shipped("backgammon"), games=games), 1):
        turns = zip(game.positions, game.moves, strict=False)
        moves = ["{}{}: {}".format(*position.dice, move) for position, move in turns]
        pairs = enumerate(batched(moves, 2, strict=False), 1)
        lines += [f" Game {number}", *(f"{n:3}) {'   '.join(pair)}" for n, pair in pairs)]
    (file := folder / f"{games}.mat").write_text("\n".join(lines))
    return file


def _engine(moves: int) -> Job:
    commands = ["genmove b", "genmove w"] * 10 + ["clear_board"]
    player = Searching(_shipped("othello"), depth=1)
    return Job(lambda: serve(player, commands * (moves // 20), io.StringIO()), moves)


def study(folder: Path) -> Iterator[Call]:
    agent = _shipped("backgammon")
    position = agent.game.start().roll(3, 1).play("8/5 6/5")
    games = ("tictactoe", "othello", "connect4", "2048")
    yield Call("pretrained, by game", "call", games, lambda name: job(tdplay.pretrained, name))
    yield Call("agent.cube, by depth", "call", (1, 2), lambda n: job(agent.cube, position, depth=n))
    yield Call(
        "rollout, by games",
        "game",
        (1, 50),
        lambda n: job(tdplay.rollout, agent, position, n, progress=False, units=n),
    )
    yield Call(
        "read_games of a .mat, by games",
        "game",
        (2, 200),
        lambda n: job(tdplay.read_games, match_file(folder, n), units=n),
    )
    yield Call(
        "review of a .mat as a page, by games",
        "game",
        (1, 10),
        lambda n: job(
            lambda file: tdplay.review(agent, file).html(), match_file(folder, n), units=n
        ),
    )
    yield Call(
        "to_program, by game",
        "call",
        games[:3],
        lambda name: job(tdplay.export.to_program, _shipped(name), folder / "bot.py"),
    )
    yield Call("engine with no search, by moves", "move", (20, 2000), _engine)
