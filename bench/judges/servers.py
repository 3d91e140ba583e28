"""Opponents that run as programs, and answer each line of input with one line."""

import os
import subprocess
from functools import cache
from pathlib import Path

type Command = tuple[str | Path, ...]


def ask(command: Command, *question: object, folder: Path | None = None) -> str:
    server = _server(command, folder, os.getpid())
    assert server.stdin and server.stdout
    print(*question, file=server.stdin, flush=True)
    if not (answer := server.stdout.readline()):
        raise RuntimeError(f"{command[0]} has stopped")
    return answer.strip()


@cache
def _server(command: Command, folder: Path | None, owner: int) -> subprocess.Popen[str]:
    """Each process has its own, which ends when its input closes."""
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True)
