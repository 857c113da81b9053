"""The facts of some filings as lines: one figure through its periods, and the words around it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from finreason.core.basis import DEFAULT_BASIS, Basis
from finreason.core.report_facts import PER_SHARE, PERCENT, SHARES, Filing, ReportFact
from finreason.models.finder.equivalents import concept_term, defined_wordings
from finreason.models.finder.terms import Terms, terms_of
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.wording import spelled_out


class Field(IntEnum):
    """Where a word may stand, from the figure outwards."""

    LABEL = 0
    SEGMENT = 1
    COLUMN = 2
    SECTION = 3
    CONCEPT = 4
    KIND = 5  # what the figure is, in words that need not be printed: its statement, unit and basis
    TAG = 6
    CLAUSE = 7  # the words of its sentence that are nearest to it
    TITLE = 8
    HEADING = 9
    SENTENCE = 10
    OTHER_ROWS = 11  # of its table; or the sentences just before its own


class FigureLine(NamedTuple):
    file: str
    facts: list[ReportFact]
    texts: tuple[Terms, ...]  # one for each Field


_STATEMENTS = {
    "income": "income statement operations p&l",
    "balance": "balance sheet statement",
    "cash flow": "cash flow statement",
    "equity": "equity statement changes",
}
_CLAUSE_START = re.compile(r".*(?:[;:]|\d(?:%| percent| [mb]illion)?,? (?:and|or|with|while)\b)")
_CLAUSE_END = re.compile(r"[,;(]\s|\s(?:and|compared|from|or)\s[$\d]|$")
_CLAUSE_CHARACTERS = 90


class Lines:
    def __init__(self, filings: Sequence[tuple[str, Filing]]) -> None:
        self.all = [line for file, filing in filings for line in _lines_of(file, filing)]
        self.files = [file for file, _ in filings]
        self.latest_year = max((filing.fiscal_year or 0 for _, filing in filings), default=0)
        self.wordings = defined_wordings(
            {short: words for _, own in filings for short, words in own.abbreviations.items()}
        )
        numbers: dict[Terms, int] = {(): 0}
        ids = [numbers.setdefault(text, len(numbers)) for own in self.all for text in own.texts]
        self.texts = list(numbers)
        self.text_ids = np.array(ids, np.int32).reshape(-1, len(Field)).T.copy()
        self.texts_with: dict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(self.texts):
            for term in set(text):
                self.texts_with[term].append(number)
        self.printings = Counter(abs(fact.value) for line in self.all for fact in line.facts)

    @cached_property
    def _numbers(self) -> dict[object, int]:
        numbered = reversed(list(enumerate(self.all)))
        return {_place(fact): number for number, line in numbered for fact in line.facts}

    def number_of(self, fact: ReportFact) -> int | None:
        return self._numbers.get(_place(fact))


def _place(fact: ReportFact) -> object:
    """Not its value, whose sign the executor may have turned."""
    return fact.passage, fact.row, fact.cell, fact.label, fact.printed


def _lines_of(file: str, filing: Filing) -> list[FigureLine]:
    grouped: dict[object, list[ReportFact]] = defaultdict(list)
    repeats: Counter[object] = Counter()
    labels: dict[int, dict[str, None]] = defaultdict(dict)
    before: dict[int, dict[str, None]] = defaultdict(dict)
    for fact in filing.facts:
        said = fact.label, fact.segment, fact.column, fact.unit, fact.tag, fact.due_year
        key = fact.passage, fact.row, said, fact.full_basis
        dated = key, fact.fiscal_year, fact.fiscal_period, fact.months, fact.period_end
        repeats[dated] += 1  # two figures of one period are two lines
        grouped[key, repeats[dated]].append(fact)
        if fact.sentence:  # the next two sentences may go on from this one
            for later in (1, 2):
                before[fact.passage + later][fact.sentence] = None
        elif fact.passage >= 0:
            labels[fact.passage][fact.label] = None
    rows = {
        passage: tuple(dict.fromkeys(term for label in own for term in terms_of(label)))
        for passage, own in (before | labels).items()
    }
    return [
        FigureLine(file, facts, (*texts_of(facts[0]), rows.get(facts[0].passage, ())))
        for facts in grouped.values()
    ]


def texts_of(fact: ReportFact) -> tuple[Terms, ...]:
    """For each Field but the last."""
    label = terms_of(fact.label)
    initials = ("".join(term[0] for term in label),) if 3 <= len(label) <= 5 else ()
    kind = _kind(fact.statement, fact.unit, fact.full_basis, fact.roll_forward, fact.due_year)
    return (
        label,
        terms_of(fact.segment or ""),
        terms_of(fact.column),
        terms_of(fact.section),
        _concept(fact.concept),
        kind + initials,
        _tag(fact.tag),
        terms_of(_clause(fact)),
        terms_of(fact.title),
        terms_of(fact.heading),
        terms_of(fact.sentence),
    )


@lru_cache(maxsize=2**10)
def _kind(statement: str | None, unit: str, basis: Basis, stage: str, due: int | None) -> Terms:
    words = [_STATEMENTS.get(statement or "", ""), stage, f"due {due}" if due else ""]
    words += [own for own, usual in zip(basis, DEFAULT_BASIS, strict=True) if own != usual]
    words += ["gaap reported statutory"] * (basis.basis == DEFAULT_BASIS.basis)
    words += ["group consolidated"] * (basis.entity == DEFAULT_BASIS.entity)
    words += [unit] if unit in (PERCENT, SHARES) else [PER_SHARE] * (PER_SHARE in unit)
    words += ["number"] * (unit in ("", SHARES))
    return terms_of(" ".join(words))


@lru_cache(maxsize=2**10)
def _concept(name: str | None) -> Terms:
    concept = concepts().get(name or "")
    return (concept_term(concept.name), *terms_of(concept.title)) if concept else ()


@lru_cache(maxsize=2**12)
def _tag(tag: str | None) -> Terms:
    return terms_of(spelled_out(tag or ""))


def _clause(fact: ReportFact) -> str:
    if not fact.sentence:
        return ""
    before = fact.sentence[max(fact.cell - _CLAUSE_CHARACTERS, 0) : fact.cell]
    after = fact.sentence[fact.cell + len(fact.printed) :][:_CLAUSE_CHARACTERS]
    start, end = _CLAUSE_START.match(before), _CLAUSE_END.search(after)
    return f"{before[start.end() if start else 0 :]} {after[: end.start() if end else None]}"
