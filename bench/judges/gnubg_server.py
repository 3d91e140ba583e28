"""Answers each line "OPPONENT POSITION-ID DIE DIE" with a move. It runs under Python 3.11-3.13."""

import sys

import gnubg_nn

for line in sys.stdin:
    opponent, position_id, one, other = line.split()
    turn = gnubg_nn.board_from_position_id(position_id), int(one), int(other)
    if opponent == "pubeval":
        stops = [point + 1 for point in gnubg_nn.pub_best_move(*turn)]  # it counts from 0
        steps = zip(stops[::2], stops[1::2], strict=True)
    else:
        steps = gnubg_nn.best_move(*turn, n=0)
    print(" ".join(f"{start}/{end}" for start, end in steps) or "pass", flush=True)
