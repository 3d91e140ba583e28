"""Adds agents in the current file format. From tests/: python -m saved.add"""

import copy
import json
from pathlib import Path

from agents import small_agent, trained
from tdplay._agent_file import VERSION
from tdplay.callbacks import Every


def add(name, agent):
    path = Path(__file__).with_name(f"v{VERSION}-{name}.safetensors")
    if path.exists():
        return
    agent.save(path)
    positions = map(agent.game.position, ["", "5", "41", "3745", "12653"])
    expected = {
        "games": agent.games,
        "steps": agent.steps,
        "games_left": copy.deepcopy(agent).resume(progress=False).games,
        "values": {position.notation: agent.analyze(position) for position in positions},
    }
    path.with_suffix(".json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    add("table", trained(small_agent("table"), games=5000))
    add("ntuples", trained(small_agent("ntuples", "connect4"), games=2000))
    stop = [Every(lambda agent, report: True, games=200)]
    add("mlp-unfinished", trained(small_agent("mlp-replay", "connect4"), games=300, callbacks=stop))
