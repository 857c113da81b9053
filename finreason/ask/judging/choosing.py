"""The judge's choice among a question's candidates, or the reason that there is none."""

from collections.abc import Sequence
from typing import NamedTuple

from finreason.ask.answer import Answer
from finreason.ask.executing.answering import declined
from finreason.ask.executing.executor import NEAREST
from finreason.ask.executing.failures import Nearby
from finreason.ask.executing.pins import nearby
from finreason.ask.judging.candidates import Candidate, Candidates
from finreason.ask.judging.leftovers import COMPANY, SELDOM_BACKGROUND
from finreason.ask.judging.rivals import agree
from finreason.ask.reading.layout import STRANGER, cues_of
from finreason.ask.reading.parsing import COMPOSED
from finreason.ask.reading.terms import names_of
from finreason.core.report_example import ReportAnswer
from finreason.models.judge.judge import Judge
from finreason.models.judge.preferences import Features
from finreason.rules.queries.describing import describe
from finreason.rules.queries.printer import query_text
from finreason.rules.queries.tree import QueryError

_WORDS_NAMED = 4


class Choice(NamedTuple):
    candidate: Candidate
    confidence: float


def likeliest(
    judge: Judge, features: Sequence[Features], values: Sequence[ReportAnswer]
) -> tuple[int, float]:
    """The place of the likeliest answer, and its probability by all the readings that give it."""
    each = judge.probabilities(features)
    totals = [
        sum(p for p, other in zip(each, values, strict=True) if agree(own, other)) for own in values
    ]
    place = max(range(len(values)), key=lambda own: (round(totals[own], 9), each[own]))
    return place, totals[place]


def choose(candidates: Candidates, judge: Judge) -> Choice | None:
    if not (eligible := candidates.eligible):
        return None
    place, probability = likeliest(
        judge, [own.features for own in eligible], [own.outcome.value for own in eligible]
    )
    return Choice(eligible[place], judge.confidence(probability))


def decline(candidates: Candidates, choice: Choice | None) -> Answer:
    """It gives the trouble with the likeliest reading, and the figures that come nearest."""
    question, executor = candidates.question, candidates.executor
    opening = [
        own
        for own in question.words
        if own.sentence == question.words[-1].sentence or own.sentence == 0
    ]
    if "words" in cues_of(opening):
        return Answer(
            reason="The question asks for words. Ask for a figure, a list, which, or yes or no."
        )
    if not question.readings:
        return Answer(reason="The question could not be read. Name the figures that it is about.")
    first = next((own for own in question.readings if own.way == COMPOSED), question.readings[0])
    first = (
        first
        if first.log_probability > question.readings[0].log_probability - 2
        else question.readings[0]
    )
    company = (executor.index.latest.company or "").rstrip(".")
    about = f" It is about {company}." if company else ""
    if strangers := [
        own.word.text for own in first.unused if own.word.kind == STRANGER and own.is_near
    ]:
        return Answer(reason=f"The report does not cover {strangers[0]!r}.{about}")
    lack = next((own for reading, own in candidates.failures if reading is first), None)
    if lack and (not choice or choice.confidence < 0.3 or lack.kind != "figure"):
        try:
            return declined(lack, first.query, describe(first.query, executor.measures))
        except QueryError:  # which is what the reason says
            return declined(lack)
    tried = next((own for own in candidates.executed if own.reading is first), None)
    closest = (
        choice.candidate
        if choice and not (tried and tried.is_ruled_out and choice.confidence < 0.3)
        else tried
    )
    if not closest:
        return Answer(reason="The question could not be read as a calculation that makes sense.")
    left = [own for own in closest.leftovers if own.rules_out]
    left = left or [
        own
        for own in closest.leftovers
        if own.place != "far" and own.background < SELDOM_BACKGROUND
    ]
    if left:
        words = " or ".join(list(dict.fromkeys(repr(own.text) for own in left))[:_WORDS_NAMED])
        is_named = any(own.kind == COMPANY or own.text[0].isupper() for own in left)
        reason = (
            f"Nothing that was found in the report accounts for {words}.{about if is_named else ''}"
        )
    else:
        sure = f" The likeliest has a confidence of {choice.confidence:.0%}." if choice else ""
        reason = f"No figure of the report is clearly the one that is asked for.{sure}"
    query, reading = query_text(closest.reading.query), closest.outcome.reading
    return Answer(
        reason=reason, query=query, reading=reading, nearest=_nearest(candidates, closest)
    )


def _nearest(candidates: Candidates, closest: Candidate) -> tuple[Nearby, ...]:
    executor = candidates.executor
    found = [nearby(own, executor.index) for own in closest.outcome.cited[: NEAREST - 1]]
    doubted = sorted(closest.outcome.bindings, key=lambda own: own.probability)
    for name in [*(own.name for own in doubted), *names_of(closest.reading.query)][:1]:
        found += executor.nearest(name)
    return tuple({(own.file, own.fact): own for own in found}.values())[:NEAREST]
