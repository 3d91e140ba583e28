"""Writes a Connect-4 agent as one Python file for Kaggle's ConnectX."""

import base64
import io
import re
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from tdplay import games
from tdplay._util.settings import checked
from tdplay._util.system import PathLike, write_atomically
from tdplay.agents import Agent, GameAgent
from tdplay.export._network import Network, network_of
from tdplay.export._probes import cell_sums, tuple_indices
from tdplay.features import NTuples

DEFAULT_SECONDS = 1.0
_Seconds = Annotated[float, Meta(gt=0, le=3600)]


def to_connectx(
    agent: Agent, path: PathLike, *, seconds: float = DEFAULT_SECONDS, note: str = ""
) -> None:
    """Writes a program that needs only NumPy and searches for `seconds` a move, atomically.

    `note` is kept in it as the string `NOTE`.
    """
    seconds, note = checked("seconds", seconds, _Seconds), checked("note", note, str)
    network = network_of(agent)
    if not isinstance(agent, GameAgent) or agent.game is not games.game("connect4"):
        raise ValueError(
            f"a ConnectX program needs an agent for the standard connect4, not for {agent.name}: "
            "export this one as ONNX"
        )
    if network.patterns:
        raise ValueError(
            "a ConnectX program cannot hold a pattern network: export it as ONNX, or let "
            "tdplay.distill teach its values to an MLP"
        )
    constants = {
        "NOTE": note,
        "SECONDS": seconds,
        "VIEW": agent.config.features.view,  # type: ignore[union-attr]
        "ACTIVATIONS": tuple(network.activations),
        "OUTPUT": network.output,
        "ARRAYS": _packed(_arrays(agent, network)),
    }
    template = Path(__file__).with_name("_connectx_template.py").read_text("utf-8")
    # One pass, and only literals, so that no text can become code.
    program = re.sub(
        rf"^({'|'.join(constants)}) = .*",
        lambda line: f"{line[1]} = {constants[line[1]]!a}",
        template,
        flags=re.MULTILINE,
    )
    write_atomically(path, program.encode("ascii"))


def _arrays(agent: GameAgent, network: Network) -> dict[str, Any]:
    (weight, bias), *later = network.layers
    if isinstance(agent.config.features, NTuples):
        first, offsets = tuple_indices(agent.backend)
    else:
        # Each cell acts as a tuple of its own, since an empty one turns on no input.
        sums = cell_sums(agent.backend, weight)
        sides, cells, states, width = sums.shape
        weight = sums.reshape(-1, width)
        first = states * np.arange(sides * cells, dtype=np.int32).reshape(sides, cells)
        offsets = (
            np.eye(cells, dtype=np.int32)[:, None] * np.arange(states, dtype=np.int32)[:, None]
        )
    arrays: dict[str, Any] = {"first": first, "offsets": offsets}
    for index, layer in enumerate([(weight, bias), *later]):
        arrays[f"weight{index}"], arrays[f"bias{index}"] = layer
    return arrays


def _packed(arrays: dict[str, Any]) -> str:
    archive = io.BytesIO()
    np.savez_compressed(archive, **arrays)
    return base64.b64encode(archive.getvalue()).decode()
