"""How commands keep from losing files, and work that Ctrl-C cuts short."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from tdplay._util.guards import Interrupted, sole_writer, stop_requests

INTERRUPTED = 130

OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace a file that exists.")]


@contextmanager
def claimed(path: Path, overwrite: bool, cure: str = "--overwrite") -> Iterator[None]:
    """Refuses before the work, and keeps other commands from the file until it is written."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder: give the name of a file")
    with sole_writer(path):
        if path.exists() and not overwrite:
            raise ValueError(f"{path} exists: pass {cure}, or choose another name")
        yield


@contextmanager
def whole_or_partial[T](work: Callable[[], T]) -> Iterator[tuple[T, bool]]:
    """The result, and whether Ctrl-C cut it short. No signal disturbs the block that saves it."""
    stopped = False
    try:
        result = work()
    except Interrupted as stop:
        result, stopped = stop.done, True
    with stop_requests(may_interrupt=False):
        if stopped:
            print("Stopped early.", flush=True)
        yield result, stopped
    if stopped:
        raise typer.Exit(INTERRUPTED)
