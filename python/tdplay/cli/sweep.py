"""tdplay sweep"""

import re
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from tdplay import sweeps
from tdplay._engines import is_command
from tdplay._util.settings import checked
from tdplay.cli._output import INTERRUPTED
from tdplay.cli._shared import print_table
from tdplay.config import read_toml
from tdplay.config._assignments import assigned, nested, split, value_of
from tdplay.runs._settings import file_layer, names_code
from tdplay.sweeps._folder import TABLE


def sweep(
    out: Annotated[Path, Option(metavar="DIR", file_okay=False, help="The sweep's folder.")],
    game: Annotated[str | None, Argument(help="A game, a task, or file.py:Name.")] = None,
    grid: Annotated[
        list[str] | None,
        Option(metavar="NAME=A,B", help="Values to try, as in learner.lam=0,0.5. Repeatable."),
    ] = None,
    seeds: Annotated[
        str | None, Option(metavar="N|A,B", help="How many seeds (default: 5), or which.")
    ] = None,
    seconds: Annotated[float | None, Option(metavar="S", help="Train each run this long.")] = None,
    games: Annotated[float | None, Option(metavar="N", help="Train each for N games.")] = None,
    episodes: Annotated[float | None, Option(metavar="N", help="Or for N episodes.")] = None,
    steps: Annotated[float | None, Option(metavar="N", help="Or for N decisions.")] = None,
    preset: Annotated[str | None, Option(metavar="NAME", help="See `tdplay presets`.")] = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Settings, seeds and a [grid], in TOML.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="A setting of every run. Repeatable."),
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Local processes (default: one for each core).")
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the table of another sweep in --out.")
    ] = False,
    tensorboard: Annotated[
        bool, Option("--tensorboard", help="Also write each run's metrics for TensorBoard.")
    ] = False,
) -> None:
    """Train a grid of settings over many seeds.

    Each run uses one thread. The same command resumes a sweep that was stopped.
    """
    file = read_toml(config) if config else {}
    listed = checked("grid", file.pop("grid", {}), dict[str, Any])
    typed = dict(map(_axis, grid or []))
    for name, is_code in (("game", names_code), ("opponent", is_command)):
        values = listed.get(name) if name not in typed else None
        if code := isinstance(values, list) and next(filter(is_code, values), None):
            raise ValueError(
                f"the {name} {code!r} in the grid of {config} is code, which is never run from a "
                f"file: if you trust it, list the {name}s with --grid {name}=A,B"
            )
    chosen = file.pop("seeds", 5)
    if seeds is not None:
        chosen = _values(seeds) if "," in seeds else value_of(seeds)
    flags = dict(seconds=seconds, games=games, episodes=episodes, steps=steps, preset=preset)
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        result = sweeps.sweep(
            game,
            listed | typed,
            out=out,
            seeds=chosen,
            settings=[
                file_layer(nested(file.items()), config or ""),
                assigned(assignments or []),
                given,
            ],
            workers=workers,
            cluster=cluster,
            overwrite=overwrite,
            tensorboard=tensorboard,
        )
    except KeyboardInterrupt:
        print(f"Stopped. What is done is kept in {out}, and the same command goes on from there.")
        raise typer.Exit(INTERRUPTED) from None
    if result.runs:
        print_table([("settings", "seeds", "metric", "final", "95% interval"), *_finals(result)])
        print(f"Saved {out / TABLE}")
    if failed := len(result.failures):
        total = failed + len(result.runs)
        raise ValueError(f"{failed} of {total} runs failed; the same command tries them again")


def _axis(assignment: str) -> tuple[str, list[Any]]:
    name, text = split(assignment, "--grid takes NAME=A,B, such as learner.lam=0,0.5")
    return name, _values(text)


def _values(text: str) -> list[Any]:
    """The inside of a TOML array, or else words between commas outside parentheses."""
    if isinstance(values := value_of(f"[{text}]"), list):
        return values
    return [value_of(word.strip()) for word in re.split(r",(?![^()]*\))", text)]


def _finals(result: sweeps.SweepResult) -> list[tuple[str, ...]]:
    return [
        (
            curve.label,
            str(curve.seeds),
            curve.metric,
            f"{curve.mean[-1]:.3f}",
            f"{curve.low[-1]:.3f} to {curve.high[-1]:.3f}" if curve.seeds > 1 else "",
        )
        for curve in result.curves()
    ]
