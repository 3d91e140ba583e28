"""Fresh interpreters that can import the helpers in this folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent


def is_installed(program):
    return bool(shutil.which(program) or shutil.which(program, path="/usr/games"))


def start_python(code, *arguments, **environment):
    preamble = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
    return subprocess.Popen(
        [sys.executable, "-c", preamble + dedent(code), *map(str, arguments)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        text=True,
    )


def run_python(code, *arguments, **environment):
    """What the code prints."""
    with start_python(code, *arguments, **environment) as process:
        output, _ = process.communicate()
    assert process.returncode == 0
    return output.strip()
