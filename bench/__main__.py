"""The command line: `python -m bench`, whole or by its subcommands."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer
from typer.core import TyperCommand

from bench import calls, report, ship, speed, strength, trials
from bench.experience import TINSLEY_FILE
from bench.protocols import PROTOCOLS
from bench.results import Result
from bench.store import Results, Store
from tdplay.players import EngineError

OUT = Path(__file__).with_name("out")
STRENGTH_ROWS = (*PROTOCOLS, *strength.ROWS)
MAIN_STRENGTH_ROWS = ("tictactoe", "tasks", "connect4", "backgammon", "checkers")
_MEASURES = "; ".join(f"{game}: {', '.join(each.measures)}" for game, each in PROTOCOLS.items())

Out = Annotated[
    Path,
    typer.Option(file_okay=False, show_default="bench/out", help="The folder to add results to."),
]
Data = Annotated[
    Path | None,
    typer.Option(
        envvar="TDPLAY_DATA",
        exists=True,
        file_okay=False,
        help=f"The folder holding {TINSLEY_FILE} and the labelled positions in connect4/.",
    ),
]
Full = Annotated[
    bool, typer.Option("--full", help="Run the full strength protocols, which take hours.")
]
Repeat = Annotated[float, typer.Option(min=0.001, help="Length of one repeat.")]

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


class _ListOptions(TyperCommand):
    """Reads `--seconds 5 15` as `--seconds 5 --seconds 15`, and likewise `--measures`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt: list[str] = []
        option = None
        for word in args:
            if word.startswith("-") or word in STRENGTH_ROWS:
                option = word if word in ("--seconds", "--measures") else None
            elif option and spelt[-1] != option:
                spelt.append(option)
            spelt.append(word)
        return super().parse_args(ctx, spelt)


def _rows_argument(rows: Iterable[str]) -> Any:
    return typer.Argument(help=f"Default: all of {', '.join(rows)}.")


@app.callback(invoke_without_command=True)
def run_all(context: typer.Context, full: Full = False, data: Data = None, out: Out = OUT) -> None:
    """With no command: the speed comparisons, the calls, and a quick form of the strength rows."""
    if context.invoked_subcommand:
        sources = [context.get_parameter_source(name) for name in context.params]
        if any(source and source.name == "COMMANDLINE" for source in sources):
            raise typer.BadParameter(f"give the options after {context.invoked_subcommand}")
        return
    settings = trials.Settings(full=full, data=data)
    steps = _planned(MAIN_STRENGTH_ROWS, settings)
    with _measuring(out) as bench:
        bench.rows("speed", speed.ROWS, speed.ROWS, speed.Settings(data=data))
        bench.rows("calls", calls.ROWS, calls.ROWS, calls.Settings())
        bench.strength(MAIN_STRENGTH_ROWS, steps, settings)


@app.command("speed")
def run_speed(
    rows: Annotated[list[str] | None, _rows_argument(speed.ROWS)] = None,
    seconds: Repeat = speed.Settings.seconds,
    repeats: Annotated[
        int, typer.Option(min=1, help="Repeats to take the median of.")
    ] = speed.Settings.repeats,
    dqn_steps: Annotated[
        int, typer.Option(min=2000, help="Length of the one DQN run that each side makes.")
    ] = speed.Settings.dqn_steps,
    older_commit: Annotated[
        str | None, typer.Option(help="For install: the commit to compare HEAD with.")
    ] = None,
    data: Data = None,
    out: Out = OUT,
) -> None:
    """Time tdplay and its peers, one core each."""
    if "reading" in (rows or ()) and not (data and (data / TINSLEY_FILE).is_file()):
        raise typer.BadParameter(f"reading needs {TINSLEY_FILE} there", param_hint="--data")
    if "install" in (rows or ()) and not older_commit:
        raise typer.BadParameter("install needs it", param_hint="--older-commit")
    names = _chosen(rows, speed.ROWS)
    settings = speed.Settings(seconds, repeats, dqn_steps, data, older_commit)
    with _measuring(out) as bench:
        bench.rows("speed", speed.ROWS, names, settings)


@app.command("calls")
def run_calls(
    rows: Annotated[list[str] | None, _rows_argument(calls.ROWS)] = None,
    seconds: Repeat = calls.Settings.seconds,
    repeats: Annotated[
        int, typer.Option(min=1, help="Repeats to take the best of.")
    ] = calls.Settings.repeats,
    out: Out = OUT,
) -> None:
    """Time each public feature at a small and a large size, and rank them by a yardstick."""
    names = _chosen(rows, calls.ROWS)
    with _measuring(out) as bench:
        bench.rows("calls", calls.ROWS, names, calls.Settings(seconds, repeats))


