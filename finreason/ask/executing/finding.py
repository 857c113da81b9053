"""Binds a name to a line through the finder, and follows that line from period to period."""

import re

from finreason.ask.executing.bases import allows
from finreason.ask.executing.concept_facts import statement_named
from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.member_kinds import part_words
from finreason.ask.executing.outcome import Binding
from finreason.ask.executing.scope import NameKey, QueryAttempt, Scope
from finreason.ask.executing.spans import UNDATED, FiscalSpan, span_of
from finreason.ask.executing.sums import totals_over
from finreason.core.basis import DEFAULT_BASIS
from finreason.core.report_facts import ReportFact
from finreason.models.finder.wanted import Finding, FoundFigure, Wanted, is_of_type
from finreason.rules.finance.concepts import Concept, concepts
from finreason.rules.finance.wording import words_in_order, words_of

_CHOICES = 8
_MOST_UNASKED = 2
_TIES = re.compile(r" (?:to|of|for|from|under|by|per|on|in) ")  # after which a word is not the head
_FINDINGS_KEPT = 256
_THE_SAME, _TOGETHER, _ITS_TOTAL = 0.05, 3, 6  # times as likely, beside the figure bound before it
_A_TOTAL = 0.1


class LineFinder:
    def __init__(self, index: FactIndex, attempt: QueryAttempt) -> None:
        self._index, self._attempt = index, attempt

    def line(self, name: str, scope: Scope, concept: str | None = None) -> list[Cited]:
        """Every period's figure of the line that the name means; none if nothing fits."""
        key, attempt = key_of(name, scope), self._attempt
        if key in attempt.lines:
            return attempt.lines[key]
        span = None if scope.is_assumed and not attempt.bindings else attempt.sized(scope.span)
        choices, none = self._choices(name, scope, span, concept)
        if not choices and span:  # it may be worked out from other periods, or said to lack this
            choices, none = self._choices(name, scope, None, concept)
        choices, none = self._beside_the_others(choices, none, f"{scope.part} {name}")
        attempt.rivals[key] = [own.probability for own in choices]
        if (rank := attempt.ranks.get(key, 0)) >= len(choices):
            return []
        found = choices[rank]
        rival = max((own.probability for own in choices if own is not found), default=0)
        attempt.bindings[key] = Binding(
            f"{scope.part} {name}".strip(),
            found.fact,
            found.file,
            found.probability,
            found.probability - max(rival, none),
            "finder",
            found.unaccounted,
            found.unasked,
            rival,
        )
        attempt.lines[key] = self._line_of(found)
        return attempt.lines[key]

    def _beside_the_others(
        self, choices: list[FoundFigure], none: float, name: str
    ) -> tuple[list[FoundFigure], float]:
        """The figures of one calculation are seldom the same, and often stand together."""
        bound = [own for own in self._attempt.bindings.values() if own.way in ("finder", "pinned")]
        if not bound or words_of(name) == words_of(bound[-1].name):
            return choices, none
        other = self._index.cite(bound[-1].fact, bound[-1].file)
        totals = totals_over(other, self._index)
        sizes = {abs(own.fact.value) for own in choices}
        rest = 1 - sum(own.probability for own in choices)
        if words_of(name) < words_of(bound[-1].name):  # `Total` may be all that the whole is called
            choices = choices + [
                FoundFigure(
                    own.fact, own.file, _A_TOTAL * bound[-1].probability, (), (), (own.fact,)
                )
                for own in totals[-1:]
                if abs(own.fact.value) not in sizes
            ]
        places = {(own.file, own.fact.passage) for own in self._index.of_size(other.fact.value)}

        def odds(found: FoundFigure) -> float:
            if found.fact == other.fact:
                return _THE_SAME
            if any(abs(own.fact.value) == abs(found.fact.value) for own in totals):
                return _ITS_TOTAL
            printings = self._index.of_size(found.fact.value)
            is_beside = any((own.file, own.fact.passage) in places for own in printings)
            return _TOGETHER if is_beside and found.fact.unit == other.fact.unit else 1

        weighed = [own.probability * odds(own) for own in choices]
        whole = rest + sum(weighed)
        pairs = sorted(zip(weighed, choices, strict=True), key=lambda own: -own[0])
        return [own._replace(probability=p / whole) for p, own in pairs], none / whole

    def namesake(self, name: str, scope: Scope, first: Cited) -> list[Cited]:
        """The line in another table or sentence that says the same thing of another period."""
        choices, _ = self._choices(name, scope, self._attempt.sized(scope.span), None)
        is_same = choices and _is_namesake(choices[0], first.fact)
        return self._line_of(choices[0]) if is_same else []

    def _line_of(self, found: FoundFigure) -> list[Cited]:
        cited = self._index.cite(found.fact, found.file)
        beside = [self._index.cite(fact, found.file) for fact in found.line]
        line = [own for own in beside if own.fact.full_basis == cited.fact.full_basis]
        if cited.fact.due_year:
            line += ladder_of(cited, self._index)
        line = list(dict.fromkeys([cited, *line, *self._index.line_of(cited)]))
        return sorted(line, key=lambda own: self._index.files.index(own.file))

    def _choices(
        self, name: str, scope: Scope, span: FiscalSpan | None, concept: str | None
    ) -> tuple[list[FoundFigure], float]:
        statement = statement_named(scope.where)
        words = name if statement else f"{name} {scope.where}".strip()
        basis = {field: own for field, own in scope.basis if field in DEFAULT_BASIS._fields}
        finding = find(self._index, Wanted(words, scope.part, span, scope.wanted, basis))
        choices = [own for own in finding.figures if self._suits(own, scope, concept)]
        if at_home := [own for own in choices if statement and own.fact.statement == statement]:
            # The query rules the others out, so their probability goes to these.
            share = sum(own.probability for own in at_home) + finding.none
            if share > 2 * finding.none:
                choices = [own._replace(probability=own.probability / share) for own in at_home]
        return choices, finding.none

    def _suits(self, found: FoundFigure, scope: Scope, concept: str | None) -> bool:
        fact = found.fact
        if not is_of_type(fact, scope.wanted) or (concept and fact.concept not in (None, concept)):
            return False
        if concept and not (scope.part or fact.sentence or _may_be(found, concepts()[concept])):
            return False
        unsaid = words_of(" ".join(found.unaccounted))
        if any(own and own <= unsaid for own in map(part_words, scope.part.split(";"))):
            return False
        # A label's own words set its basis, so only what the query asks for rules a figure out.
        printed = fact.full_basis._asdict()
        unasked = {field: own for field, own in printed.items() if not scope.asks(field)}
        return allows(self._index.cite(fact, found.file), scope.asking(**unasked), self._index)


