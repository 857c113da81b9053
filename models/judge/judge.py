"""Scores a question's executed readings against each other and against `none`."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from finreason.models.judge.preferences import Features

FILE = "judge.json"
PRECISION = 0.95  # of the answers given on dev, for which the threshold is chosen

# Dev flatters: at its 0.7, 87% of the answers to unread questions were right.
_THRESHOLDS = np.arange(0.85, 0.951, 0.01)
_SUREST = 0.995  # the labels themselves are wrong more often than this
_PULL = 4.0  # of the calibration, towards changing nothing


@dataclass(frozen=True)
class Judge:
    weights: dict[str, float]
    slope: float = 1.0  # these two calibrate the logarithm of the odds
    intercept: float = 0.0
    threshold: float = 0.7  # the least confidence at which it answers

    @classmethod
    def load(cls, folder: Path) -> "Judge":
        return cls(**json.loads((folder / FILE).read_bytes()))

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(asdict(self), indent=0) + "\n", "utf-8")

    def probabilities(self, candidates: Sequence[Features]) -> list[float]:
        """What they leave of 1 is the chance that none is right."""
        weights = self.weights
        scores = [sum(weights.get(name, 0) * own[name] for name in own) for own in candidates]
        total = np.logaddexp.reduce([0, *scores])
        return [float(np.exp(own - total)) for own in scores]

    def confidence(self, probability: float) -> float:
        return min(float(_logistic(self.slope * _logit(probability) + self.intercept)), _SUREST)

    def calibrated(self, probabilities: Sequence[float], are_right: Sequence[bool]) -> "Judge":
        """Platt's scaling, on the likeliest answers to questions that it was not fitted on."""
        from scipy.optimize import minimize

        odds, right = _logit(np.array(probabilities)), np.array(are_right, float)

        def loss(line: np.ndarray) -> float:
            scores = line[0] * odds + line[1]
            pull = _PULL * ((line[0] - 1) ** 2 + line[1] ** 2)
            return float((np.logaddexp(0, scores) - right * scores).sum() + pull)

        slope, intercept = (round(float(own), 3) for own in minimize(loss, [1.0, 0.0]).x)
        sure = _logistic(slope * odds + intercept)
        enough = (
            own
            for own in _THRESHOLDS
            if right[sure >= own].sum() >= PRECISION * (sure >= own).sum()
        )
        return Judge(self.weights, slope, intercept, round(float(next(enough, _THRESHOLDS[-1])), 2))


def _logit(probability: float | np.ndarray) -> np.ndarray:
    kept = np.clip(probability, 1e-4, 1 - 1e-4)
    return np.log(kept / (1 - kept))


def _logistic(score: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-score))
