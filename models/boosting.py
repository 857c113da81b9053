"""Gradient-boosted trees, as the retriever uses them. Models are stored as text."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from finreason.core.errors import FinreasonError
from finreason.models.retriever.config import BoostingConfig

try:
    import lightgbm
except OSError as error:
    raise FinreasonError(
        "LightGBM needs the OpenMP library. Install libgomp1 (Linux) or run `brew install libomp`."
    ) from error

Floats = NDArray[np.float32]
Booster = lightgbm.Booster
Fit = Callable[[Sequence[Floats], Sequence[NDArray[Any]]], Booster]

FOLDS = 3


def fit_trees(
    features: Sequence[Floats], labels: Sequence[NDArray[Any]], config: BoostingConfig
) -> Booster:
    """Fit on one block of rows for each question."""
    parameters = {
        "objective": "binary",
        "num_leaves": config.leaves,
        "learning_rate": config.learning_rate,
        "feature_fraction": 0.3,
        "lambda_l2": 10,
        "max_bin": 63,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }
    rows = lightgbm.Dataset(np.concatenate(features), np.concatenate(labels))
    return lightgbm.train(parameters, rows, config.trees)


def score_blocks(booster: Booster, features: Sequence[Floats]) -> list[Floats]:
    """A raw score (for a binary model, the log odds) for each row, block by block."""
    sizes = [len(block) for block in features]
    if not sum(sizes):
        return [np.zeros(0, np.float32) for _ in features]
    scores = np.asarray(booster.predict(np.concatenate(features), raw_score=True), np.float32)
    return np.split(scores, np.cumsum(sizes)[:-1])


def out_of_fold_scores(
    features: Sequence[Floats],
    labels: Sequence[NDArray[Any]],
    folds: Sequence[int],
    fit: Fit,
    scored: Sequence[Floats] | None = None,
) -> list[Floats]:
    """Score each block with trees that never saw its fold, so the next stage learns from
    scores as imperfect as those it will meet. `scored` are the blocks to score, if they differ."""
    scores: dict[int, Floats] = {}
    for fold in sorted(set(folds)):
        held = [index for index, own in enumerate(folds) if own == fold]
        rest = [index for index, own in enumerate(folds) if own != fold]
        rest = rest if any(len(labels[index]) for index in rest) else held  # on tiny data
        booster = fit([features[i] for i in rest], [labels[i] for i in rest])
        scores.update(
            zip(held, score_blocks(booster, [(scored or features)[i] for i in held]), strict=True)
        )
    return [scores[index] for index in range(len(features))]


def page_folds(page_ids: Sequence[str]) -> list[int]:
    """A fold for each example, the same for all that share a page."""
    numbers = {page_id: number for number, page_id in enumerate(sorted(set(page_ids)))}
    return [numbers[page_id] % FOLDS for page_id in page_ids]
