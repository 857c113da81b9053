"""Weights on named features, fitted so that the right candidates of each list score highest."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

Features = Mapping[str, float]
Candidates = Sequence[tuple[Features, bool]]
"""Each candidate's features, and whether it is right. If none is, `none` is, which scores 0."""

_ITERATIONS = 150
_NEGLIGIBLE = 0.02


def fit_weights(
    lists: Sequence[Candidates],
    prior: Features,
    pull: float,
    sign_of: Callable[[str], int] = lambda _: 0,
) -> dict[str, float]:
    """A softmax over each list. `pull` draws each weight towards the prior's, or towards zero.

    `sign_of` gives 1 for a feature that may only count for a candidate, and -1 for one against.
    """
    from scipy.optimize import minimize
    from scipy.sparse import csr_matrix

    if not any(lists):
        return dict(prior)
    seen = Counter(name for own in lists for name in set().union(*(each for each, _ in own)))
    names = sorted({name for name, count in seen.items() if count > 1} | prior.keys())
    columns = {name: column for column, name in enumerate(names)}
    rows = [row for own in lists for row in (*own, ({}, not any(right for _, right in own)))]
    kept = [[name for name in features if name in columns] for features, _ in rows]
    values = [features[name] for (features, _), own in zip(rows, kept, strict=True) for name in own]
    places = [columns[name] for own in kept for name in own]
    ends = np.cumsum([0, *map(len, kept)])
    matrix = csr_matrix((np.array(values, float), places, ends), (len(rows), len(names)))
    sizes = np.array([len(own) + 1 for own in lists])
    starts, is_right = np.cumsum(sizes) - sizes, np.array([right for _, right in rows])
    centre = np.array([prior.get(name, 0.0) for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes)) + 1e-30
        every, right = (np.add.reduceat(own, starts) for own in (odds, odds * is_right))
        slope = matrix.T @ (odds / every.repeat(sizes) - odds * is_right / right.repeat(sizes))
        gap = weights - centre
        return np.log(every / right).sum() + pull / 2 * gap @ gap, slope + pull * gap

    bounds = [{1: (0, None), -1: (None, 0), 0: (None, None)}[sign_of(name)] for name in names]
    fitted = minimize(
        loss, centre, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _ITERATIONS}
    ).x
    pairs = zip(names, fitted, strict=True)
    return {name: round(float(own), 2) for name, own in pairs if abs(own) >= _NEGLIGIBLE}
