"""An agent's model as the arrays that an exported program reads."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdplay import _core
from tdplay._backends.value_models import NativeModel
from tdplay.agents import GameAgent
from tdplay.export._network import Network, network_of
from tdplay.export._patterns import PatternLayer
from tdplay.export._probes import cell_sums, tuple_indices
from tdplay.features import NTuples, OneHot, Unary
from tdplay.games import Position
from tdplay.games.user_games import small_game
from tdplay.models import Table

type Arrays = dict[str, NDArray[Any]]


def arrays_of(agent: GameAgent) -> tuple[Arrays, Network]:
    board = agent.backend
    highest = {"highest": np.array(board.view.states, np.uint8) - np.uint8(1)}
    if isinstance(agent.config.model, Table) and (small := small_game(agent.game)):
        return _listed(agent, small.starts) | highest, Network([], [], "identity")
    network = network_of(agent)
    (weight, bias), *later = network.layers
    arrays: Arrays = {}
    if isinstance(agent.config.features, NTuples):
        arrays["first"], arrays["offsets"] = tuple_indices(board)
    else:
        # A row for each state of each cell, since an empty one turns on no input.
        sums = cell_sums(board, weight)
        sums = sums if getattr(agent.config.features, "per_side", False) else sums[:1]
        sides, cells, states, width = sums.shape
        weight = sums.reshape(-1, width)
        first = states * np.arange(sides * cells, dtype=np.int32).reshape(sides, cells)
        arrays["first"] = first[np.arange(agent.game.players) % sides]
    for index, layer in enumerate([(weight, bias), *later]):
        arrays[f"weight{index}"], arrays[f"bias{index}"] = layer
    patterns = _patterns(agent, network.patterns) if network.patterns else {}
    return arrays | highest | patterns, network


def _listed(agent: GameAgent, positions: list[Position]) -> Arrays:
    """A table's values for each position, by its cells and its mover, and a last row of zeros."""
    board = agent.backend
    distinct = set(positions)  # those near the opening are listed many times
    distinct |= {each.play(move) for each in distinct for move in each.legal_moves()}
    seen = _core.observe([each.native for each in distinct], board.view_index)
    seen = np.unique(seen.reshape(-1, board.view.observation_size), axis=0)
    worth = np.pad(NativeModel(board).rows(seen).predict(), ((0, 1), (0, 0)))
    return {"known": seen[:, : len(board.view.states) + 1], "worth": worth}


def _patterns(agent: GameAgent, layer: PatternLayer) -> Arrays:
    """A pattern's number is linear in its cells' states, so state 1 gives each cell's digit."""
    features = agent.config.features
    assert isinstance(features, OneHot | Unary)
    table, inputs = features.input_table(agent.game)
    cell_of_input = np.full(agent.game.players * inputs, -1)
    for cell, states in enumerate(table):
        for row, _ in states[1] if len(states) > 1 else ():
            cell_of_input[row] = cell
    members = np.where(layer.amounts != 0, cell_of_input[layer.inputs], -1)
    order = np.argsort(-members, axis=2)[..., : max(1, (members >= 0).sum(axis=2).max())]
    members, digits = (np.take_along_axis(each, order, 2) for each in (members, layer.amounts))
    return {
        "empty": layer.on_empty_board.astype(np.int32),
        "members": members.clip(0).astype(np.int16),
        "digits": (digits * (members >= 0)).astype(np.int32),
        "row_of_number": layer.row_of_number,
        "embeddings": layer.embeddings,
        "places": layer.places,
        "gains": layer.gains,
        "pooled": layer.pooled,
    }
