"""The agents that come with tdplay: their settings, and their weights at low precision."""

from importlib.resources import files
from typing import Any

import msgspec
import numpy as np

from tdplay import games
from tdplay._util import quantized
from tdplay._util.settings import parsed, plain
from tdplay.agents import _agent_file
from tdplay.agents._agent import GameAgent, untrained

SUFFIX = ".npz.xz"
_VERSION = 1
_FOLDER = files("tdplay") / "shipped"


def pretrained(name: Any) -> GameAgent:
    """A strong agent for a built-in game on its standard board. It can be trained further."""
    game = games.game(name)
    file = _FOLDER / f"{game.name}{SUFFIX}"
    if not (game.is_built_in and file.is_file()):
        raise ValueError(
            f"no agent comes with tdplay for {game.name}, only for the standard boards of "
            f"{games.names()}: train one"
        )
    arrays = quantized.unpacked(file.read_bytes())
    if arrays.pop("version") != _VERSION:
        raise ValueError(f"{file} is of another version: install tdplay again")
    header = parsed(msgspec.json.decode(arrays.pop("header").tobytes()), _agent_file.Header)
    arrays["rows"] = arrays.pop("gaps").cumsum(dtype=np.uint32)
    agent = untrained(header, None)
    _agent_file.restore(agent.backend, _agent_file.Snapshot(header, arrays), with_slots=False)
    assert isinstance(agent, GameAgent)
    return agent


def shipped_form(agent: GameAgent, bits: float, most_rows: int | None = None) -> bytes:
    """Past `most_rows`, the first layer keeps those that training has changed the most."""
    arrays = _agent_file.copied_arrays(agent.backend)
    if most_rows and len(arrays["rows"]) > most_rows:
        use = arrays.get("layer0.weight.slot1", arrays["layer0.weight"])
        kept = np.sort(np.argpartition(-abs(use).sum(axis=1), most_rows)[:most_rows])
        arrays |= {name: arrays[name][kept] for name in ("rows", "layer0.weight")}
    arrays = {name: array for name, array in arrays.items() if ".slot" not in name}
    gaps = np.diff(arrays.pop("rows"), prepend=np.uint32(0))
    header = _agent_file.header_of(agent.backend)
    header.run, header.counters.adam_updates = None, 0  # the optimiser starts afresh
    text = np.frombuffer(msgspec.json.encode(plain(header)), np.uint8)
    extras = dict(header=text, gaps=gaps, version=np.array(_VERSION), pending=text[:0])
    return quantized.packed(arrays | extras, bits)
