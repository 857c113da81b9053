"""Turns a system's own belief into the probability that its answer is right (Platt scaling)."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel
from scipy.special import expit, logit

_EDGE = 1e-4


class Calibration(BaseModel):
    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, belief: float) -> float:
        return float(expit(self.slope * logit(np.clip(belief, _EDGE, 1 - _EDGE)) + self.shift))

    @classmethod
    def fit(cls, beliefs: Sequence[float], right: Sequence[bool]) -> "Calibration":
        from sklearn.linear_model import LogisticRegression  # only training needs it

        # One right and one wrong guess at even odds keep a tiny or one-sided dev set usable.
        odds = logit(np.clip([*beliefs, 0.5, 0.5], _EDGE, 1 - _EDGE))
        fitted = LogisticRegression().fit(odds[:, None], [*right, True, False])
        return cls(slope=fitted.coef_[0, 0], shift=fitted.intercept_[0])
