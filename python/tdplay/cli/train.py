"""tdplay train"""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tdplay import runs
from tdplay._engines import is_command
from tdplay._metrics.tensorboard import MetricsMirror, require_writer
from tdplay.agents import TaskAgent
from tdplay.cli._output import INTERRUPTED
from tdplay.cli._shared import ThreadsOption, command_line
from tdplay.config._assignments import assigned
from tdplay.runs._measuring import plays_alone
from tdplay.runs._settings import names_code


def train(
    game: Annotated[
        str | None,
        Argument(help="A game or a task, such as connect4, file.py:MyGame or CartPole-v1."),
    ] = None,
    seconds: Annotated[
        float | None, Option(metavar="S", help="Train for this long (for a game, 60 by default).")
    ] = None,
    games: Annotated[float | None, Option(metavar="N", help="Train for N games.")] = None,
    episodes: Annotated[float | None, Option(metavar="N", help="Train for N episodes.")] = None,
    steps: Annotated[
        float | None,
        Option(metavar="N", help="Train for N decisions (for a task, 500,000 by default)."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run folder (default: a new one in runs/).")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The seed (default: 0).")] = None,
    threads: ThreadsOption = None,
    preset: Annotated[str | None, Option(metavar="NAME", help="See `tdplay presets`.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings in TOML.")] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="A setting, as in learner.lam=0.5. Repeatable."),
    ] = None,
    opponent: Annotated[
        str | None, Option(metavar="PLAYER", help="Train against this player, not by self-play.")
    ] = None,
    seat: Annotated[
        int | None, Option(metavar="N", help="Against an opponent, take this seat: 0 moves first.")
    ] = None,
    starts: Annotated[
        list[str] | None, Option("--start", metavar="POSITION", help="Start here. Repeatable.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue the run in --out.")] = False,
    extend: Annotated[
        bool, Option("--extend", help="Train the finished run in --out further, to a new total.")
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the run in --out.")] = False,
    tensorboard: Annotated[
        bool, Option("--tensorboard", help="Also write the metrics for TensorBoard.")
    ] = False,
) -> None:
    """Train an agent, and say how strong it is.

    Flags beat the --config file, which beats the preset. For a game, --seconds uses every core.
    Other budgets use one, and repeat exactly. Ctrl-C saves the run.
    """
    flags = {
        "game": game,
        "seconds": seconds,
        "games": games,
        "episodes": episodes,
        "steps": steps,
        "seed": seed,
        "threads": threads,
        "preset": preset,
        "opponent": opponent,
        "seat": seat,
        "starts": starts or None,
    }
    layers = [
        runs.read_layer(config) if config else {},
        assigned(assignments or []),
        {name: value for name, value in flags.items() if value is not None},
    ]
    if tensorboard:
        require_writer()
    flag = "--extend" if extend else "--resume"
    if not (resume or extend):
        opening = runs.create(out, *layers, overwrite=overwrite)
    elif overwrite:
        raise ValueError(f"give {flag} or --overwrite, not both")
    elif out is None:
        raise ValueError(f"{flag} needs --out, the folder of the run")
    else:
        opening = runs.reopen(out, *layers, extend=extend)

    with opening as run:
        mirrors = [MetricsMirror(run.path / runs.METRICS)] if tensorboard else []
        try:
            print(_plan(run), flush=True)
            for kept in runs.finished_agents(run.path).values():
                print(f"An agent that finished earlier is kept as {kept}", flush=True)
            run.train(callbacks=mirrors)
            for mirror in mirrors:
                mirror()
        except KeyboardInterrupt:
            print(f"Stopped after {_games(run)}, and saved in {run.path}. To go on:")
            engine = [f"--opponent={text}" for text in [run.settings.opponent] if is_command(text)]
            again = command_line("train", *_own_game(run), *engine, "--out", run.path, "--resume")
            print(f"  {again}")
            raise typer.Exit(INTERRUPTED) from None
    _summarize(run)


def _games(run: runs.RunFolder) -> str:
    return f"{run.agent.games:,} {run.word_for('games')}"


def _plan(run: runs.RunFolder) -> str:
    if not run.remaining:
        flags = f"--seconds, --{run.word_for('games')} or --steps"
        return f"{run.path} has finished. To train it further, give --extend and a total {flags}."
    amount = f"{round(run.remaining, 2):,.15g}{' more' if run.agent.steps else ''}"
    unit = run.word_for(run.settings.unit).removesuffix("s" if run.remaining == 1 else "")
    return f"Training {run.settings.game} for {amount} {unit}, in {run.path}"


def _summarize(run: runs.RunFolder) -> None:
    agent = run.agent
    print(f"Trained for {_games(run)} and {agent.steps:,} steps in {agent.seconds:,.1f} s.")
    print(f"Saved {run.path / runs.AGENT}", flush=True)
    if not find_spec("matplotlib"):
        print("For a learning curve as well, install matplotlib.", file=sys.stderr)
    is_task, alone = isinstance(agent, TaskAgent), plays_alone(agent)
    for name, result in runs.strength(agent, run.settings.threads).items():
        print(f"{'Playing' if alone else 'Against'} {name}: {result}")
    command = "evaluate" if alone else "play"
    options = [f"--{'env' if is_task else 'game'}={game}" for game in _own_game(run)]
    print(f"To {command} it:\n  {command_line(command, run.path, *options)}")


def _own_game(run: runs.RunFolder) -> list[str]:
    """A game or task that is code has to be named in every command."""
    return [run.settings.game] if names_code(run.settings.game) else []
