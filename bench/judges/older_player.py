"""Answers each line "DEPTH SECONDS MOVE..." with a saved agent's move. A limit of 0 is none.

It runs under an older tdplay.
"""

import sys

import tdplay

agent = tdplay.load(sys.argv[1])
for line in sys.stdin:
    depth, seconds, *moves = line.split()
    position = agent.game.start()
    for move in moves:
        position = position.play(move)
    print(
        agent.move(position, depth=int(depth) or None, seconds=float(seconds) or None), flush=True
    )
