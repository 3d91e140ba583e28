"""The `tdplay` command. A new command is one module here, and one entry in `_COMMANDS`."""

import signal
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from tdplay import _core
from tdplay._backends.training import DivergenceError
from tdplay._util.guards import handling
from tdplay._version import __version__
from tdplay.cli import (
    analyze,
    check,
    engine,
    evaluate,
    export,
    fit,
    match,
    play,
    plot,
    presets,
    record,
    review,
    sweep,
    train,
)

_COMMANDS = (
    train.train,
    evaluate.evaluate,
    match.match,
    play.play,
    analyze.analyze,
    review.review,
    engine.engine,
    record.record,
    fit.fit,
    export.export,
    check.check,
    sweep.sweep,
    plot.plot,
    presets.presets,
)
_USER_ERRORS = (ValueError, OSError, MemoryError, DivergenceError)

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in _COMMANDS:
    app.command()(_command)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Train agents for board games and single-agent tasks, test them and play against them."""
    if version:
        print(f"tdplay {__version__} ({_core.level} build)")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Runs a command and exits. A user's mistake is one line, and never a traceback."""
    try:
        # A scheduler's SIGTERM gets the same chance to save as Ctrl-C.
        with handling(signal.default_int_handler, signal.SIGTERM):
            sys.exit(app(arguments, prog_name="tdplay", standalone_mode=False) or 0)
    except _USER_ERRORS as error:
        if isinstance(error, OSError) and error.filename:
            _fail(f"{error.filename}: {error.strerror}", 1)
        _fail(str(error) or type(error).__name__, 1)
    except Exception as error:
        # Usage errors have no public base class that every supported Typer shares.
        if not hasattr(error, "format_message"):
            raise
        _fail(error.format_message(), 2)


def _fail(message: str, status: int) -> NoReturn:
    print("error:", *message.splitlines(), file=sys.stderr)
    sys.exit(status)