def _may_be(found: FoundFigure, concept: Concept) -> bool:
    """`Stock issued to employees` is no count of them, nor `Total` under `Investments` debt."""
    fact = found.fact
    above = words_of(fact.section) | words_of(fact.column) | words_of(fact.title)
    names = [*map(words_of, concept.names)]
    is_named = words_of(fact.label) or any(own <= above for own in names)
    is_head = frozenset(words_in_order(fact.label)[-1:]) in names and not _TIES.search(fact.label)
    return bool(is_named) and (is_head or len(found.unasked) <= _MOST_UNASKED) and not fact.due_year


def key_of(name: str, scope: Scope) -> NameKey:
    return NameKey(name, scope.part, scope.basis, scope.where)


def find(index: FactIndex, wanted: Wanted) -> Finding:
    key = wanted.name, wanted.segment, wanted.period, wanted.type, tuple(wanted.basis.items())
    if (finding := index.findings.get(key)) is None:
        if len(index.findings) >= _FINDINGS_KEPT:
            index.findings.clear()
        finding = index.findings[key] = index.finder.find(wanted, _CHOICES)
    return finding


def ladder_of(cited: Cited, index: FactIndex) -> list[Cited]:
    """What falls due in each year, of the same thing."""
    fact = cited.fact
    dated = [
        own
        for own in index.in_passage(cited.file, fact.passage)
        if own.fact.due_year and (own.fact.unit, span_of(own.fact)) == (fact.unit, span_of(fact))
    ]
    in_row = [own for own in dated if own.fact.row == fact.row]
    if len({own.fact.due_year for own in in_row}) > 1:
        return in_row
    return [
        own for own in dated if (own.fact.column, own.fact.section) == (fact.column, fact.section)
    ]


def in_period(line: list[Cited], span: FiscalSpan, index: FactIndex) -> list[Cited]:
    """A ladder's rung is in the year it falls due; an undated figure, in the latest period."""
    if held := [own for own in line if span.holds(own.fact)]:
        return held
    if due := [own for own in line if (own.fact.due_year, 4) == span[:2]]:
        return due
    in_year = [own for own in line if own.fact.fiscal_year == span.year]
    is_page_of_years = not (index.is_whole_filing or span.day) and (span.quarter, span.months) == (
        4,
        12,
    )
    if is_page_of_years and len(in_year) == 1 and in_year[0].fact.months in (None, 0, 12):
        return in_year  # a page seldom says when the company's year ends
    is_latest = span[:2] == index.latest_span[:2]
    return [own for own in line if is_latest and span_of(own.fact) == UNDATED]


def _is_namesake(found: FoundFigure, first: ReportFact) -> bool:
    fact = found.fact
    if (fact.unit, fact.segment, fact.full_basis) != (first.unit, first.segment, first.full_basis):
        return False
    if {fact.roll_forward, first.roll_forward} <= {"opening", "closing"}:
        return fact.passage == first.passage
    return words_of(fact.label) == words_of(first.label) and not found.unaccounted
