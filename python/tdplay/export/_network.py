"""An agent's model as plain arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tdplay.agents import Agent
from tdplay.export._patterns import PatternLayer, pattern_layer
from tdplay.models import MLP, Linear, Table

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Network:
    """Each layer is `inputs @ weight + bias`, and one of the `activations` comes between layers."""

    layers: list[tuple[Floats, Floats]]
    activations: list[str]
    output: str
    patterns: PatternLayer | None = None  # adds to the sums of the first layer


def network_of(agent: Agent) -> Network:
    if not isinstance(agent, Agent):
        raise TypeError(f"only an agent can be exported, not {agent!r}")
    model = agent.config.model
    if not isinstance(model, Linear | MLP):
        raise ValueError(
            "only linear models and networks can be exported, and this agent's is a "
            f"{'table' if isinstance(model, Table) else 'regressor'}: "
            "tdplay.distill can teach its values to one of those"
        )
    if agent.backend.needs_support() and not agent.steps:
        raise ValueError(
            "this agent acts only as its log supports, which its weights alone do not say: "
            "train it in its environment, or fit it to a log that shows every action"
        )
    weights = agent.weights()
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise ValueError("this agent cannot be exported: some weights are not finite numbers")
    if isinstance(model, Linear):
        only = weights["layer0.weight"]
        return Network([(only, np.zeros(only.shape[1], np.float32))], [], str(model.output))
    layers = [
        (weights[f"layer{index}.weight"], weights[f"layer{index}.bias"].ravel())
        for index in range(len(model.hidden))
    ]
    layers.append((weights["output.weight"].T, weights["output.bias"].ravel()))
    later = "relu" if model.activation == "gated" else model.activation
    activations: list[str] = [model.activation, *[later] * (len(model.hidden) - 1)]
    board = agent.backend.patterns
    patterns = pattern_layer(board, weights) if board else None
    return Network(layers, activations, str(model.output), patterns)
