"""GNU Backgammon's own program, which runs a script in its embedded Python."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

_SCRIPT = Path(__file__).with_name("gnubg_script.py")


def ask(job: str, **arguments: object) -> Any:
    """Calls a function of the script, in a home with no saved settings."""
    if not (program := shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games")):
        raise ModuleNotFoundError("GNU Backgammon is missing: apt install gnubg")
    with tempfile.TemporaryDirectory() as home:
        Path(home, "question.json").write_text(json.dumps([job, arguments]))
        command = [program, "--tty", "--quiet", "--no-rc", f"--python={_SCRIPT}"]
        # It prints the result of a rollout only to a terminal.
        ours, theirs = os.openpty()
        streams: dict[str, Any] = dict(stdin=theirs, stdout=theirs, stderr=theirs)
        with subprocess.Popen(command, cwd=home, env={"HOME": home}, **streams):
            os.close(theirs)
            printed = "".join(_lines(ours))
        if not (answer := Path(home, "answer.json")).exists():
            raise RuntimeError(f"GNU Backgammon gave no answer: {printed[-2000:]}")
        return json.loads(answer.read_text()), printed


def _lines(terminal: int) -> Iterator[str]:
    with open(terminal, errors="replace") as file, suppress(OSError):  # which is how it ends
        yield from file
