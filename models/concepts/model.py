"""Logistic regression on how a row's words differ from the nearest known label of a concept."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel

from finreason.core.report_facts import RowText
from finreason.models.checkpoint import open_checkpoint
from finreason.rules.finance.concepts import concepts, concepts_by_name
from finreason.rules.finance.wording import Words, words_of

MODEL = "model.json"
BARE = frozenset({"basic", "diluted", "net", "common", "share", "per"})

_LEAST_OVERLAP = 0.45
_LEAST_SCORE = 0.7  # two to one, as a wrong concept costs more than none
_OF_A_USUAL_NAME = 0.99
_TELLING = frozenset(
    {"current", "noncurrent", "asset", "liability", "per", "weighted", "investing"}
)

Features = dict[str, float]
Labels = Mapping[str, Sequence[str]]


class Stored(BaseModel):
    labels: dict[str, list[str]]  # of each concept, as words
    weights: Features
    lookalikes: dict[str, list[str]] = {}  # of each statement: labels that are no concept


class LabelIndex:
    """Finds the nearest label of each name."""

    def __init__(self, labels: Labels) -> None:
        self._with_word: dict[str, list[tuple[str, Words]]] = defaultdict(list)
        for name, texts in labels.items():
            for words in dict.fromkeys(frozenset(text.split()) for text in texts):
                for word in words:
                    self._with_word[word].append((name, words))

    def nearest(self, words: Words, section: Words) -> dict[str, tuple[float, Words]]:
        """A word that the row lacks costs little if its section has it."""
        fewest = int(_LEAST_OVERLAP * len(words)) + 1
        # A label that shares enough of the words has one of the rarest.
        postings = sorted((self._with_word.get(word, ()) for word in sorted(words)), key=len)
        nearest: dict[str, tuple[float, Words]] = {}
        size, given = len(words), words | section
        for entries in postings[: size - fewest + 1]:
            for name, known in [own for own in entries if len(words & own[1]) >= fewest]:
                shared = len(words & known)
                overlap = shared / (size + len(known - given)) - 0.01 * (len(known) - shared)
                if overlap > _LEAST_OVERLAP and (name not in nearest or overlap > nearest[name][0]):
                    nearest[name] = overlap, known
        return nearest


class ConceptLexicon:
    """Each concept's usual names, the labels that were learned, and those that are none."""

    def __init__(self, labels: Labels, lookalikes: Labels) -> None:
        self._labels = LabelIndex(
            {
                name: [*(" ".join(words_of(text)) for text in own.names), *labels.get(name, ())]
                for name, own in concepts().items()
            }
        )
        self._lookalikes = {kind: LabelIndex({kind: own}) for kind, own in lookalikes.items()}

    def candidates(self, row: RowText) -> Iterator[tuple[str, Features]]:
        words, section = words_of(full_label(row)), words_of(row.section)
        if not (nearest := self._labels.nearest(words, section)):
            return
        best = max(overlap for overlap, _ in nearest.values())
        others: dict[str, tuple[float, Words]] = {}
        for kind in {row.statement or concepts()[name].statement or "income" for name in nearest}:
            if kind in self._lookalikes:
                others |= self._lookalikes[kind].nearest(words, frozenset())
        for name, (overlap, known) in nearest.items():
            extra, missing = words - known, known - words - section
            home = concepts()[name].statement
            lookalike, _ = others.get(row.statement or home or "income", (0, None))
            flags = [
                "bias",
                f"{min(len(extra), 3)} extra, {min(len(missing), 2)} missing",
                *(["exact"] if words == known else []),
                *(["exactly a lookalike"] if lookalike == 1 else []),
                *(
                    [f"{home} in {row.statement}", f"{name} in {row.statement}"]
                    if home and row.statement not in (None, home)
                    else []
                ),
                *(f"{scope}extra {word}" for word in extra for scope in ("", f"{name} ")),
                *(f"{scope}missing {word}" for word in missing for scope in ("", f"{name} ")),
                *(f"{name} under {word}" for word in section & _TELLING),
                *([f"{name} inexact"] if extra or missing else []),
                f"{min(len(known), 4)} known, {min(len(extra), 4)} extra",
            ]
            amounts = {
                "overlap": 3 * overlap,
                "behind another concept": 3 * (best - overlap),
                "behind a lookalike": 3 * max(0, lookalike - overlap),
            }
            yield name, dict.fromkeys(flags, 1.0) | amounts


def full_label(row: RowText) -> str:
    """`Diluted` and `Total` mean nothing without the heading over them."""
    if words_of(row.label) <= BARE:
        return f"{row.section.rpartition(' > ')[2]} {row.label}"
    return row.label


class ConceptModel:
    def __init__(self, stored: Stored) -> None:
        self._lexicon, self._weights = (
            ConceptLexicon(stored.labels, stored.lookalikes),
            stored.weights,
        )
        self.concept_of = lru_cache(maxsize=2**14)(self._concept_of)

    @classmethod
    def load(cls, folder: Path) -> "ConceptModel":
        open_checkpoint(folder)
        return cls(Stored.model_validate_json((folder / MODEL).read_bytes()))

    def _concept_of(self, row: RowText) -> tuple[str | None, float]:
        named = concepts_by_name().get(words_of(full_label(row)))
        if (
            named
            and named.statement in (None, row.statement or named.statement)
            and named.allows(row.label)
        ):
            return named.name, _OF_A_USUAL_NAME
        scores = {
            name: sum(self._weights.get(key, 0) * value for key, value in features.items())
            for name, features in self._lexicon.candidates(row)
        }
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < _LEAST_SCORE:
            return None, 1.0
        return best, round(1 / (1 + math.exp(-scores[best])), 3)
