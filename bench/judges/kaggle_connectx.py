"""Plays a ConnectX program against Kaggle's negamax, and prints the games' results as JSON.

It is run as a script, and does not need tdplay: PROGRAM GAMES_PER_SEAT SEED
"""

import json
import random
import sys
from typing import Any

from kaggle_environments import make


def play(program: str, seat: int) -> dict[str, Any]:
    env = make("connectx")
    ending = env.run([program, "negamax"] if seat == 0 else ["negamax", program])[-1]
    return {
        "seat": seat,
        "won": ending[seat].reward == 1,
        "fault": any(side.status != "DONE" for side in ending),
        "longest": max(step[seat].get("duration", 0) for step in env.logs if len(step) > seat),
    }


if __name__ == "__main__":
    program, per_seat, seed = sys.argv[1:]
    random.seed(int(seed))  # negamax breaks its ties with this generator
    print(json.dumps([play(program, seat) for seat in (0, 1) * int(per_seat)]))
