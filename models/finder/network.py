"""A few small networks that score a list's candidates against `none`, whose score is 0.

They run and train in NumPy, so that `ask` imports nothing slow. Boosted trees on the same
features were no better on held-out companies, and took three times as long to fit.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from finreason.models.finder.vectors import Floats

_MEMBERS, _WIDTH, _BATCH = 4, 64, 48
_DECAY, _DROPOUT = 0.4, 0.06
_START = -4.0  # a candidate's score before training
_MOST_DEVIATIONS = 5


class RankedList(NamedTuple):
    rows: Floats  # of features, one for each candidate
    is_right: NDArray[np.bool_]  # with none right, `none` is
    weight: float = 1.0


class FinderNetwork(NamedTuple):
    """The members' hidden layers stand side by side, and their scores are averaged."""

    mean: Floats
    spread: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats

    @classmethod
    def untrained(cls, lists: Sequence[RankedList], seed: int) -> "FinderNetwork":
        random, every = np.random.default_rng(seed), np.concatenate([own.rows for own in lists])
        size, width = every.shape[1], _MEMBERS * _WIDTH
        hidden, output = random.normal(0, size**-0.5, (size, width)), random.normal(0, 0.1, width)
        parts = every.mean(0), every.std(0) + 0.05, hidden, np.zeros(width), output
        return cls(*(own.astype(np.float32) for own in parts))

    @classmethod
    def load(cls, path: Path) -> "FinderNetwork":
        return cls(**load_file(path))

    def save(self, path: Path) -> None:
        save_file(self._asdict(), path)

    def inputs(self, rows: Floats) -> Floats:
        return np.clip((rows - self.mean) / self.spread, -_MOST_DEVIATIONS, _MOST_DEVIATIONS)

    def scores(self, rows: Floats) -> Floats:
        active = np.maximum(self.inputs(rows) @ self.hidden + self.hidden_bias, 0)
        return np.asarray(np.minimum(active @ self.output / _MEMBERS + _START, 40))

    def probabilities(self, rows: Floats) -> NDArray[np.float64]:
        """What they leave of 1 is the probability of `none`."""
        odds = np.exp(self.scores(rows), dtype=np.float64)
        return np.asarray(odds / (1 + odds.sum()))


def trained(
    start: FinderNetwork, lists: Sequence[RankedList], epochs: int, peak_rate: float, seed: int
) -> FinderNetwork:
    """By AdamW, each member on its own loss."""
    network, random = FinderNetwork(*map(np.copy, start)), np.random.default_rng(seed)
    lists = [own._replace(rows=network.inputs(own.rows)) for own in lists]
    learned = network.hidden, network.hidden_bias, network.output
    moments = [(np.zeros_like(own), np.zeros_like(own)) for own in learned]
    order = np.concatenate([random.permutation(len(lists)) for _ in range(epochs)])
    for step, first in enumerate(range(0, len(order), _BATCH), 1):
        batch = [lists[at] for at in order[first : first + _BATCH]]
        kept = (random.random((len(batch), len(network.mean)), np.float32) > _DROPOUT) / (
            1 - _DROPOUT
        )
        rows = [own.rows * each for own, each in zip(batch, kept, strict=True)]
        gradients = _gradients(network, np.concatenate(rows, dtype=np.float32), batch)
        rate = peak_rate * min(step / 10, 1 - first / len(order))
        for weights, gradient, (mean, square) in zip(learned, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += max(0.01, 1 / step) * (gradient**2 - square)
            weights -= rate * (mean / (np.sqrt(square) + 1e-6) + _DECAY * weights)
    return network


def _gradients(network: FinderNetwork, inputs: Floats, batch: list[RankedList]) -> list[Floats]:
    """The loss is minus the log of the probability of a list's right candidates together."""
    sizes = np.array([len(own.rows) for own in batch])
    is_right = np.concatenate([own.is_right for own in batch])[:, None]
    weights = np.repeat([own.weight for own in batch], sizes)[:, None]

    def in_list(each: Floats) -> Floats:
        return np.add.reduceat(each, np.cumsum(sizes) - sizes).repeat(sizes, 0)

    active = np.maximum(inputs @ network.hidden + network.hidden_bias, 0)
    scores = (active * network.output).reshape(-1, _MEMBERS, _WIDTH).sum(2) + _START
    odds = np.exp(np.clip(scores, -40, 40))
    given, due = odds / (1 + in_list(odds)), odds * is_right / (1e-30 + in_list(odds * is_right))
    slopes = (weights * (given - due)).astype(np.float32).repeat(_WIDTH, 1)
    back = slopes * network.output * (active > 0)
    return [inputs.T @ back, back.sum(0), (slopes * active).sum(0)]
