"""Describes whole candidate programs: their numbers, how those fit together, and the result."""

import zlib
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from finreason.models.boosting import Floats
from finreason.models.ranker.candidates import FilledTemplate
from finreason.models.ranker.classifier import question_words
from finreason.models.retriever.evidence import Evidence
from finreason.models.retriever.relations import Relations, relations
from finreason.models.retriever.words import terms

WORD_BUCKETS = 8192  # words are hashed; 0 is padding

_LABEL_WORDS, _HEADER_WORDS = 6, 4
_AVERAGED_RELATIONS = [
    Relations._fields.index(name)
    for name in ("same_fact", "same_column", "same_year", "size_gap", "same_percent")
]

Words = NDArray[np.int64]


class Sheet(NamedTuple):
    """A question's C candidates, and the pool of P numbers that they use."""

    priors: Floats  # (C,): the log probability of the template and of its filling
    candidates: Floats  # (C, features)
    templates: NDArray[np.int64]  # (C,)
    roles: Floats  # (C, P, 3): in the first slot, in the second, and a share of all the slots
    numbers: Floats  # (P, features)
    label_words: Words  # (P, words)
    question_words: Words

    def keeping(self, candidates: NDArray[np.intp]) -> "Sheet":
        per_candidate = ("priors", "candidates", "templates", "roles")
        return self._replace(**{name: getattr(self, name)[candidates] for name in per_candidate})


def describe(
    evidence: Evidence, candidates: Sequence[FilledTemplate], vocabulary: Container[str]
) -> Sheet:
    """Of the question's words, only those in `vocabulary` are common enough to learn from."""
    reading = evidence.reading
    pool = sorted({mention for candidate in candidates for mention in candidate.mentions})
    place = {mention: index for index, mention in enumerate(pool)}
    uses = np.zeros((len(candidates), len(pool)), np.float32)
    for row, candidate in enumerate(candidates):
        uses[row, [place[mention] for mention in candidate.mentions]] = 1
    first, second = ([place[c.mentions[:2][side]] for c in candidates] for side in (0, -1))
    count = uses.sum(1, keepdims=True)
    shares, each = uses / count, np.eye(len(pool), dtype=np.float32)
    related = relations(reading, np.array(pool))
    between = (np.tensordot(shares, related[..., _AVERAGED_RELATIONS], 1) * shares[..., None]).sum(
        1
    )
    own = np.array([(c.template_score, c.filling_score, c.is_bare) for c in candidates], np.float32)
    template_scores, filling_scores, _ = own.T
    priors = template_scores + filling_scores
    columns = [
        priors,
        own,
        np.array([candidate.template.features for candidate in candidates]),
        np.where(count > 1, related[first, second], np.nan),
        between,
        *_conventions(evidence, candidates),
        *_choice(evidence, pool, uses),
        *_result(evidence, candidates),
        np.tile(reading.query.cues, (len(candidates), 1)),
    ]
    scores = evidence.number_scores[pool], evidence.fact_scores[reading.places["fact"][pool]]
    return Sheet(
        priors,
        np.column_stack(columns).astype(np.float32),
        np.array([candidate.template_index for candidate in candidates], np.int64),
        np.stack([each[first], each[second], shares], 2),
        np.column_stack([reading.number_features[pool], *scores]).astype(np.float32),
        np.stack([_label_words(evidence, mention) for mention in pool]),
        _hashed(sorted(word for word in question_words(reading.query.text) if word in vocabulary)),
    )


def _label_words(evidence: Evidence, mention: int) -> Words:
    own, asked = evidence.reading.mentions[mention], evidence.reading.query.terms
    parts = (
        ("label", terms(own.label)[-_LABEL_WORDS:]),
        ("header", terms(own.header)[:_HEADER_WORDS]),
    )
    words = _hashed(f"{part} {term} {term in asked}" for part, found in parts for term in found)
    return np.concatenate([words, np.zeros(_LABEL_WORDS + _HEADER_WORDS - len(words), np.int64)])


def _hashed(words: Iterable[str]) -> Words:
    return np.array(
        [zlib.crc32(word.encode()) % (WORD_BUCKETS - 1) + 1 for word in words], np.int64
    )


def _choice(evidence: Evidence, pool: list[int], uses: Floats) -> list[NDArray[np.floating]]:
    """How much of the question, and of the likely numbers, each candidate accounts for."""
    reading, query = evidence.reading, evidence.reading.query
    scores, places = evidence.number_scores[pool], reading.places[pool]
    size = np.abs(places["value"])
    uses_value = uses @ np.equal.outer(size, size) > 0
    covered = (uses @ reading.holds[pool] > 0) @ query.specificity / (query.specificity.sum() + 1)
    years_covered = (uses @ np.equal.outer(places["year"], query.years) > 0).sum(1)
    own_years = (uses @ np.equal.outer(places["year"], np.unique(places["year"])) > 0).sum(1)
    span = max(query.years) - min(query.years) + 1 if query.years else np.nan
    rows = np.where((uses > 0) & (places["row"] >= 0), places["row"], np.nan)
    in_row = np.equal.outer(places["fact"], reading.places["fact"]).sum(1)
    return [
        np.where(uses > 0, scores, np.inf).min(1),
        uses @ scores,
        np.where(uses_value, -20, scores).max(1),
        ~uses_value @ expit(scores),
        ~uses_value @ reading.feature("in_question")[pool],
        uses_value.sum(1) - uses.sum(1),
        (uses * (uses @ np.equal.outer(size, size))).max(1),
        covered,
        covered - covered.max(),
        len(query.years) - years_covered,
        own_years,
        uses.sum(1) - span,
        uses.sum(1) - (query.count or np.nan),
        np.fmax.reduce(rows, 1) - np.fmin.reduce(rows, 1) + 1 - uses.sum(1),
        (uses * in_row).max(1) - uses.sum(1),
    ]


def _conventions(
    evidence: Evidence, candidates: Sequence[FilledTemplate]
) -> list[NDArray[np.floating]]:
    """Whether a candidate's constants suit the units, and the count, that the question implies."""
    query, scale = evidence.reading.query, evidence.reading.places["scale"]
    first, second = (scale[[c.mentions[:2][side] for c in candidates]] for side in (0, -1))
    shift = np.array([candidate.template.power_of_ten for candidate in candidates])
    divisor = np.array([candidate.template.divisor or np.nan for candidate in candidates])
    slots = np.array([candidate.template.slots for candidate in candidates])
    asked = query.scale or np.nan
    return [
        shift,
        np.abs(shift) - np.abs(first - second),
        shift - (first - asked),
        shift - (first + second - asked),
        divisor - slots,
        divisor - (query.count or (max(query.years) - min(query.years) + 1 if query.years else 0)),
    ]


def _result(evidence: Evidence, candidates: Sequence[FilledTemplate]) -> list[NDArray[np.floating]]:
    answers = np.array([np.nan if isinstance(c.answer, str) else c.answer for c in candidates])
    answers = answers.clip(-1e30, 1e30)
    size = np.abs(answers)[:, None]
    on_page = np.abs(evidence.reading.places["value"])
    is_percent = evidence.reading.feature("percent") > 0
    near = np.abs(size - on_page)
    priors = np.exp([c.template_score + c.filling_score for c in candidates])
    return [
        np.sign(answers),
        np.log10(size[:, 0] + 1e-6),
        (answers == answers.round(2)).astype(np.float32),
        near[:, ~is_percent].min(1, initial=1e9) / (size[:, 0] + 1e-9),
        near[:, is_percent].min(1, initial=1),
        np.log(np.equal.outer(answers, answers) @ priors + 1e-9),
    ]
