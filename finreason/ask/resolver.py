"""Turns a formula into arithmetic on a filing's facts, for one period."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from finreason.ask.amounts import Amount, combine
from finreason.ask.fact_index import Cited, FactIndex, MissingError
from finreason.ask.parsing.definitions import key_of
from finreason.ask.parsing.phrases import narrowed
from finreason.ask.parsing.request import Request
from finreason.ask.parsing.rewording import BOTH_MATURITIES
from finreason.ask.timing import Span, spans_of
from finreason.core.periods import Period
from finreason.core.report_facts import PERCENT
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.measures import (
    DAYS,
    Binary,
    Call,
    Formula,
    Measure,
    Number,
    Term,
    formula_text,
    terms_of,
)
from finreason.rules.finance.wording import words_of

_PERIODS_NAMED = 6
_MOST_TERMS = 2_000
_CLOSE = 0.002
_ANOTHER_SCOPE = 0.1  # a printed ratio this far from ours is some segment's
# A line called just `net income` may include the minority's share, which the concept does not.
_NAMED_LOOSELY = ("net_income", "equity", "eps_diluted", "eps_basic")
_NO_SEGMENT = words_of("net gross adjusted core free after tangible operating cash lease")
_OUTLAYS = frozenset(
    {"expense", "paid", "purchase", "repurchase", "repayment", "dividend", "acquisition"}
    | {"depreciation", "amortization", "addition"}
)


class Resolver:
    def __init__(self, book: FactIndex, measures: Mapping[str, Measure], request: Request) -> None:
        self._book, self._measures, self._request = book, measures, request
        self.definitions: dict[str, str] = {}  # those that were used
        self.uses_closing = False  # balances at the period's end, in place of our averages
        self._open: list[object] = []
        self._terms = 0
        self.applied: set[Formula] = set()

    def amount(self, formula: Formula, span: Span, segment: Term | None = None) -> Amount:
        """Raises MissingError."""
        self.applied.add(formula)
        match formula:
            case Number(literal):
                return Amount.constant(literal)
            case Binary("or", left, right):
                with suppress(MissingError):
                    return self.amount(left, span, segment)
                return self.amount(right, span, segment)
            case Binary(symbol, left, Call("optional", argument)):
                rest = self.amount(left, span, segment)
                with suppress(MissingError):
                    part = self.amount(argument, span, segment)
                    return combine(symbol, rest, part) if _is_beside(part, rest) else rest
                return rest
            case Binary("/", Term(name=None) as part, Term(name=str()) as whole) if part.text:
                share = self.part_of(part, whole, span, segment)
                return combine("/", share, self.amount(whole, span, segment))
            case Binary("/", Term(period=Period(months=int(months))) as part, Term() as whole) if (
                key_of(part) == key_of(whole) and whole.period and not whole.period.quarter
            ):  # a quarter's sales over the year's
                spans = (span._replace(months=own) for own in (months, whole.period.months or 12))
                return combine("/", *(self.amount(part, own, segment) for own in spans))
            case Binary(symbol, left, right):
                return combine(symbol, *(self.amount(own, span, segment) for own in (left, right)))
            case Call(function, argument):
                return self._call(function, argument, span, segment)
        return self._term(formula, span, segment)

    def part_of(self, part: Term, whole: Term, span: Span, segment: Term | None = None) -> Amount:
        """Beside sales, `Services` is Services sales, but `fuel` is the statement's own line."""
        is_line = any(own.fact.statement for own in self._book.printed_as([part.text], span))
        if whole.name and (self._book.is_segment(part.words) or not is_line):
            head = Term(whole.name.replace("_", " "), whole.name, whole.words - whole.qualifiers)
            with suppress(MissingError):
                return self.amount(narrowed(head, part), span, segment)
        return self.amount(part, span, segment)

    def _call(self, function: str, argument: Formula, span: Span, segment: Term | None) -> Amount:
        if function == "prior":
            return self.amount(argument, span.earlier(), segment)
        now = self.amount(argument, span, segment)
        is_balance = all(not own.fact.months for own in now.cited)
        is_ours = bool(self._open) and self._open[-1] not in self._request.definitions
        theirs = (
            self._request.definitions.get(key_of(argument)) if isinstance(argument, Term) else None
        )
        says_closing = self.uses_closing or (theirs and "closing(" in formula_text(theirs))
        is_closing = not is_balance or (is_ours and says_closing)
        if function in ("optional", "closing") or (function == "average" and is_closing):
            return now
        opening = span.earlier((span.months or 3 * span.quarter) // 3 if is_balance else 4)
        try:
            before = self.amount(argument, opening, segment)
        except MissingError:
            if not is_balance or opening.quarter == 4:
                raise
            before = self.amount(argument, span.earlier(span.quarter), segment)
        if function == "average":
            return combine("/", combine("+", now, before), Amount.constant(2))
        return before if function == "opening" else combine("-", now, before)

    def _term(self, term: Term, span: Span, segment: Term | None) -> Amount:
        self._terms += 1
        if self._terms > _MOST_TERMS:
            raise MissingError("The formula has too many parts.")
        if term.name == DAYS:
            return Amount.constant(365 if span.months == 12 else round((span.months or 12) * 30.4))
        if term.period and term.period.year and self._request.operation.kind == "value":
            own = spans_of([term.period], self._book.latest)[0]
            months = span.months if own.quarter == span.quarter else 3 * own.quarter
            span = own._replace(months=own.months or months)
        key, measure = key_of(term), self._measures.get(term.name or "")
        if key in self._request.definitions and key not in self._open:
            formula, unit = self._request.definitions[key], measure.unit if measure else ""
            if unit == "days" and isinstance(formula, Binary) and formula.symbol == "/":
                has_days = re.search(r"\b\d\d", formula_text(formula))
                formula = formula if has_days else Binary("*", formula, Term(DAYS, DAYS))
            names = term.qualifiers & words_of(
                " ".join(re.findall(r"\w*[A-Z][a-z]\w*", term.text)[:4])
            )
            names -= _NO_SEGMENT
            is_anothers = term.name and names and not names & _words_in(formula)
            within = segment or (
                _segment_of(term._replace(qualifiers=names)) if is_anothers else None
            )
            return self._defined(key, term.text, formula, unit, span, within)
        if segment and term.name:
            words = words_of(term.text) | segment.qualifiers
            term = Term(f"{segment.text} {term.text}", term.name, words, segment.qualifiers)
        if measure and measure.names:
            return self._measure(measure, term, span)
        if printed := self._printed(term, span) or self._by_difference(term, span):
            return printed
        if measure and measure.name not in self._open:
            with suppress(MissingError):
                within = _segment_of(term)
                return self._defined(measure.name, term.text, measure.formula, "", span, within)
        raise MissingError(self._lack(term, span))

    def _printed(self, term: Term, span: Span) -> Amount | None:
        """A line that is both current and non-current is the sum of the two, in a formula."""
        if BOTH_MATURITIES in term.words or (self._open and not term.name):
            words = term.words - {BOTH_MATURITIES}
            if parts := self._book.both_maturities(words, span):
                return combine("+", *map(Amount.of, parts))
            if BOTH_MATURITIES in term.words and words == {"debt"}:
                return self.amount(Term("total debt", "total_debt"), span)
        found = _as_size(self._find(term, span), term)
        if found and found.fact.value < 0 and self._request.presentation.as_size and not self._open:
            found = found._replace(fact=found.fact._replace(value=-found.fact.value))
        is_printed = found and not found.fact.sentence and found.fact.statement
        if term.name == "total_debt" and not term.qualifiers and not is_printed:
            lines = [Amount.of(own) for own in self._book.debt_lines(span)]
            if len(lines) > 1:
                self.definitions["total debt"] = "the balance sheet's borrowings, added up"
                return reduce(lambda left, right: combine("+", left, right), lines)
        return Amount.of(found) if found else None

    def _by_difference(self, term: Term, span: Span) -> Amount | None:
        """A quarter from two years to date, or a year to date from the next and its quarter."""
        year, quarter = span[:2]
        ways = []
        if span.months == 3 and quarter > 1:
            ways.append(
                (Span(year, quarter, 3 * quarter), Span(year, quarter - 1, 3 * quarter - 3))
            )
        if span.months == 3 * quarter and 0 < quarter < 4:
            ways.append((Span(year, quarter + 1, 3 * quarter + 3), Span(year, quarter + 1, 3)))
        for spans in ways:
            whole, rest = (self._printed(term, own) for own in spans)
            is_flow = whole and whole.cited[0].fact.months and whole.unit == whole.currency != ""
            if whole and rest and is_flow:
                return combine("-", whole, rest)
        return None

    def _find(self, term: Term, span: Span) -> Cited | None:
        book, statements = self._book, self._request.presentation.statements
        if term.name is None or term.name not in concepts():
            return book.line(term, span, statements)
        concept = concepts()[term.name]
        is_percent = concept.unit == PERCENT
        if term.qualifiers:
            found = book.concept(term.name, span, term.qualifiers)
            return found or book.line(term, span, statements, is_percent)
        found = book.concept(term.name, span)
        if found and found.fact.statement and term.name not in _NAMED_LOOSELY:
            # Where a statement has a line of just that name, the question means that line.
            lines = book.printed_as([term.text], span) if len(term.words) > 1 else []
            lines = [own for own in lines if own.fact.statement == found.fact.statement]
            is_other = len(lines) == 1 and words_of(found.fact.label) != term.words
            return lines[0] if is_other else found
        if found and not found.fact.sentence:
            return found
        for printed in book.printed_as((term.text, *concept.names), span):
            gap = abs(printed.fact.value - found.fact.value) if found else math.inf
            is_exacter = found and not printed.fact.sentence and gap <= _rounding(found) / 2
            is_at_home = printed.fact.statement and printed.fact.statement == concept.statement
            if is_exacter or (is_at_home and not found):
                return printed
        if found:
            return found
        if not term.words or term.name in self._measures or book.spans(term):
            return None
        found = book.line(term, span, statements, is_percent)
        is_movement = found and found.fact.statement == "cash flow" and concept.is_balance
        return None if is_movement else found

    def _measure(self, measure: Measure, term: Term, span: Span) -> Amount:
        """The figure that the filing prints under its name, unless that is ours, too rounded."""
        if measure.name in self._open:
            raise MissingError(f"The formula of {measure.name} uses itself.")
        segment = _segment_of(term)
        printed = [] if segment else self._book.printed_as((term.text, *measure.names), span)
        lines = [own for own in printed if own.fact.statement and own.fact.unit != PERCENT]
        wants_money = self._request.presentation.as_money or self._request.definitions
        if (
            lines
            and measure.unit == "%"
            and wants_money
            and not self._request.presentation.as_percent
        ):
            return Amount.of(lines[0])  # as where `gross margin` is a line in dollars
        printed = [own for own in printed if _suits(own, measure.unit)]
        is_one = len({own.fact.value for own in printed}) == 1
        title = measure.names[0]
        try:
            ours = self._defined(measure.name, title, measure.formula, measure.unit, span, segment)
        except MissingError:
            found = self._book.line(term, span) if segment else printed[0] if is_one else None
            if found is None or not _suits(found, measure.unit):
                raise
            return Amount.of(found)
        if not is_one or self._request.definitions or self.uses_closing:
            return ours
        gap = abs(printed[0].fact.value - ours.value)
        is_anothers = measure.unit == "%" and gap > _ANOTHER_SCOPE * abs(ours.value)
        is_plain = (
            self._request.operation.kind == "value" and self._request.presentation.places is None
        )
        needs_digits = self._book.is_whole_filing and not (
            is_plain and gap < _CLOSE * abs(ours.value)
        )
        if is_anothers or (needs_digits and gap <= max(map(_rounding, printed))):
            return ours
        self.definitions[title] = "as the filing prints it"
        return Amount.of(printed[0])

    def _defined(
        self, key: object, title: str, formula: Formula, unit: str, span: Span, segment: Term | None
    ) -> Amount:
        self._open.append(key)
        try:
            amount = self.amount(formula, span, segment)
        finally:
            self._open.pop()
        self.definitions[title or "the question's formula"] = formula_text(formula)
        if unit in ("times", "days", "%") and amount.currency and amount.unit == amount.currency:
            raise MissingError(f"{title} is a ratio, but {formula_text(formula)} is an amount.")
        if unit in ("times", "days") and amount.is_pure:
            return replace(amount, unit="")
        return amount.as_percent() if unit == "%" else amount

    def _lack(self, term: Term, span: Span) -> str:
        dated = list(dict.fromkeys(str(own) for own in self._book.spans(term) if own.year))
        lack = f"The report has no figure for {term.text!r}"
        if dated and str(span) not in dated:
            return f"{lack} for {span}. It has {', '.join(dated[-_PERIODS_NAMED:])}."
        company = self._book.latest.company
        about = f" It is about {company.rstrip('.')}." if term.qualifiers and company else ""
        return f"{lack}.{about}{self._book.nearest(term)}"


def _segment_of(term: Term) -> Term | None:
    return term._replace(text=" ".join(sorted(term.qualifiers))) if term.qualifiers else None


def _words_in(formula: Formula) -> set[str]:
    return {word for term in terms_of(formula) for word in term.words}


def _is_beside(part: Amount, rest: Amount) -> bool:
    """A figure that is only in a note is within one of the statement's lines."""
    is_inside = rest.cited and rest.cited[0].fact.statement and not part.cited[0].fact.statement
    return not (is_inside or set(part.cited) & set(rest.cited))


def _as_size(found: Cited | None, term: Term) -> Cited | None:
    """A cost or a payment is positive, though its statement prints it in brackets."""
    if found is None or found.fact.value >= 0 or found.fact.concept:
        return found
    words, concept = words_of(found.fact.label), concepts().get(term.name or "")
    is_outlay = words & _OUTLAYS and not words & {"income", "proceed", "change"}
    if found.fact.statement and (is_outlay or (concept and concept.sign != "signed")):
        return found._replace(fact=found.fact._replace(value=-found.fact.value))
    return found


def _suits(cited: Cited, unit: str) -> bool:
    if PERCENT in (cited.fact.unit, unit.replace("%", PERCENT)):
        return unit == "%" and cited.fact.unit == PERCENT
    return cited.fact.unit[:3].isupper() == (unit == "money")


def _rounding(cited: Cited) -> float:
    """How far the true figure may be from the printed one."""
    places = len("".join(filter(str.isdigit, cited.fact.printed.partition(".")[2])))
    return 1.01 * 10.0**-places * (0.01 if cited.fact.unit == PERCENT else cited.fact.scale)
