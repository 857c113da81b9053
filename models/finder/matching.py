"""How nearly each term of a name is said around each line of a filing."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray

from finreason.models.finder.equivalents import Rewording, opposites, rewordings, standard_wordings
from finreason.models.finder.lines import Field, Lines
from finreason.models.finder.terms import Terms
from finreason.models.finder.vectors import Floats, WordVectors

SAME = 0.85
"""From this likeness on, two terms are one word: the same, of one stem, or listed as equal."""

# After the fields, a table of likenesses has a column for each of these groups of them.
OWN, NEAR, ANYWHERE = range(len(Field), len(Field) + 3)
_GROUP_ENDS = (Field.KIND, Field.HEADING, Field.OTHER_ROWS)

_LONGEST_ENDING = 4
_STEM, _REWORDED, _PREFIX, _MOST_BY_VECTOR = 0.9, 0.95, 0.6, 0.8
_UNRELATED, _SYNONYMOUS = 0.35, 0.8  # cosines
_MOST_REWORDINGS = 120


class Spread(NamedTuple):
    """Where one term is said, and how nearly, from 0 to 1."""

    likeness: dict[str, float]  # to the filing's terms
    by_text: Floats
    by_line: Floats  # rows: in its label, its own words, and anywhere around it


class Vocabulary:
    """The terms of some lines."""

    def __init__(self, lines: Lines, vectors: WordVectors) -> None:
        self.lines, self.vectors, self._terms = lines, vectors, list(lines.texts_with)
        self._rows = vectors.of_terms(self._terms)
        weights = vectors.weights(self._terms)
        self._weighted = self._rows * weights[:, None]
        self._places = {term: place for place, term in enumerate(self._terms)}
        # Of printed terms. Dates and notes' numbers say little of what a figure is.
        self.weights = {
            term: 0.1 if term[0].isdigit() else own
            for term, own in zip(self._terms, weights.tolist(), strict=True)
        }
        self._with_start: dict[str, list[str]] = defaultdict(list)
        for term in self._terms:
            self._with_start[term[:3]].append(term)
        self.text_weights = np.array(
            [sum(map(self.weights.__getitem__, own)) for own in lines.texts], "f"
        )
        self.spread = lru_cache(maxsize=128)(self._spread)
        self.phrase = lru_cache(maxsize=2**12)(self._phrase)

    def rarity(self, term: str) -> float:
        uses = np.count_nonzero(self.spread(term).by_line[2] >= SAME)
        return math.log((len(self.lines.all) + 20) / (uses + 2)) / math.log(
            len(self.lines.all) + 20
        )

    def _phrase(self, text: Terms) -> Floats:
        """Of a printed text. Those of several texts can be added up."""
        places = [self._places[term] for term in text]
        return np.asarray(self._weighted[places].sum(0), np.float32)

    def _spread(self, term: str) -> Spread:
        likeness, lines = self._likeness(term), self.lines
        by_text = np.zeros(len(lines.texts), np.float32)
        for other in sorted(likeness, key=likeness.__getitem__):
            by_text[lines.texts_with[other]] = likeness[other]
        fields = by_text[lines.text_ids[: Field.OTHER_ROWS]]
        by_line = np.stack([fields[0], fields[: Field.KIND].max(0), fields.max(0)])
        return Spread(likeness, by_text, by_line)

    def _likeness(self, term: str) -> dict[str, float]:
        # A lone letter, as in `class B`, is like no other term.
        cosines = self._rows @ self.vectors.of_terms([term])[0] * (len(term) > 1)
        scaled = _MOST_BY_VECTOR * np.minimum(
            (cosines - _UNRELATED) / (_SYNONYMOUS - _UNRELATED), 1
        )
        found = {self._terms[at]: float(scaled[at]) for at in np.flatnonzero(scaled > 0.05)}
        stem = Stemmer.Stemmer("english").stemWord
        for other in self._with_start.get(term[:3], ()):
            if other == term:
                found[other] = 1.0
            elif term.isalpha() and stem(other) == stem(term):
                # The stemmer also joins `internal` to `international`, whose vectors differ.
                is_close = abs(len(other) - len(term)) <= _LONGEST_ENDING
                found[other] = _STEM if is_close else found.get(other, 0)
            elif term.isalpha() and len(term) > 3 and other.startswith(term):
                found[other] = max(found.get(other, 0), _PREFIX)
        unlike = opposites_of(term)
        return {other: own for other, own in found.items() if other not in unlike}


@lru_cache(maxsize=2**12)
def opposites_of(term: str) -> frozenset[str]:
    negated = {f"non{term}", f"un{term}", term.removeprefix("non"), term.removeprefix("un")}
    return opposites().get(term, frozenset()) | negated - {term}


class Match:
    """One name against a vocabulary's lines."""

    def __init__(self, terms: Terms, vocabulary: Vocabulary) -> None:
        self.terms, self.vocabulary = terms, vocabulary
        lines = vocabulary.lines
        listed = dict.fromkeys(rewordings(terms, standard_wordings(), lines.wordings))
        printed = [own for own in listed if all(term in lines.texts_with for term in own.terms)]
        self.rewordings: list[Rewording] = printed[:_MOST_REWORDINGS]
        wanted = dict.fromkeys([*terms, *(term for own in self.rewordings for term in own.terms)])
        self._spreads = {term: vocabulary.spread(term) for term in wanted}
        self.rarities = np.array([*map(vocabulary.rarity, terms)], np.float32)
        self.likeness: dict[str, float] = {}  # of each of the filing's terms to any of the name's
        for term in terms:
            for other, own in self._spreads[term].likeness.items():
                self.likeness[other] = max(own, self.likeness.get(other, 0))

    def rough_scores(self, weights: Floats) -> Floats:
        """For every line: how much of the name it says, and how little else its label does."""
        said = self._said({term: own.by_line for term, own in self._spreads.items()})[0]
        in_label, own, anywhere = np.tensordot(weights, said, 1)
        labels = self.vocabulary.text_weights[self.vocabulary.lines.text_ids[Field.LABEL]]
        share = np.minimum(in_label / (labels + 0.3), 1)
        return np.asarray((anywhere + 0.6 * own) / weights.sum() + 0.35 * share, np.float32)

    def table(self, chosen: Sequence[int] | NDArray[np.intp]) -> tuple[Floats, list[set[str]]]:
        """Likenesses by term, line and field; and each line's terms that reword the name's."""
        ids = self.vocabulary.lines.text_ids[:, chosen].T
        fields = np.stack([own.by_text[ids] for own in self._spreads.values()])
        groups = np.stack([fields[..., :end].max(-1) for end in _GROUP_ENDS], -1)
        by_term = dict(zip(self._spreads, np.concatenate([fields, groups], -1), strict=True))
        said, holds = self._said(by_term)
        reworded: list[set[str]] = [set() for _ in chosen]
        for rewording, held in zip(self.rewordings, holds, strict=True):
            for line in np.flatnonzero(held[:, ANYWHERE]):
                reworded[line].update(rewording.terms)
        return said, reworded

    def _said(self, by_term: dict[str, Floats]) -> tuple[Floats, list[NDArray[np.bool_]]]:
        said, holds = np.stack([by_term[term] for term in self.terms]), []
        for start, end, terms in self.rewordings:
            holds.append(np.minimum.reduce([by_term[term] for term in terms]) >= SAME)
            np.maximum(said[start:end], np.float32(_REWORDED) * holds[-1], out=said[start:end])
        return said, holds