@app.command("strength", cls=_ListOptions)
def run_strength(
    rows: Annotated[list[str] | None, _rows_argument(STRENGTH_ROWS)] = None,
    seconds: Annotated[
        list[float] | None,
        typer.Option(
            min=0.01,
            help="One or more training times, each a run of its own. Default: the quick form's "
            f"{trials.QUICK_BUDGETS}, judged on fewer games, or with --full the protocol's.",
        ),
    ] = None,
    seeds: Annotated[
        int | None,
        typer.Option(min=1, help="Agents to train. Default: 3 a game, 1 past 600 s, 10 a task."),
    ] = None,
    first_seed: Annotated[int, typer.Option(min=0, help="Seed of the first agent.")] = 0,
    measures: Annotated[
        list[str] | None,
        typer.Option(
            help="One or more of NAME or NAME:GAMES, or all, or none. A name takes in those that "
            f"add a suffix to it. Default: the curve's, or with --full all. {_MEASURES}."
        ),
    ] = None,
    games: Annotated[
        int | None, typer.Option(min=1, help="Games or positions for each measure and seed.")
    ] = None,
    reuse: Annotated[
        bool,
        typer.Option(
            "--reuse", help="Keep the folder's agents and figures, and add what is lacking."
        ),
    ] = False,
    older_python: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="For older and older-search: a Python with an older tdplay and Numba.",
        ),
    ] = None,
    numba_games: Annotated[
        list[str] | None,
        typer.Option(
            "--numba-game",
            metavar="FILE.py:NAME",
            help="For older; repeatable. Default: the examples of Othello and Breakthrough.",
        ),
    ] = None,
    full: Full = False,
    data: Data = None,
    out: Out = OUT,
) -> None:
    """Train the default agents on two cores and judge them against other programs."""
    if {"older", "older-search"} & set(rows or ()) and not older_python:
        raise typer.BadParameter("older and older-search need it", param_hint="--older-python")
    names = _chosen(rows, STRENGTH_ROWS)
    chosen = dict(_measure(text, names) for text in measures or ())
    settings = trials.Settings(
        tuple(seconds or ()),
        seeds,
        first_seed,
        full,
        data,
        games,
        chosen,
        reuse,
        older_python,
        tuple(numba_games or ()),
    )
    steps = _planned(names, settings)
    with _measuring(out) as bench:
        bench.strength(names, steps, settings)


@app.command("ship")
def run_ship(
    games: Annotated[list[str] | None, typer.Argument(help="Default: every built-in game.")] = None,
    out: Out = OUT,
) -> None:
    """Write the folder's longest run of each game into the package, as its shipped agent."""
    for line in ship.ship(_opened(out), games or []):
        typer.echo(line)


@app.command("report", cls=_ListOptions)
def run_report(
    measures: Annotated[
        list[str] | None, typer.Option(help="Plot these in place of their games' usual ones.")
    ] = None,
    out: Out = OUT,
) -> None:
    """Redraw the tables and the plot from the folder's JSON file."""
    known = dict.fromkeys(name for each in PROTOCOLS.values() for name in each.measures)
    plotted = _chosen(measures, known, "measure") if measures else ()
    if not (store := _opened(out)).file.is_file():
        raise typer.BadParameter(f"there is no {store.file}", param_hint="--out")
    report.write(store, plotted)
    report.print_tables(store.read())


def _chosen(names: list[str] | None, known: Collection[str], kind: str = "row") -> Collection[str]:
    if unknown := [name for name in names or () if name not in known]:
        raise typer.BadParameter(f"no {kind} {', '.join(unknown)}; choose from {', '.join(known)}")
    return dict.fromkeys(names or known)


def _measure(text: str, rows: Iterable[str]) -> tuple[str, int | None]:
    name, colon, games = text.partition(":")
    known = [each for row in rows if row in PROTOCOLS for each in PROTOCOLS[row].measures]
    if name != "none" and not any(trials.is_called(each, name) for each in known):
        raise typer.BadParameter(f"these rows have no measure {name}. {_MEASURES}")
    if colon and not (games.isdecimal() and int(games) > 0):
        raise typer.BadParameter(f"{text} should end in a number of games above 0")
    return name, int(games) if colon else None


def _planned(rows: Iterable[str], settings: trials.Settings) -> list[trials.Step]:
    """Refuses missing data now, not after minutes of measuring."""
    try:
        return [step for row in rows if row in PROTOCOLS for step in trials.plan(row, settings)]
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _opened(out: Path) -> Store:
    store = Store(out)
    try:
        store.read()
    except msgspec.DecodeError as error:
        raise typer.BadParameter(f"cannot read {store.file}: {error}", param_hint="--out") from None
    return store


class _Bench:
    """Measures into a store, and remembers which of its entries this invocation made."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._names: set[str] = set()
        self.failures: dict[str, Exception] = {}

    def rows[Settings](
        self,
        section: str,
        rows: Mapping[str, Callable[[Settings], Iterable[Result]]],
        names: Iterable[str],
        settings: Settings,
    ) -> None:
        for name in names:
            typer.echo(f"Measuring {name}", err=True)
            found: list[Result] = []
            with self._despite_missing_peers(name):
                for result in rows[name](settings):
                    found.append(result)
                    self._store.put_row(f"{section}/{name}", settings, found)
                    self._names.add(f"{section}/{name}")

    def strength(
        self, names: Iterable[str], steps: list[trials.Step], settings: trials.Settings
    ) -> None:
        self.rows("strength", strength.ROWS, [n for n in names if n in strength.ROWS], settings)
        for step in steps:
            with self._despite_missing_peers(step.game):
                for name, line in trials.carry_out(step, settings, self._store, self._names):
                    self._names.add(name)
                    typer.echo(f"{name}: {line}", err=True)

    @contextmanager
    def _despite_missing_peers(self, row: str) -> Iterator[None]:
        try:
            yield
        except (ModuleNotFoundError, EngineError) as error:
            self.failures[row] = error

    def finish(self) -> None:
        results = self._store.read()
        runs = {name: run for name, run in results.runs.items() if name in self._names}
        rows = {name: row for name, row in results.rows.items() if name in self._names}
        report.print_tables(Results(runs, rows))
        report.write(self._store)
        typer.echo(f"All results so far are in {self._store.folder / report.TABLES_FILE}", err=True)


@contextmanager
def _measuring(out: Path) -> Iterator[_Bench]:
    bench = _Bench(_opened(out))
    out.mkdir(parents=True, exist_ok=True)
    try:
        yield bench
    finally:
        bench.finish()  # A failure or Ctrl-C still reports what was measured.
    for row, error in bench.failures.items():
        typer.echo(f"Could not measure {row}: {error}", err=True)
    if bench.failures:
        raise typer.Exit(1)


if __name__ == "__main__":
    app(prog_name="python -m bench")
