"""Weights on named features, fitted so that the right candidates of each list score highest."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

Candidates = Sequence[tuple[Sequence[str], bool]]
"""Each candidate's features, and whether it is right. With none right, `none` is, which scores 0."""

_L2, _ITERATIONS = 0.35, 120


def fit_weights(lists: Sequence[Candidates], prior: Mapping[str, float]) -> dict[str, float]:
    """A softmax over each list. Weights are drawn towards the prior's, or towards zero."""
    from scipy.optimize import minimize
    from scipy.sparse import csr_matrix

    seen = Counter(name for own in lists for name in {name for features, _ in own for name in features})
    names = sorted({name for name, count in seen.items() if count > 1} | prior.keys())
    columns = {name: column for column, name in enumerate(names)}
    rows = [row for own in lists for row in (*own, ((), not any(right for _, right in own)))]
    cells = [[columns[name] for name in features if name in columns] for features, _ in rows]
    ends = np.cumsum([0, *map(len, cells)])
    matrix = csr_matrix((np.ones(ends[-1]), np.concatenate(cells), ends), (len(rows), len(names)))
    sizes = np.array([len(own) + 1 for own in lists])
    starts, is_right = np.cumsum(sizes) - sizes, np.array([right for _, right in rows])
    centre = np.array([prior.get(name, 0.0) for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes)) + 1e-30
        every, right = (np.add.reduceat(own, starts) for own in (odds, odds * is_right))
        slope = matrix.T @ (odds / every.repeat(sizes) - odds * is_right / right.repeat(sizes))
        gap = weights - centre
        return np.log(every / right).sum() + _L2 / 2 * gap @ gap, slope + _L2 * gap

    fitted = minimize(loss, centre, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}).x
    return {name: round(float(own), 2) for name, own in zip(names, fitted, strict=True) if abs(own) >= 0.02}
