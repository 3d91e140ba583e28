"""Saving, loading and reading; start-up and the command line."""

import copy
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import safetensors.numpy

import tdplay
from bench.calls.call import Call, Job, job, random_games, trained
from bench.calls.study import match_file
from tdplay import export

_AGENTS = {"tictactoe": 20_000, "backgammon": 20_000, "connect4": 1_000_000}
"""Steps of training, which fill most of the rows that Connect-4's file will ever hold."""


def files(folder: Path) -> Iterator[Call]:
    scratch = folder / "scratch.safetensors"

    def agent(game: str) -> tdplay.Agent:
        found: tdplay.Agent = trained(game, _AGENTS[game])
        return found

    @cache
    def saved(game: str) -> Path:
        agent(game).save(file := folder / f"{game}.safetensors")
        return file

    def dataset(games: int) -> Path:
        random_games("checkers", games).save(file := folder / "games.safetensors")
        return file

    def pdn(games: int) -> Path:
        random_games("checkers", games).write_pdn(file := folder / "games.pdn")
        return file

    def move_lists(games: int) -> Path:
        lines = [game.positions[-1].notation for game in random_games("connect4", 100)]
        (file := folder / "games.txt").write_text("\n".join(lines * (games // 100)))
        return file

    def rewriting(file: Path, units: int = 1) -> Job:
        arrays = safetensors.numpy.load_file(file)
        return job(safetensors.numpy.save_file, arrays, scratch, units=units)

    def copying(game: str) -> Job:
        weights = agent(game).weights().values()
        return Job(lambda: [np.copy(array) for array in weights])

    games, large = list(_AGENTS), ("backgammon", "connect4")
    read = safetensors.numpy.load_file
    yield Call(
        "agent.save",
        "call",
        games,
        lambda game: job(agent(game).save, scratch),
        "safetensors",
        lambda game: rewriting(saved(game)),
    )
    yield Call(
        "tdplay.load",
        "call",
        games,
        lambda game: job(tdplay.load, saved(game)),
        "safetensors",
        lambda game: job(read, saved(game)),
    )
    yield Call(
        "Agent(game)",
        "call",
        large,
        lambda game: job(tdplay.Agent, game),
        "NumPy copying its weights",
        copying,
    )
    yield Call(
        "copy.deepcopy(agent)",
        "call",
        large,
        lambda game: job(copy.deepcopy, agent(game)),
        "NumPy copying its weights",
        copying,
    )
    yield Call(
        "export.to_onnx, by hidden units",
        "unit",
        (64, 640),
        lambda units: job(
            export.to_onnx,
            tdplay.Agent("checkers", model=tdplay.models.MLP((units,))),
            folder / "model.onnx",
            units=units,
        ),
    )
    sizes = (100, 7000)
    yield Call(
        "Saving a dataset, by games",
        "game",
        sizes,
        lambda count: job(random_games("checkers", count).save, scratch, units=count),
        "safetensors",
        lambda count: rewriting(dataset(count), count),
    )
    yield Call(
        "Loading a dataset, by games",
        "game",
        sizes,
        lambda count: job(tdplay.experience.load, dataset(count), units=count),
        "safetensors",
        lambda count: job(read, dataset(count), units=count),
    )
    yield Call("write_pdn, by games", "game", (20, 2000), lambda n: job(pdn, n, units=n))
    yield Call(
        "read_games of PDN, by games",
        "game",
        (20, 2000),
        lambda count: job(tdplay.read_games, pdn(count), units=count),
    )
    yield Call(
        "read_games of move lists, by games",
        "game",
        sizes,
        lambda count: job(tdplay.read_games, move_lists(count), "connect4", units=count),
    )


def commands(folder: Path) -> Iterator[Call]:
    def python(arguments: str, **variables: str) -> Job:
        command = [sys.executable, *shlex.split(arguments)]
        # The child must import the very package that is being timed, from any folder.
        env = os.environ | {"PYTHONPATH": str(Path(tdplay.__file__).parents[1])} | variables
        return job(
            subprocess.run, command, check=True, capture_output=True, input=b"", cwd=folder, env=env
        )

    def command(arguments: str, _: str = "") -> Job:
        return python(f"-m tdplay {arguments}")

    trained("connect4").save(folder / "agent.safetensors")
    yield Call(
        "import tdplay",
        "run",
        [""],
        lambda _: python("-c 'import tdplay'"),
        "import numpy",
        lambda _: python("-c 'import numpy'"),
    )
    trained("CartPole-v1").save(folder / "pole.safetensors")
    for arguments in (
        "--help",
        "presets",
        "train connect4 --games 100",
        "analyze agent.safetensors 4453",
        "match agent.safetensors random --games 10",
        "evaluate pole.safetensors --episodes 10",
        "record agent.safetensors --games 10 --out games.safetensors --overwrite",
        "fit games.safetensors --out fitted.safetensors --overwrite",
        "check connect4 --games 10",
        "export tictactoe --out bot.py --overwrite",
        "engine othello",
    ):
        yield Call(
            f"tdplay {arguments.split()[0]}, at its smallest",
            "run",
            [""],
            partial(command, arguments),
            "import numpy, typer",
            lambda _: python("-c 'import numpy, typer'"),
        )

    yield Call(
        "tdplay review of a .mat as a page, by games",
        "run",
        (1, 10),
        lambda n: command(f"review {match_file(folder, n).name} --out a.html --overwrite"),
    )
    yield Call(
        "tdplay export, by game",
        "run",
        ("othello", "connect4"),
        lambda game: command(f"export {game} --out bot.py --overwrite"),
    )

    def self_play(build: str, game: str) -> Job:
        code = f"import tdplay; tdplay.Agent({game!r}).train(steps=200_000, progress=False)"
        return python(f'-c "{code}"', TDPLAY_BUILD=build)

    has_both = tdplay.build != "baseline" and find_spec("tdplay._core_baseline")
    yield Call(
        "200,000 steps on the baseline build",
        "run",
        ("connect4", "backgammon"),
        lambda game: self_play("baseline", game),
        f"the {tdplay.build} build",
        lambda game: self_play(tdplay.build, game),
        skip="" if has_both else f"only the {tdplay.build} build is in use here",
    )
