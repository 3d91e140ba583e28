"""Answers each line of moves with the next move."""

import sys

from tdplay.export.templates.player import choose, state_after

if __name__ == "__main__":
    for line in sys.stdin:
        print(choose(state_after(line.split()))[0].replace(" ", "_"), flush=True)
