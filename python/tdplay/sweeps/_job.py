"""One run, in a form that can go to another machine, and its files coming back."""

import hashlib
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from tdplay import runs
from tdplay._util.system import write_atomically

# A run's files by name, or why it failed.
Outcome = dict[str, bytes] | str

# The digest that each file had when this process first used it. A game is imported only once, so
# a worker that outlives an edit must take the new rules from another path.
_first_used: dict[Path, str] = {}


class Attachment(msgspec.Struct, frozen=True):
    """A file that a setting names: a user's game, or an opponent."""

    path: str
    contents: bytes
    suffix: str = ""  # the ":Name" of a game

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.contents).hexdigest()

    def unpacked(self, scratch: Path) -> str:
        """The setting's value on this machine."""
        path = Path(self.path)
        # The original is preferred, since it may use files that lie beside it.
        is_here = path.is_file() and path.read_bytes() == self.contents
        if not (is_here and _first_used.setdefault(path, self.digest) == self.digest):
            path = scratch / self.digest[:16] / path.name
            write_atomically(path, self.contents)
        return f"{path}{self.suffix}"


class Job(msgspec.Struct, frozen=True):
    name: str  # of its run folder
    point: dict[str, Any]  # its values of the grid's settings
    settings: dict[str, Any]  # all of them, as in config.toml
    attachments: dict[str, Attachment]


def execute(job: Job, scratch: Path | None = None, stop: Path | None = None) -> Outcome:
    """Trains in `scratch`, from any checkpoint there, until done or until the file `stop` exists.

    A worker that may not see the sweep's folder gets neither, and uses a temporary one.
    """
    try:
        with ExitStack() as stack:
            if scratch is None:
                scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tdplay-")))
            here = {name: file.unpacked(scratch) for name, file in job.attachments.items()}
            folder, settings = scratch / "run", job.settings | here
            try:
                run = stack.enter_context(runs.reopen(folder, settings))
            except FileNotFoundError, ValueError:  # none yet, or its opponent has moved
                run = stack.enter_context(runs.create(folder, settings, overwrite=True))
            run.train(
                callbacks=[lambda *_: bool(stop and stop.exists())], progress=False, curve=False
            )
            if run.remaining:
                raise KeyboardInterrupt
            return {name: (folder / name).read_bytes() for name in (runs.AGENT, runs.METRICS)}
    except (Exception, SystemExit) as error:
        # The checkpoint that a DivergenceError names is not kept.
        return f"{type(error).__name__}: {str(error).partition('. The last good checkpoint')[0]}"
