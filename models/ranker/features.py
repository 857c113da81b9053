"""Describes whole candidate programs: their numbers, how those fit together, and the result."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from finreason.models.boosting import Floats
from finreason.models.ranker.candidates import Candidate
from finreason.models.retriever.model import Evidence
from finreason.models.retriever.query import LEADS
from finreason.models.retriever.relations import relations

_OF_EACH_ROLE = (
    *("in_cell", "in_question", "percent", "negative", "currency", "fractional", "magnitude"),
    *("scale", "last_row", "row_place", "sums_rows", "sums_columns", "column_max", "place"),
    *("label_total", "label_opening", "label_closing", "label_change", "label_price"),
    *("label_count", "header_total", "header_change", "header_price", "header_count"),
    *("after_to", "after_from", "after_by", "duration", "dash", "column_min", "year_after"),
    *("label_precision", "label_telling_gap", "header_precision", "header_telling_gap"),
    *("both_specific_gap", "fact_specific_gap", "asked_at", "repeats"),
    *("year_asked", "year_last", "year_named_first", "year_before", "year_offset", "year_age"),
    *(f"asked_after_{lead}" for lead in LEADS),
    *("year_after_to", "year_after_from"),
)
_AVERAGED = (
    *("in_cell", "in_question", "percent", "negative", "label_total", "sums_rows", "repeats"),
    *("year_asked", "year_unasked", "year_between", "label_precision", "both_specific_gap"),
)
_AVERAGED_RELATIONS = [0, 2, 9, 14, 17]  # fact, column, year, size, percent


def describe(evidence: Evidence, candidates: Sequence[Candidate]) -> Floats:
    """A row for each candidate. Its first column is the prior that the trees correct."""
    reading = evidence.reading
    pool = sorted({mention for candidate in candidates for mention in candidate.mentions})
    place = {mention: index for index, mention in enumerate(pool)}
    uses = np.zeros((len(candidates), len(pool)), np.float32)
    for row, candidate in enumerate(candidates):
        uses[row, [place[mention] for mention in candidate.mentions]] = 1
    first = np.array([place[candidate.mentions[0]] for candidate in candidates])
    second = np.array([place[candidate.mentions[:2][-1]] for candidate in candidates])
    count = uses.sum(1, keepdims=True)

    def features(names: tuple[str, ...]) -> Floats:
        return reading.number_features[pool][:, list(map(reading.feature_names.index, names))]

    scores = evidence.number_scores[pool]
    fact_scores = evidence.fact_scores[reading.places["fact"][pool]]
    roles = np.column_stack([scores, fact_scores, features(_OF_EACH_ROLE)])
    related = relations(reading, np.array(pool))
    between = np.einsum(
        "ci,ijr,cj->cr", uses, related[..., _AVERAGED_RELATIONS], uses, optimize=False
    )
    priors = np.array([(c.template_score, c.filling_score, c.is_bare) for c in candidates])
    return np.column_stack(
        [
            priors[:, 0] + priors[:, 1],
            priors,
            [candidate.template.features for candidate in candidates],
            roles[first],
            np.where(count > 1, roles[second], np.nan),
            np.where(count > 1, related[first, second], np.nan),
            uses @ features(_AVERAGED) / count,
            between / count**2,
            *_conventions(evidence, candidates),
            *_choice(evidence, pool, uses),
            *_result(evidence, candidates),
            np.tile(reading.query.cues, (len(candidates), 1)),
        ]
    ).astype(np.float32)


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


def _conventions(evidence: Evidence, candidates: Sequence[Candidate]) -> list[NDArray[np.floating]]:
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


def _result(evidence: Evidence, candidates: Sequence[Candidate]) -> list[NDArray[np.floating]]:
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
