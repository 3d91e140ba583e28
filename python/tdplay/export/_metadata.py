"""What an ONNX file says about its inputs, so that they can be computed without tdplay."""

from typing import Any

import msgspec
import numpy as np

from tdplay._util.settings import plain
from tdplay._version import __version__
from tdplay.agents import Agent, GameAgent
from tdplay.export._probes import tuple_indices
from tdplay.features import NTuples, OneHot, Tesauro, Unary

_TASK_ENCODING = (
    "A row of inputs is agent.encode(observation): the observation that tdplay.task describes, "
    "through the encoder that tdplay.features describes."
)
_SCALING = (
    " A continuous number x at place i becomes (x - tdplay.scaling[0][i]) * tdplay.scaling[1][i], "
    "clipped to within 10 of 0."
)
_CELLS = (
    "Cells are seen by the side to move, in the view that tdplay.features names; tdplay.states "
    "counts each cell's states. The mover is 0 for the first player and 1 for the second. "
)
_TUPLE_ENCODING = _CELLS + (
    "A row of indices starts as tdplay.first[mover]. For every cell, each [column, amount] in "
    "tdplay.additions[cell][state] adds amount to that column."
)
_CELL_ENCODING = _CELLS + (
    "A row of inputs starts as zeros. For every cell, each [column, amount] in "
    "tdplay.additions[cell][state] adds amount at column + mover * tdplay.side_stride."
)


def metadata(agent: Agent) -> dict[str, str]:
    """Every value is JSON."""

    entries = {
        "version": __version__,
        "name": agent.name,
        "features": plain(agent.config.features),
        "model": plain(agent.config.model),
    }
    if isinstance(agent, GameAgent):
        entries |= {"states": agent.backend.view.states, **_board_encoding(agent)}
    else:
        entries |= {"encoding": _TASK_ENCODING, "task": plain(agent.spec)}
        if (scaling := agent.backend.statistics().get("inputs.scaling")) is not None:
            entries |= {"encoding": _TASK_ENCODING + _SCALING, "scaling": scaling.tolist()}
    return {f"tdplay.{key}": msgspec.json.encode(value).decode() for key, value in entries.items()}


def _board_encoding(agent: GameAgent) -> dict[str, Any]:
    features, board = agent.config.features, agent.backend
    if isinstance(features, NTuples):
        first, offsets = tuple_indices(board)
        additions = [
            [[(int(at), int(row[at])) for at in np.flatnonzero(row)] for row in cell[:count]]
            for cell, count in zip(offsets, board.view.states, strict=True)
        ]
        return {"encoding": _TUPLE_ENCODING, "first": first.tolist(), "additions": additions}
    assert isinstance(features, OneHot | Unary | Tesauro)
    table, inputs = features.input_table(agent.game)
    return {"encoding": _CELL_ENCODING, "additions": table, "side_stride": board.inputs() - inputs}
