"""Fills the likely templates with the likely numbers, and executes each result."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from finreason.core.example import Answer
from finreason.models.boosting import Floats
from finreason.models.drafts import Argument, Draft, answer_of, spelled, usable_rows
from finreason.models.ranker.templates import Template
from finreason.models.retriever.evidence import Evidence
from finreason.rules.programs.solver import Rows

CANDIDATES = 80
_TEMPLATES = 12
_CHOICES = {1: 10, 2: 12, 3: 8, 4: 7, 5: 7, 6: 7}  # the best numbers tried, by slots to fill
_TEMPLATE_WEIGHT = 0.7  # below 1, so that unlikely templates still get a few candidates
_TEMPER = 0.8  # the numbers' scores are not independent, so their sum is too sure of itself


class _Filling(NamedTuple):
    template: int
    mentions: list[int]
    template_score: float
    score: float


class FilledTemplate(NamedTuple):
    draft: Draft
    answer: Answer
    template: Template
    mentions: list[int]  # in each slot
    is_bare: bool  # signs and percent marks are dropped
    template_index: int
    template_score: float
    filling_score: float


def find_candidates(
    evidence: Evidence, rows: Rows, templates: Sequence[Template], log_probabilities: Floats
) -> list[FilledTemplate]:
    """The best by their template's and their numbers' probabilities; every one can be executed."""
    scores, table_rows = evidence.number_scores, evidence.reading.places["row"]
    numbers = [int(m) for m in np.argsort(-scores, kind="stable") if not evidence.rules_out(m)]
    names, row_scores = {}, {}
    for name, mention in usable_rows(evidence.reading, rows):
        cells = np.flatnonzero(table_rows == table_rows[mention])
        best = int(cells[scores[cells].argmax()])
        names[best], row_scores[best] = name, scores[cells].mean()
    fillings = []
    for index in np.argsort(-log_probabilities)[:_TEMPLATES]:
        template = templates[index]
        if template.on_rows:
            choices = sorted(row_scores, key=lambda mention: -row_scores[mention])[:3]
            own = np.array([row_scores[mention] for mention in choices])
        else:
            choices = numbers[: _CHOICES[template.slots]]
            own = scores[choices]
        ways = template.assignments(len(choices))
        if len(ways):
            totals = own[ways].sum(1) * _TEMPER
            totals -= np.logaddexp.reduce(totals)
            best_ways = np.argsort(-totals, kind="stable")[:CANDIDATES]
            picked = np.array(choices)[ways[best_ways]].tolist()
            probability = float(log_probabilities[index])
            fillings += [
                _Filling(int(index), mentions, probability, total)
                for mentions, total in zip(picked, totals[best_ways].tolist(), strict=True)
            ]
    fillings.sort(key=lambda filling: -_TEMPLATE_WEIGHT * filling.template_score - filling.score)
    return [
        FilledTemplate(
            draft, answer, templates[index], mentions, is_bare, index, probability, total
        )
        for index, mentions, probability, total in fillings[:CANDIDATES]
        for draft, answer, is_bare in _readings(evidence, rows, templates[index], mentions, names)
    ]


def _readings(
    evidence: Evidence, rows: Rows, template: Template, mentions: list[int], names: dict[int, str]
) -> Iterator[tuple[Draft, Answer, bool]]:
    """With its numbers as printed, and bare if that gives another answer."""
    texts: list[tuple[str, ...]]
    if template.on_rows:
        texts = [(names[mention],) for mention in mentions]
    else:
        texts = [tuple(map(spelled, evidence.reading.mentions[m].readings)) for m in mentions]
    printed_answer = None
    for which in range(max(map(len, texts))):
        arguments = [Argument(own[-which], m) for own, m in zip(texts, mentions, strict=True)]
        draft = template.filled(arguments)
        answer = answer_of(draft, rows)
        if answer is not None and answer != printed_answer:
            yield draft, answer, bool(which)
        printed_answer = answer
