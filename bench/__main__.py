"""The command line: `python -m bench speed` and `python -m bench strength`."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from bench import report, speed, strength
from bench.experience import TINSLEY_FILE
from bench.judges.connect4 import CRITICAL_FILE, PONS_FILES
from bench.results import Result

Settings = TypeVar("Settings", speed.Settings, strength.Settings)
JsonFile = Annotated[
    Path | None,
    typer.Option("--json", dir_okay=False, help="Write the results, hardware and versions here."),
]

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.command("speed")
def run_speed(
    rows: Annotated[
        list[str] | None, typer.Argument(help=f"Default: all of {', '.join(speed.ROWS)}.")
    ] = None,
    seconds: Annotated[float, typer.Option(min=0.01, help="Length of one repeat.")] = 1.5,
    repeats: Annotated[int, typer.Option(min=1, help="Repeats to take the median of.")] = 3,
    dqn_steps: Annotated[
        int, typer.Option(min=2000, help="Length of the one DQN run that each side makes.")
    ] = 50_000,
    data: Annotated[
        Path | None,
        typer.Option(envvar="TDPLAY_DATA", help=f"For reading: the folder holding {TINSLEY_FILE}."),
    ] = None,
    json_file: JsonFile = None,
) -> None:
    """Time tdplay and its peers, one core each."""
    if "reading" in (rows or ()) and not (data and (data / TINSLEY_FILE).is_file()):
        raise typer.BadParameter(f"reading needs {TINSLEY_FILE} there", param_hint="--data")
    _run(speed.ROWS, rows, speed.Settings(seconds, repeats, dqn_steps, data), json_file)


@app.command("strength")
def run_strength(
    rows: Annotated[
        list[str] | None, typer.Argument(help=f"Default: all of {', '.join(strength.ROWS)}.")
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(
            min=0.01,
            help="Training time for a game. Default: connect4 60, backgammon 30, checkers 120. "
            "Further targets apply at 240 (connect4), and at 600 and 2700 (backgammon).",
        ),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(min=1, help="Agents to train. Default: 3 a game, 10 a task.")
    ] = None,
    first_seed: Annotated[int, typer.Option(min=0, help="Seed of the first agent.")] = 0,
    full: Annotated[
        bool, typer.Option("--full", help="Run every condition, against the harder targets.")
    ] = False,
    data: Annotated[
        Path | None,
        typer.Option(
            envvar="TDPLAY_DATA",
            help=f"The folder holding {TINSLEY_FILE} and, for --full, {CRITICAL_FILE} and "
            "Pons' sets.",
        ),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(min=1, help="Cut each condition to this many games or positions, untargeted."),
    ] = None,
    json_file: JsonFile = None,
) -> None:
    """Train the default agents on two cores and judge them against other programs."""
    if full and data is not None:
        for file in (CRITICAL_FILE, *PONS_FILES.values()):
            if not (data / file).is_file():
                raise typer.BadParameter(f"there is no {data / file}", param_hint="--data")
    game_seeds, task_seeds = (
        tuple(range(first_seed, first_seed + (seeds or usual))) for usual in (3, 10)
    )
    settings = strength.Settings(seconds, game_seeds, task_seeds, full, data, games)
    _run(strength.ROWS, rows, settings, json_file)


def _run(
    rows: Mapping[str, Callable[[Settings], Iterable[Result]]],
    names: list[str] | None,
    settings: Settings,
    json_file: Path | None,
) -> None:
    # Refuse bad arguments now, not after minutes of measuring.
    if unknown := [name for name in names or () if name not in rows]:
        raise typer.BadParameter(f"no row {', '.join(unknown)}; choose from {', '.join(rows)}")
    if json_file is not None and not json_file.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {json_file.parent}", param_hint="--json")

    results: dict[str, list[Result]] = {}
    try:
        for name in names or rows:
            typer.echo(f"Measuring {name}", err=True)
            results[name] = list(rows[name](settings))
    finally:
        # A failure or Ctrl-C keeps the rows that finished.
        if results:
            report.print_tables(results)
            if json_file is not None:
                report.write_json(json_file, results, settings)


if __name__ == "__main__":
    app(prog_name="python -m bench")
