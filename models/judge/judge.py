"""Scores a question's executed readings against each other and against `none`."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from finreason.models.finder.network import FinderNetwork, RankedList, trained
from finreason.models.finder.vectors import Floats
from finreason.models.judge.preferences import Candidates, Features

FILE, NETWORK = "judge.json", "judge.safetensors"
PRECISION = 0.95  # of the answers given on dev, for which the threshold is chosen

_THRESHOLDS = np.arange(0.7, 0.951, 0.01)
_LEAST_SEEN, _EPOCHS, _RATE = 8, 8, 4e-3
_SUREST = 0.995  # the labels themselves are wrong more often than this
_PULL = 4.0  # of the calibration, towards changing nothing


@dataclass(frozen=True)
class Judge:
    weights: dict[str, float]
    slope: float = 1.0  # these two calibrate the logarithm of the odds
    intercept: float = 0.0
    threshold: float = 0.7  # the least confidence at which it answers
    # With enough questions, a network on these features has half of the say.
    features: tuple[str, ...] = ()
    network: FinderNetwork | None = None

    @classmethod
    def load(cls, folder: Path) -> "Judge":
        stored = json.loads((folder / FILE).read_bytes())
        network = FinderNetwork.load(folder / NETWORK) if stored["features"] else None
        return cls(**stored, network=network)

    def save(self, folder: Path) -> None:
        stored = {name: own for name, own in vars(self).items() if name != "network"}
        (folder / FILE).write_text(json.dumps(stored, indent=0) + "\n", "utf-8")
        if self.network:
            self.network.save(folder / NETWORK)

    def with_network(self, lists: Sequence[Candidates], seed: int = 0) -> "Judge":
        """It learns what a sum of weights cannot: which doubts matter in which kind of question."""
        seen = Counter(name for own in lists for name in set().union(*(each for each, _ in own)))
        names = tuple(sorted(name for name, count in seen.items() if count >= _LEAST_SEEN))
        ranked = [
            RankedList(_rows([each for each, _ in own], names), np.array([each for _, each in own]))
            for own in lists
            if own
        ]
        network = trained(FinderNetwork.untrained(ranked, seed), ranked, _EPOCHS, _RATE, seed)
        return replace(self, features=names, network=network)

    def probabilities(self, candidates: Sequence[Features]) -> list[float]:
        """What they leave of 1 is the chance that none is right."""
        weights = self.weights
        scores = np.array(
            [sum(weights.get(name, 0) * own[name] for name in own) for own in candidates]
        )
        if self.network:
            scores = (scores + self.network.scores(_rows(candidates, self.features))) / 2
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
        threshold = round(float(next(enough, _THRESHOLDS[-1])), 2)
        return replace(self, slope=slope, intercept=intercept, threshold=threshold)


def _rows(candidates: Sequence[Features], names: Sequence[str]) -> Floats:
    return np.array([[own.get(name, 0) for name in names] for own in candidates], np.float32)


def _logit(probability: float | np.ndarray) -> np.ndarray:
    kept = np.clip(probability, 1e-4, 1 - 1e-4)
    return np.log(kept / (1 - kept))


def _logistic(score: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-score))
