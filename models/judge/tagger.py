"""A linear-chain CRF that gives each word a tag. CRFsuite trains it, and its weights are JSON."""

import json
import tempfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

Features = Sequence[Sequence[str]]
"""For each word, the names of the features that it has."""

_L1, _L2, _ITERATIONS = 0.08, 0.3, 70


class Tagging(NamedTuple):
    tags: str  # a letter for each word
    log_probability: float


class WordTagger:
    def __init__(
        self, tags: str, weights: Mapping[str, list[float]], steps: list[list[float]]
    ) -> None:
        self._tags, self._weights, self._steps = tags, weights, np.array(steps)

    @classmethod
    def train(cls, examples: Iterable[tuple[Features, str]]) -> "WordTagger":
        import pycrfsuite

        trainer = pycrfsuite.Trainer(verbose=False)
        for features, tags in examples:
            trainer.append(features, list(tags))
        trainer.set_params(
            {
                "c1": _L1,
                "c2": _L2,
                "max_iterations": _ITERATIONS,
                "feature.minfreq": 2,
                "feature.possible_transitions": True,
            }
        )
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(path := f"{folder}/model")
            with (trained := pycrfsuite.Tagger()).open(path):
                learned = trained.info()
        tags = "".join(sorted(learned.labels))
        weights: dict[str, list[float]] = {}
        for (feature, tag), weight in sorted(learned.state_features.items()):
            if abs(weight) >= 0.01:
                weights.setdefault(feature, [0] * len(tags))[tags.index(tag)] = round(weight, 2)
        return cls(
            tags, weights, [[learned.transitions.get((a, b), 0) for b in tags] for a in tags]
        )

    def save(self, path: Path) -> None:
        stored = {"tags": self._tags, "weights": self._weights, "steps": self._steps.tolist()}
        path.write_text(json.dumps(stored, separators=(",", ":")), "utf-8")

    @classmethod
    def load(cls, path: Path) -> "WordTagger":
        return cls(**json.loads(path.read_bytes()))

    def scores(self, features: Features) -> np.ndarray:
        """A row for each word, and a column for each tag."""
        none = [0.0] * len(self._tags)
        return np.array(
            [np.sum([none, *filter(None, map(self._weights.get, own))], axis=0) for own in features]
        )

    def best(
        self, scores: np.ndarray, allowed: Sequence[Collection[str]], count: int
    ) -> list[Tagging]:
        """The likeliest taggings in which each word has one of the tags allowed it."""
        steps, tags = self._steps.tolist(), self._tags
        total = scores[0]
        for row in scores[1:]:
            total = np.logaddexp.reduce(total[:, None] + self._steps, axis=0) + row
        paths: list[tuple[float, str, int]] = [(0.0, "", -1)]
        for row, permitted in zip(scores.tolist(), allowed, strict=True):
            paths = [
                path
                for new, tag in enumerate(tags)
                if tag in permitted
                for path in sorted(
                    (
                        (score + row[new] + (steps[last][new] if said else 0), said + tag, new)
                        for score, said, last in paths
                    ),
                    reverse=True,
                )[:count]
            ]
        whole = float(np.logaddexp.reduce(total))
        return [
            Tagging(said, score - whole) for score, said, _ in sorted(paths, reverse=True)[:count]
        ]
