"""The models, optimisers and learners again, in plain double-precision NumPy."""

from itertools import pairwise

import numpy as np

from boards import successors
from tdplay import features, models, optimizers

ACTIVATIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "gated": lambda x: np.maximum(x[: len(x) // 2], 0) * x[len(x) // 2 :],
}


def softmax(x):
    weights = np.exp(x - np.max(x))
    return weights / weights.sum()


class Network:
    """A copy of an agent's model that scores each position from scratch."""

    def __init__(self, agent):
        self.config = agent.config
        self.highest_score = 3 if agent.name == "backgammon" else 1
        self.weights = {name: array.astype(float) for name, array in agent.weights().items()}

    def inputs(self, position):
        [encoded] = self.config.features.encode([position])
        if isinstance(self.config.features, features.NTuples):
            return np.bincount(encoded, minlength=len(self.weights["layer0.weight"]))
        return encoded

    def first_sums(self, x):
        return x @ self.weights["layer0.weight"]

    def raw(self, x):
        model, weights = self.config.model, self.weights
        if isinstance(model, models.Linear):
            return self.first_sums(x)
        for layer in range(len(model.hidden)):
            x = x @ weights[f"layer{layer}.weight"] if layer else self.first_sums(x)
            x = x + weights[f"layer{layer}.bias"][0]
            x = ACTIVATIONS["relu" if layer and model.activation == "gated" else model.activation](
                x
            )
        return weights["output.weight"] @ x + weights["output.bias"][0]

    def output(self, x):
        raw = self.raw(x)
        if self.config.model.output == "outcomes":
            return softmax(raw) @ np.arange(-self.highest_score, self.highest_score + 1)
        if self.config.model.output == "identity":
            return raw[0]
        return self.highest_score * np.tanh(raw[0])

    def value(self, position):
        """For the side to move."""
        if position.outcome is not None:
            return position.outcome
        return self.output(self.inputs(position))

    def loss(self, x, target):
        """`target` is a value from 0 to 1: that chance of a win, and otherwise a draw."""
        if self.config.model.output == "outcomes":
            return -np.log(softmax(self.raw(x))) @ [0, 1 - target, target]
        value = self.output(x)
        if self.config.model.output == "logistic":
            return -((1 + target) * np.log1p(value) + (1 - target) * np.log1p(-value)) / 2
        return (target - value) ** 2 / 2

    def gradient(self, function):
        """Of `function()` by each weight, by central differences."""
        gradient = {name: np.zeros_like(array) for name, array in self.weights.items()}
        for name, array in self.weights.items():
            for index, weight in np.ndenumerate(array):
                array[index] = weight + 1e-6
                above = function()
                array[index] = weight - 1e-6
                gradient[name][index] = (above - function()) / 2e-6
                array[index] = weight
        return gradient


def optimizer_step(optimizer, gradient, first, second, count):
    """The change for a step size of 1, and the two numbers that a weight remembers."""
    match optimizer:
        case optimizers.Momentum(decay=decay):
            first = decay * first + gradient
            return first, first, second
        case optimizers.Adagrad(epsilon=epsilon):
            second = second + gradient**2
            return gradient / (np.sqrt(second) + epsilon), first, second
        case optimizers.Adam(decay=decay, square_decay=square_decay, epsilon=epsilon):
            first = decay * first + (1 - decay) * gradient
            second = square_decay * second + (1 - square_decay) * gradient**2
            size = np.sqrt(second / (1 - square_decay**count))
            return first / (1 - decay**count) / (size + epsilon), first, second
        case optimizers.TemporalCoherence(sharpness=sharpness):
            rate = np.divide(abs(first), second, out=np.ones_like(first), where=second > 0)
            rate = np.exp(sharpness * (rate - 1)) if sharpness else rate
            return rate * gradient, first + gradient, second + abs(gradient)
    return gradient, first, second


class Learner(Network):
    """Self-play in negamax form, for a value output with a squared error."""

    def __init__(self, agent):
        super().__init__(agent)
        self.settings = self.config.learner
        self.memory = {name: np.zeros((2, *w.shape)) for name, w in self.weights.items()}
        self.updates = 0

    def update(self, error, gradient, active):
        self.updates += 1
        for name, weights in self.weights.items():
            rows = active if name == "layer0.weight" else slice(None)
            first, second = self.memory[name]
            change, first[rows], second[rows] = optimizer_step(
                self.settings.optimizer,
                error * gradient[name][rows],
                first[rows],
                second[rows],
                self.updates,
            )
            shrinkage = getattr(self.settings.optimizer, "shrinkage", 0)
            weights[rows] *= 1 - self.settings.step_size * shrinkage / np.sqrt(self.updates)
            weights[rows] += self.settings.step_size * change

    def slope(self, position):
        x = self.inputs(position)
        return self.gradient(lambda: self.output(x)), x != 0

    def decide(self, position, chosen):
        """The value to bootstrap from, and whether the move breaks the line of credit."""
        played = -self.value(chosen)
        if self.settings.exploration == "learn":
            return played, False
        best = max(-self.value(child) for child in successors(position))
        return best, played < best

    def learn_with_traces(self, afterstates):
        discount, trace, active = self.settings.discount, {}, False
        for position, chosen in pairwise(afterstates):
            bootstrap, explored = self.decide(position, chosen)
            if not (explored and self.settings.exploration == "skip"):
                gradient, inputs = self.slope(position)
                decay = -discount * self.settings.lam
                trace = {name: decay * trace.get(name, 0) + g for name, g in gradient.items()}
                active = active | inputs
                self.update(discount * bootstrap - self.value(position), trace, active)
            if explored:
                trace, active = {}, False

    def learn_from_returns(self, afterstates):
        lam, later, samples = getattr(self.settings, "lam", 1), afterstates[-1].outcome, []
        for chosen, position in pairwise(reversed(afterstates)):
            bootstrap, explored = self.decide(position, chosen)
            if explored and self.settings.exploration == "skip":
                later = self.value(position)
                continue
            weight = 0 if explored else lam
            later = self.settings.discount * ((1 - weight) * bootstrap - weight * later)
            samples.append((position, later))
        for position, target in samples:
            self.update(target - self.value(position), *self.slope(position))


def assert_same_weights(agent, network, tolerance=2e-5):
    for name, weights in agent.weights().items():
        np.testing.assert_allclose(weights, network.weights[name], atol=tolerance, err_msg=name)
