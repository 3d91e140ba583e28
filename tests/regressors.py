"""A regressor that needs no library. The pickles in saved/ name it, so it must keep its name."""

import numpy as np


class LeastSquares:
    def fit(self, inputs, targets):
        self.weights = np.linalg.lstsq(inputs.astype(float), targets, rcond=None)[0]

    def predict(self, inputs):
        return inputs @ self.weights
