"""A PyTorch module as a regressor. torch is imported only when one is made."""

from importlib import import_module
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tdplay._util.settings import Count, checked


class TorchRegressor:
    """Fits a module with one output by squared error, with `optimizer` or else Adam."""

    def __init__(self, module: Any, optimizer: Any = None, *, batch_size: int = 256) -> None:
        self.module = module
        self.optimizer = optimizer or import_module("torch").optim.Adam(module.parameters())
        self.batch_size: int = checked("batch_size", batch_size, Count)

    def partial_fit(self, inputs: NDArray[Any], targets: NDArray[Any]) -> Self:
        """Makes one pass over the rows, in the order given."""
        self.module.train()
        batches = (self._tensor(each).split(self.batch_size) for each in (inputs, targets))
        for rows, wanted in zip(*batches, strict=True):
            outputs = self.module(rows)
            if outputs.numel() != len(rows):
                raise ValueError(
                    f"the module returned shape {tuple(outputs.shape)} for {len(rows)} rows; "
                    "it must return one value for each"
                )
            self.optimizer.zero_grad()
            (outputs.reshape(-1) - wanted).square().mean().backward()
            self.optimizer.step()
        return self

    fit = partial_fit

    def predict(self, inputs: NDArray[Any]) -> NDArray[np.float32]:
        """The module's output for each row."""
        self.module.eval()
        with import_module("torch").no_grad():
            return np.asarray(self.module(self._tensor(inputs)).float().cpu(), np.float32)

    def _tensor(self, array: NDArray[Any]) -> Any:
        """On the module's device, and of its type."""
        return import_module("torch").as_tensor(array).to(next(self.module.parameters()))
