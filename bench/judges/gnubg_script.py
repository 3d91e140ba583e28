"""Runs inside GNU Backgammon, under whichever Python it embeds. All play is for money."""

import json
import time
from pathlib import Path

import gnubg


def _do(*commands: str) -> float:
    started = time.perf_counter()
    for command in commands:
        gnubg.command(command)
    return time.perf_counter() - started


def cube_equities(positions: list[tuple[str, str]], plies: int) -> list[list[float]]:
    """Of no double and of double, take, for each Position ID and owner."""
    search = dict(cubeful=1, plies=plies, deterministic=1, prune=1, noise=0.0)
    found = []
    for position, owner in positions:
        size, holder = (1, -1) if owner == "centered" else (2, 1)
        cube = gnubg.cubeinfo(size, holder, 1, 0, (0, 0), 0, 0)
        cube.update(jacoby=0, beavers=0, gammonprice=((1.0, 1.0), (1.0, 1.0)))
        found.append(gnubg.cfevaluate(gnubg.positionfromid(position), cube, search)[1:3])
    return found


def analysed_session(games: int, seed: int, file: str) -> tuple[float, list[list[float]]]:
    """Two careless players' games: the time of a 2-ply analysis, and what each move lost."""
    _do(f"set seed {seed}", "set display off", "set automatic game off", "set threads 1")
    _do("set player 0 gnubg", "set player 1 gnubg", "set jacoby off", "set beavers 0")
    for decision in ("chequerplay", "cubedecision"):
        player = f"set player both {decision} evaluation"
        _do(f"{player} plies 0", f"{player} noise 0.04")
        _do(f"set analysis {decision} evaluation plies 2")
    _do("new session", *["new game"] * (games - 1), f'export match mat "{file}"')
    seconds = _do("set analysis luck off", "analyse session")
    played = gnubg.match(analysis=1, verbose=1)["games"]
    return seconds, [
        [_loss(each.get("analysis", {})) for each in game["game"] if each["action"] == "move"]
        for game in played
    ]


def _loss(analysis: dict) -> float:
    moves = analysis.get("moves")
    return moves[0]["score"] - moves[analysis["imove"]]["score"] if moves else 0.0


def rollout(position: str, games: int, threads: int) -> float:
    """The time. The result is only printed."""
    _do("set player 0 human", "set player 1 human", "set jacoby off", f"set threads {threads}")
    _do("new session", "set turn 1", f"set board {position}", f"set rollout trials {games}")
    _do("set rollout cubeful off", "set rollout varredn on", "set rollout truncation enable off")
    _do("set rollout chequerplay plies 0", "set rollout chequerplay cubeful off")
    return _do("rollout")


job, arguments = json.loads(Path("question.json").read_text())
Path("answer.json").write_text(json.dumps(globals()[job](**arguments)))
