"""Builds the ONNX model of an agent. Importing this needs the onnx package."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper

from tdplay.agents import Agent, GameAgent, TaskAgent
from tdplay.export._network import Network
from tdplay.export._patterns import PatternLayer
from tdplay.features import NTuples

# Old enough for any runtime in use; the onnx package would choose its newest.
_OPSET, _IR_VERSION = 13, 7


class _Graph:
    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []
        self._outputs: list[Any] = []

    def input(self, name: str, kind: int, width: int) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, ["batch", width]))
        return name

    def output(self, name: str, source: str, *widths: int) -> None:
        self._nodes.append(helper.make_node("Identity", [source], [name]))
        shape: list[str | int] = ["batch", *widths]
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))

    def constant(self, value: ArrayLike, kind: type = np.float32) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value, kind), name))
        return name

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator.lower()}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def row_sums(self, source: str, axis: int = 1) -> str:
        return self.apply("ReduceSum", source, self.constant([axis], np.int64), keepdims=0)

    def look_up(self, table: NDArray[Any], indices: str) -> str:
        return self.apply("Gather", self.constant(table, table.dtype.type), indices)

    def columns(self, source: str, first: int, count: int) -> str:
        start, end, axis = (self.constant([at], np.int64) for at in (first, first + count, 1))
        return self.apply("Slice", source, start, end, axis)

    def model(self) -> ModelProto:
        return helper.make_model(
            helper.make_graph(self._nodes, "agent", self._inputs, self._outputs, self._constants),
            producer_name="tdplay",
            opset_imports=[helper.make_opsetid("", _OPSET)],
            ir_version=_IR_VERSION,
        )


def onnx_model(agent: Agent, network: Network, metadata: dict[str, str]) -> ModelProto:
    graph = _Graph()
    raw = _add_layers(graph, agent, network)
    if isinstance(agent, TaskAgent):
        _add_task_outputs(graph, raw, agent)
    else:
        _add_game_outputs(graph, raw, network.output, agent.game.native.max_score())
    model = graph.model()
    helper.set_model_props(model, metadata)
    return model


def _add_layers(graph: _Graph, agent: Agent, network: Network) -> str:
    (weight, bias), *later = network.layers
    if isinstance(agent, GameAgent) and isinstance(agent.config.features, NTuples):
        indices = graph.input("indices", TensorProto.INT64, agent.backend.encoder.active())
        sums = graph.row_sums(graph.look_up(weight, indices))
    else:
        inputs = graph.input("inputs", TensorProto.FLOAT, len(weight))
        sums = graph.apply("MatMul", inputs, graph.constant(weight))
        if network.patterns:
            pooled = _add_patterns(graph, inputs, len(weight), network.patterns)
            sums = graph.apply("Add", sums, pooled)
    sums = graph.apply("Add", sums, graph.constant(bias))
    for activation, (weight, bias) in zip(network.activations, later, strict=True):
        if activation == "gated":
            gates, factors = (graph.columns(sums, at, len(weight)) for at in (0, len(weight)))
            units = graph.apply("Mul", graph.apply("Relu", gates), factors)
        else:
            units = graph.apply(activation.capitalize(), sums)
        sums = graph.apply("Gemm", units, graph.constant(weight), graph.constant(bias))
    return sums


def _add_patterns(graph: _Graph, inputs: str, width: int, layer: PatternLayer) -> str:
    whole = graph.apply("Cast", inputs, to=TensorProto.INT64)
    digits = graph.apply("Gather", whole, graph.constant(layer.inputs, np.int64), axis=1)
    added = graph.row_sums(graph.apply("Mul", digits, graph.constant(layer.amounts, np.int64)), 3)
    numbers = graph.apply("Add", added, graph.constant(layer.on_empty_board, np.int64))
    embeddings = graph.look_up(layer.embeddings, graph.look_up(layer.row_of_number, numbers))

    # The side is 1 if one of the second player's own inputs is on.
    side_of_input = np.arange(width) * len(layer.places) // width
    second = graph.apply("MatMul", inputs, graph.constant(side_of_input))
    side = graph.apply("Cast", graph.apply("Sign", second), to=TensorProto.INT64)

    sums = graph.apply("Add", graph.row_sums(embeddings, 2), graph.look_up(layer.places, side))
    channels = graph.apply("Mul", graph.apply("Relu", sums), graph.look_up(layer.gains, side))
    pooled = graph.apply("ReduceSum", channels, graph.constant([1], np.int64))
    return graph.row_sums(graph.apply("MatMul", pooled, graph.look_up(layer.pooled, side)))


def _add_game_outputs(graph: _Graph, raw: str, output: str, max_score: float) -> None:
    if output == "outcomes":
        scores = np.arange(-max_score, max_score + 1)
        chances = graph.apply("Softmax", raw)
        graph.output("value", graph.row_sums(graph.apply("Mul", chances, graph.constant(scores))))
        graph.output("outcomes", chances, len(scores))
        return
    if output != "identity":
        raw = graph.apply("Mul", graph.apply("Tanh", raw), graph.constant(max_score))
    graph.output("value", graph.row_sums(raw))


def _add_task_outputs(graph: _Graph, raw: str, agent: TaskAgent) -> None:
    task = agent.backend
    width = 1 if task.bootstrap == "state" else agent.spec.actions
    estimates = graph.apply("Reshape", raw, graph.constant([0, task.estimates, width], np.int64))
    mean = graph.apply("Mul", graph.row_sums(estimates), graph.constant(task.sign / task.estimates))
    values = graph.apply("Add", mean, graph.constant(task.learner.initial))
    if task.bootstrap == "state":
        graph.output("value", graph.row_sums(values))
    else:
        graph.output("values", values, width)
