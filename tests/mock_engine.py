"""An engine that gives scripted answers and logs what it is told: PROTOCOL LOG ANSWER..."""

import os
import sys
import time
from itertools import cycle
from pathlib import Path

protocol, log, *answers = sys.argv[1:]
answers = cycle(answers)
Path(f"{log}.pid").write_text(str(os.getpid()))
UCI_OPTIONS = """id name Mock
option name Skill Level type spin default 1 min 0 max 9
option name Ponder type check default false
option name UCI_Variant type combo default chess var chess var breakthrough var othello
uciok"""


def choose():
    match answer := next(answers):
        case "die":
            sys.exit("out of memory")
        case "hang":
            Path(f"{log}.thinking").touch()
            time.sleep(60)
        case "flood":
            while True:
                print("info string still thinking")
    return answer


def gtp(line):
    if line.startswith("genmove"):
        return f"= {choose()}\r\n\r"
    # As Hex engines do, it has a column i, and so no l on a board of 11.
    if line.endswith((" pass", " l1")) or line == "nonsense":
        return "? no\n"
    return "= play\ngenmove\n" if line == "list_commands" else "=\n"


def uci(line):
    if line.startswith("go"):
        return f"info depth 1\nbestmove {choose()} ponder a1a1"
    return {"uci": UCI_OPTIONS, "isready": "readyok"}.get(line)


print("A banner", flush=True)
for line in map(str.strip, sys.stdin):
    with Path(log).open("a") as file:
        print(line, file=file)
    if line == "quit":
        break
    if reply := {"gtp": gtp, "uci": uci}[protocol](line):
        print(reply, flush=True)
