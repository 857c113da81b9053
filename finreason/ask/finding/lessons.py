"""What the finder learns from: labelled questions, and the tags of inline XBRL."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random

import numpy as np

from finreason.ask.executing.concept_facts import rounding_of
from finreason.ask.executing.spans import FiscalSpan, span_named, span_of
from finreason.ask.finding.finder import is_one_figure
from finreason.core.basis import find_basis, read_basis
from finreason.core.periods import find_periods
from finreason.core.report_example import ReportExample
from finreason.core.report_facts import PERCENT, Filing, ReportFact
from finreason.models.finder.lines import Lines
from finreason.models.finder.matching import Vocabulary
from finreason.models.finder.shortlist import shortlist_for
from finreason.models.finder.terms import terms_of
from finreason.models.finder.training import FinderLesson
from finreason.models.finder.vectors import WordVectors
from finreason.models.finder.wanted import Wanted
from finreason.rules.finance.wording import spelled_out

NameReader = Callable[[str, Filing], Sequence[str]]
"""The names of figures in a question."""

_TAG_WEIGHT = 0.3
_LONGEST_NAME = 22  # words, of a question that may be taken whole for one
_LEAST_DIGITS = 3  # with fewer, a figure may equal the answer by chance


def right_facts(example: ReportExample, filing: Filing) -> list[ReportFact]:
    """The labelled cell, or else the figures that are the answer. None, if it is calculated."""
    if cell := example.cell:
        digits, label = _digits(cell.printed), set(terms_of(cell.label))
        printed = [own for own in filing.facts if _digits(own.printed) == digits]
        described = [(own, f"{own.label} {own.sentence} {own.tag or ''}") for own in printed]
        named = [own for own, words in described if label <= set(terms_of(words))]
        return [own for own in named or printed if _is_answer(own, example)] or named
    facts = (own for own in filing.facts if len(_digits(own.printed).strip("0")) >= _LEAST_DIGITS)
    return [own for own in facts if _is_answer(own, example)]


@lru_cache(maxsize=2**15)
def _digits(printed: str) -> str:
    return re.sub(r"\D", "", re.sub(r"(?<=\d) +\(\w\)", "", printed)) or printed


def _is_answer(fact: ReportFact, example: ReportExample) -> bool:
    if not isinstance(example.answer, float | int):
        return False
    gap = abs(abs(fact.value) - abs(example.answer))
    return gap <= 1e-3 * abs(example.answer) and gap <= rounding_of(fact) / 2


def wanted_by(
    example: ReportExample, filing: Filing, right: Sequence[ReportFact], names_in: NameReader
) -> list[Wanted]:
    """As `ask` would put it to the finder: by its one name, and as the whole question."""
    question = example.question.text
    periods = find_periods(question)
    spans = [_sized(span_named(own, filing)) for own in periods if own.year or own.fiscal_year]
    fitting = [
        own for own in spans for fact in right if own.holds(fact) or fact.due_year == own.year
    ]
    dated = [_sized(span_of(fact)) for fact in right if fact.fiscal_year and periods]
    span = next(iter(fitting or dated or spans), None)
    for period in reversed(periods):
        question = f"{question[: period.span[0]]} {question[period.span[1] :]}"
    for company in sorted(filing.names, key=len, reverse=True):
        question = re.sub(rf"\b{re.escape(company)}(?:'s)?(?!\w)", " ", question, flags=re.I)
    names = names_in(example.question.text, filing)
    if len(names) > 1 and not example.cell and example.answer is not None:
        return []  # a calculation, whose result happens to be printed
    whole = [question] * (len(question.split()) <= _LONGEST_NAME or not names)
    wordings = {terms_of(name): name for name in (*whole, *names[: len(names) == 1])}
    return [Wanted(name, period=span) for name in wordings.values()]


def _sized(span: FiscalSpan) -> FiscalSpan:
    return span if span.months else span._replace(months=12 if span.quarter in (0, 4) else 3)


def question_lessons(
    examples: Sequence[ReportExample],
    filing: Filing,
    vocabulary: Vocabulary,
    company: str,
    names_in: NameReader,
) -> Iterator[FinderLesson]:
    """From those that ask for one printed figure, or for one that is not there."""
    for example in examples:
        right, random = right_facts(example, filing), Random(example.id)
        if right or example.answer is None:
            asked = wanted_by(example, filing, right, names_in)
            for wanted in asked:
                lesson = lesson_of(_varied(wanted, right, random), right, vocabulary, company)
                if lesson and (example.cell or not right or lesson.is_right.any()):
                    yield lesson._replace(weight=1 / len(asked))


def _varied(wanted: Wanted, right: Sequence[ReportFact], random: Random) -> Wanted:
    """A query sometimes settles the type, and may give a basis apart from the name."""
    if right and random.random() < 0.2:
        wanted = replace(wanted, type=PERCENT if right[0].unit == PERCENT else "amount")  # type: ignore[arg-type]
    if random.random() < 0.5:
        name = wanted.name
        for phrase in reversed(find_basis(name)):
            name = f"{name[: phrase.start]} {name[phrase.end :]}"
        wanted = replace(wanted, name=name, basis=read_basis(wanted.name))
    return wanted


def lesson_of(
    wanted: Wanted, right: Sequence[ReportFact], vocabulary: Vocabulary, company: str
) -> FinderLesson | None:
    if not (shortlist := shortlist_for(wanted, vocabulary)):
        return None
    is_right = [
        any(fact in line.facts or is_same_figure(fact, shown) for fact in right)
        for line, shown, _ in shortlist.candidates
    ]
    return FinderLesson(shortlist, np.array(is_right), company)


def is_same_figure(right: ReportFact, other: ReportFact) -> bool:
    """A reader may have missed the scale of one table."""
    digits = _digits(right.printed)
    is_reprinted = len(digits.strip("0")) > _LEAST_DIGITS and digits == _digits(other.printed)
    return is_reprinted or is_one_figure(right, other)


def tag_lessons(
    filing: Filing, vectors: WordVectors, company: str, count: int
) -> Iterator[FinderLesson]:
    """A tag and its members are the filer's other words for a figure. They are then hidden."""
    bare = [
        fact._replace(tag=None, concept=None, segment=None) if fact.tag else fact
        for fact in filing.facts
    ]
    named = {
        (spelled_out(fact.tag), fact.segment or ""): shown
        for fact, shown in zip(reversed(filing.facts), reversed(bare), strict=True)
        if fact.tag and fact.value and fact.fiscal_year and fact.label != spelled_out(fact.tag)
    }
    if not (named and count):
        return
    printed = replace(filing, facts=tuple(fact for fact in bare if fact.passage >= 0))
    vocabulary = Vocabulary(Lines([("", printed)]), vectors)
    for name, segment in Random(company).sample(sorted(named), min(count, len(named))):
        fact = named[name, segment]
        wanted = Wanted(name, segment, _sized(span_of(fact)))
        if (lesson := lesson_of(wanted, [fact], vocabulary, company)) and lesson.is_right.any():
            yield lesson._replace(weight=_TAG_WEIGHT)
