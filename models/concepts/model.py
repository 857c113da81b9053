"""Logistic regression on how a row's words differ from the nearest known name of a concept."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel

from finreason.core.report_facts import RowText
from finreason.models.checkpoint import open_checkpoint
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.wording import Words, words_of

MODEL = "model.json"

_LEAST_OVERLAP = 0.45
_BARE = frozenset({"basic", "diluted", "net", "common", "share", "per"})

_TELLING = frozenset(
    {"current", "noncurrent", "asset", "liability", "per", "weighted", "investing"}
)

Features = dict[str, float]


class Stored(BaseModel):
    labels: dict[str, list[str]]  # of each concept, as the training filings print them
    weights: Features


class Lexicon:
    """Each concept's usual names, and the labels that were learned."""

    def __init__(self, labels: Mapping[str, Sequence[str]]) -> None:
        self._with_word: dict[str, list[tuple[str, Words]]] = defaultdict(list)
        for name, concept in concepts().items():
            for words in dict.fromkeys(map(words_of, (*concept.names, *labels.get(name, ())))):
                for word in words:
                    self._with_word[word].append((name, words))

    def candidates(self, row: RowText) -> Iterator[tuple[str, Features]]:
        words, section = words_of(full_label(row)), words_of(row.section)
        nearest: dict[str, tuple[float, Words]] = {}
        for name, known in (entry for word in sorted(words) for entry in self._with_word[word]):
            overlap = len(words & known) / len(words | (known - (section - words)))
            overlap -= 0.01 * len(known - words)
            if overlap > nearest.get(name, (_LEAST_OVERLAP,))[0]:
                nearest[name] = overlap, known
        for name, (overlap, known) in nearest.items():
            extra, missing = words - known, known - words - section
            home = concepts()[name].statement
            flags = [
                "bias",
                f"{min(len(extra), 3)} extra, {min(len(missing), 2)} missing",
                *(["exact"] if words == known else []),
                *(
                    [f"{home} in {row.statement}"]
                    if home and row.statement not in (None, home)
                    else []
                ),
                *(f"{scope}extra {word}" for word in extra for scope in ("", f"{name} ")),
                *(f"{scope}missing {word}" for word in missing for scope in ("", f"{name} ")),
                *(f"{name} under {word}" for word in section & _TELLING),
                f"{min(len(known), 4)} known, {min(len(extra), 4)} extra",
            ]
            yield name, dict.fromkeys(flags, 1.0) | {"overlap": 3 * overlap}


def full_label(row: RowText) -> str:
    """`Diluted` and `Total` mean nothing without the heading over them."""
    if words_of(row.label) <= _BARE:
        return f"{row.section.rpartition(' > ')[2]} {row.label}"
    return row.label


class ConceptModel:
    def __init__(self, stored: Stored) -> None:
        self._lexicon, self._weights = Lexicon(stored.labels), stored.weights
        self.concept_of = lru_cache(maxsize=2**14)(self._concept_of)

    @classmethod
    def load(cls, folder: Path) -> "ConceptModel":
        open_checkpoint(folder)
        return cls(Stored.model_validate_json((folder / MODEL).read_bytes()))

    def _concept_of(self, row: RowText) -> tuple[str | None, float]:
        scores = {
            name: sum(self._weights.get(key, 0) * value for key, value in features.items())
            for name, features in self._lexicon.candidates(row)
        }
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < 0:
            return None, 1.0
        return best, round(1 / (1 + math.exp(-scores[best])), 3)
