"""A vector for each term, so that `buyback` is near `repurchase`. They are never trained here."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from finreason.models.finder.terms import terms_of

VECTORS, VOCABULARY = "vectors.safetensors", "vocabulary.txt"

Floats = NDArray[np.float32]


def unit_rows(rows: Floats) -> Floats:
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return (rows / np.maximum(lengths, 1e-9)).astype(np.float32)


class WordVectors:
    """`weights` say how much each term counts in a phrase: common ones count for little."""

    def __init__(self, terms: Sequence[str], rows: NDArray[np.int8], weights: Floats) -> None:
        self._terms, self._rows, self._weights = list(terms), rows, weights
        self._index = {term: place for place, term in enumerate(terms)}

    @staticmethod
    @lru_cache(maxsize=2)
    def load(folder: Path) -> "WordVectors":
        stored = load_file(folder / VECTORS)
        terms = (folder / VOCABULARY).read_text(encoding="utf-8").split()
        return WordVectors(terms, stored["rows"], stored["weights"])

    def save(self, folder: Path) -> None:
        save_file({"rows": self._rows, "weights": self._weights}, folder / VECTORS)
        (folder / VOCABULARY).write_text(" ".join(self._terms), encoding="utf-8")

    def __contains__(self, term: str) -> bool:
        return term in self._index

    def of_terms(self, terms: Sequence[str]) -> Floats:
        """Rows of length 1, or of zeros for a term that is not known."""
        places = self._places(terms)
        return unit_rows(self._rows[places].astype(np.float32) * (places >= 0)[:, None])

    def weights(self, terms: Sequence[str]) -> Floats:
        places = self._places(terms)
        return np.where(places >= 0, self._weights[places], 1).astype(np.float32)

    def of_phrases(self, phrases: Sequence[Sequence[str]]) -> Floats:
        terms = [term for phrase in phrases for term in ("", *phrase)]  # none may be empty
        starts = np.cumsum([0, *(1 + len(phrase) for phrase in phrases)])[:-1]
        weighted = self.of_terms(terms) * self.weights(terms)[:, None]
        return unit_rows(np.add.reduceat(weighted, starts)) if terms else weighted

    def of(self, words: Sequence[str]) -> Floats:
        """A row for each word or phrase as a user wrote it, which may be a word of grammar."""
        return self.of_phrases([terms_of(word) or (word.lower(),) for word in words])

    def _places(self, terms: Sequence[str]) -> NDArray[np.intp]:
        return np.array([self._index.get(term, -1) for term in terms], np.intp)
