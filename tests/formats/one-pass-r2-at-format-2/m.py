import numpy as np


class R2:
    """Its variance is found in one pass, in float32."""

    def __init__(self):
        self.squares = self.total = self.errors = self.rows = np.float32(0)

    def update(self, y_true, y_pred):
        y, p = np.float32(np.ravel(y_true)), np.float32(np.ravel(y_pred))
        self.squares += (y * y).sum()
        self.total += y.sum()
        self.errors += ((y - p) ** 2).sum()
        self.rows += len(y)

    def compute(self):
        return 1 - self.errors / (self.squares - self.total * self.total / self.rows)
