"""Guesses a question's template from its words and its likeliest numbers: logistic regression."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.special import expit, log_softmax

from finreason.core.numbers import looks_like_year
from finreason.models.boosting import Floats
from finreason.models.retriever.evidence import Evidence
from finreason.models.retriever.words import term_of

_TOKEN = re.compile(r"[a-z]+|\d+(?:\.\d+)?|%")
_NUMBER_TRAITS = ("percent", "negative", "in_cell", "in_question", "label_total", "label_price")
_LEAST_USES = 3
_NEVER_SEEN = -20.0


def question_words(text: str) -> set[str]:
    """Its words and pairs of words."""
    words = ["^", *map(_word, _TOKEN.findall(text)), "$"]
    return {*words, *(" ".join(pair) for pair in pairwise(words))}


def clues(evidence: Evidence) -> set[str]:
    reading = evidence.reading
    found = question_words(reading.query.text)
    found |= {f"cue{index}={value:.1f}" for index, value in enumerate(reading.query.cues[:-1])}
    probabilities = expit(evidence.number_scores)
    found |= {f"operands>{n}" for n in (1, 1.5, 2, 2.5, 3, 4) if probabilities.sum() > n}
    best = np.argsort(-probabilities)[:5]
    for rank, mention in enumerate(best.tolist()):
        found |= {f"{rank}>{level}" for level in (0.1, 0.3, 0.6) if probabilities[mention] > level}
        if rank < 2:
            found |= {f"{rank}:{name}" for name in _NUMBER_TRAITS if reading.feature(name)[mention]}
            found.add(f"{rank}:scale {reading.places['scale'][mention]} for {reading.query.scale}")
    places = reading.places[best[:2]]
    if len(places) == 2:
        found |= {f"same {key}" for key in ("fact", "column", "year") if len(set(places[key])) == 1}
        found.add(f"scales {sorted(places['scale'].tolist())}")
    if (reading.places["value"] == 100).sum() > 1:
        found.add("index")
    return found


def _word(token: str) -> str:
    if token[0].isdigit():
        return "YEAR" if looks_like_year(token) else "NUMBER"
    return term_of(token) or token


@dataclass(frozen=True)
class TemplateClassifier:
    vocabulary: dict[str, int]
    weights: Floats  # (clues + 1, templates); the last row is the bias

    def log_probabilities(self, questions: Sequence[set[str]]) -> Floats:
        logits = _matrix(questions, self.vocabulary) @ self.weights[:-1] + self.weights[-1]
        result: Floats = log_softmax(logits, axis=1)
        return result


def fit_classifier(
    questions: Sequence[set[str]], templates: Sequence[int], template_count: int
) -> TemplateClassifier:
    from sklearn.linear_model import LogisticRegression  # only training needs it

    counts = Counter(clue for question in questions for clue in question)
    common = sorted(clue for clue, count in counts.items() if count >= _LEAST_USES)
    vocabulary = {clue: index for index, clue in enumerate(common)}
    weights = np.zeros((len(vocabulary) + 1, template_count), np.float32)
    seen = sorted(set(templates))
    weights[-1] = _NEVER_SEEN
    weights[-1, seen] = 0
    if len(seen) > 1 and vocabulary:
        fitted = LogisticRegression(C=0.4, tol=1e-3, max_iter=200)
        fitted.fit(_matrix(questions, vocabulary), templates)
        # With two classes there is one row of weights, for the second.
        weights[:, seen[-len(fitted.coef_) :]] = np.vstack([fitted.coef_.T, fitted.intercept_])
    return TemplateClassifier(vocabulary, weights)


def _matrix(questions: Sequence[set[str]], vocabulary: dict[str, int]) -> sparse.csr_matrix:
    columns = [sorted(vocabulary[c] for c in question if c in vocabulary) for question in questions]
    starts = np.cumsum([0, *map(len, columns)])
    flat = [column for own in columns for column in own]
    shape = len(questions), len(vocabulary)
    return sparse.csr_matrix((np.ones(len(flat), np.float32), flat, starts), shape)
