"""Applies a request's operation to its subjects, over the periods that it means."""

import re
from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

from finreason.ask.amounts import Amount, combine
from finreason.ask.fact_index import FactIndex, MissingError
from finreason.ask.parsing.phrases import narrowed
from finreason.ask.parsing.request import Request
from finreason.ask.resolver import Resolver
from finreason.ask.timing import UNDATED, Span, is_ambiguous, latest_span, spans_of
from finreason.core.report_facts import PERCENT
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.measures import Binary, Formula, Measure, Term, formula_text, terms_of

_CLOSING = re.compile(
    r"\b(?:closing|ending|(?:year|period)[- ]end) (?:[a-z']+ ){0,2}"
    r"(?:equity|asset|invent|receiv|debtor|payable|creditor|stock|balance|figure|funds)"
    r"|not (?:an? |the )?average"
)
_A_YEAR_EARLIER = re.compile(
    r"\b(?:a|one) year (?:earlier|ago|before)|(?:prior|previous|preceding)[- ](?:fiscal )?year"
    r"|year[- ]ago|year before"
)
_SINCE_YEAR_END = re.compile(
    r"\b(?:since|from|than at|vs\.?|versus|against) (?:the )?(?:fiscal |prior |last )*"
    r"(?:year[- ]end|start|beginning)"
)
_SEQUENTIAL = re.compile(
    r"\bqoq\b|sequential|(?:previous|prior|preceding) quarter|quarter[- ](?:on|over)[- ]quarter"
)
_AGAINST = re.compile(
    r"\b(?:since|from|vs|versus|than|against|compared (?:to|with)) (?:\w+ ){0,3}~"
)
_RANGE = re.compile(r"~ (?:- |to |through |until |thru )(?:the )?~|between (?:\w+ )?~ and ~")
_TWO_THINGS = re.compile(
    r"(?:than|exceed|cover|above|below|outpace|enough|outstrip)\w* (?:\S+ ){0,8}@"
)
_WHOLE_FIRST = re.compile(
    r"[^@]*(?:percent\w*|share|portion|proportion|fraction|%|much|part|slice|chunk) of |"
    r"(?:out )?of "
)
_A_COUNT = re.compile(
    r"\bhow many (?!(?:\w+ )?(?:dollars|millions?|billions?|thousands|cents))|of units"
)
_A_RATE = re.compile(r"\bwhat (?:percent|proportion|share|fraction|%)|\bpercentage points")
_BOTH_ENDS = re.compile(r"averag|opening|beginning|balances|change\(|prior\(")
_UNREAD = (
    "Part of the question's calculation could not be read. Name each line, as in: "
    "EBITDA = operating income + depreciation and amortization."
)
_A_RATIO = re.compile(r"\b(?:ratio|return on|a multiple) ")
_CASH_MOVES = re.compile(
    r"\b(?:receiv|pa(?:y|id)|spen[dt]|generat|rais|return|burn|went|go |cost|bring|brought"
    r"|thr[eo]w)"
)
_A_PERCENTAGE = re.compile(
    r"percent|%|margin|yield|return on|intensity|\brate\b|share of|proportion"
)


class Plan(NamedTuple):
    amount: Amount
    definition: str | None
    period: str | None


class Planner:
    def __init__(
        self, book: FactIndex, measures: Mapping[str, Measure], request: Request, question: str
    ) -> None:
        self._book, self._request, self._question = book, request, question.lower()
        self._question = self._question.replace("per cent", "percent")
        self._measures = measures
        self._resolver = Resolver(book, measures, request)
        self._resolver.uses_closing = bool(_CLOSING.search(self._question))
        self._terms = [own for own in request.subjects if isinstance(own, Term)]
        self._used: list[Span] = []

    def plan(self) -> Plan:
        """Raises MissingError."""
        request = self._request
        if request.operation.kind == "words":
            raise MissingError(
                "The question asks for words, or for several steps at once. "
                "Ask for one figure, or for a yes or no."
            )
        if not request.subjects:
            raise MissingError("The question names nothing that the report measures.")
        if request.is_unread:
            raise MissingError(_UNREAD)
        if is_ambiguous(request.periods, self._book.latest):
            raise MissingError(
                f"A year ends on {self._book.latest.fiscal_year_end}, and the report does not say "
                "how the company numbers its fiscal years. Name the period by its last day."
            )
        failures = []
        for spans in self._readings(spans_of(request.periods, self._book.latest)):
            self._used.clear()
            self._resolver.definitions.clear()
            try:
                return self._described(self._of_the_kind_asked(self._apply(spans)))
            except MissingError as error:
                failures.append(error)
        raise failures[0]

    def _of_the_kind_asked(self, amount: Amount) -> Amount:
        shown = self._request.presentation
        if not self._resolver.applied.issuperset(self._request.binding):
            raise MissingError(_UNREAD)
        if amount.currency and _A_COUNT.search(self._question):
            label = amount.cited[0].fact.label
            raise MissingError(f'The question asks for a count, and "{label}" is money.')
        is_cash = [term.text.lower() for term in self._terms] == ["cash"]
        if is_cash and _CASH_MOVES.search(self._request.text):
            raise MissingError("The question is about a flow of cash. Name its line.")
        is_a_rate = _A_RATE.search(self._question) or _A_RATIO.search(self._request.text)
        if amount.currency and (is_a_rate or shown.as_percent):
            raise MissingError("The question asks for a ratio, but not of what. Name both parts.")
        return amount

    def _described(self, amount: Amount) -> Plan:
        used = [f"{name} = {text}" for name, text in reversed(self._resolver.definitions.items())]
        if isinstance(subject := self._request.subjects[0], Binary):
            used.insert(0, formula_text(subject))
        periods = ", ".join(dict.fromkeys(str(span) for span in self._used if span.year))
        is_assumed = not any(own.year for own in self._request.periods)
        if is_assumed and periods and not _A_YEAR_EARLIER.search(self._question):
            periods += " (the latest, as the question names none)"
        return Plan(amount, "; ".join(used) or None, periods or None)

    def _readings(self, spans: list[Span]) -> list[list[Span]]:
        """Where no length is given: the year, or else the quarter, or else the year to date."""
        latest, is_assumed = latest_span(self._book.latest), not spans
        spans = spans or [latest]
        is_value = self._request.operation.kind == "value"
        goes_back = is_value and len(spans) == 1 and _A_YEAR_EARLIER.search(self._question)
        if (
            goes_back
            and "than" not in self._request.text
            and not self._request.definitions
            and spans[0][:2] == latest[:2]
        ):
            spans, is_assumed = [spans[0].earlier()], False
        readings = [
            [
                own._replace(months=own.months or (12 if own.quarter in (0, 4) else 3))
                for own in spans
            ],
            [own._replace(months=own.months or 3 * own.quarter or 12) for own in spans],
        ]
        if is_assumed:
            terms = [term for subject in self._request.subjects for term in terms_of(subject)]
            known = self._book.spans(terms[0]) if terms else []
            known = [own for own in known if own.year <= latest.year + (not own.quarter)]
            readings += [[own._replace(months=own.months or 12)] for own in known[-1:]]
            readings.append([UNDATED])
        return [own for place, own in enumerate(readings) if own not in readings[:place]]

    def _at(self, formula: Formula, span: Span) -> Amount:
        self._used.append(span)
        return self._resolver.amount(formula, span)

    def _subject(self) -> Formula:
        """Further things in the sentence narrow the first that is a concept or a measure."""
        subjects, terms = self._request.subjects, self._terms
        if len(subjects) == 1:
            return subjects[0]
        if len(terms) < len(subjects):
            raise MissingError(self._about(terms[0]))
        if re.search(
            r"@ and (?:\w+ )?@ (?:~ )?(?:combined|together)|(?:sum|combined) (?:of )?(?:\w+ )?@",
            self._request.text,
        ):
            return reduce(lambda left, right: Binary("+", left, right), subjects)
        named = [own for own in terms if own.name]
        heads = [own for own in named if own.name not in concepts()] or named or terms[:1]
        parts = self._parts_of(heads[0].name)
        heads += [own for own in named if own.name not in parts and own not in heads]
        if len({own.name for own in heads}) > 1:
            raise MissingError(
                f"The question names both {heads[0].text!r} and {heads[1].text!r}, and not how "
                "to combine them. Ask about one, or give a formula."
            )
        others = [
            own._replace(words=own.qualifiers) if own.name else own
            for own in terms
            if own != heads[0] and (own.qualifiers or not own.name)
        ]
        return reduce(narrowed, others, heads[0])

    def _parts_of(self, name: str | None) -> set[str | None]:
        """The name, and all that its formula uses."""
        found, waiting = set[str | None](), [name]
        while waiting:
            found.add(own := waiting.pop())
            if measure := self._measures.get(own or ""):
                waiting += {term.name for term in terms_of(measure.formula)} - found
        return found

    def _about(self, term: Term) -> str:
        company = self._book.latest.company
        about = f" It is about {company.rstrip('.')}." if company else ""
        return f"The report has no figures for {term.text!r}.{about}"

    def _apply(self, spans: list[Span]) -> Amount:
        operation = self._request.operation
        if operation.kind == "share":
            return self._share(spans[-1])
        if operation.kind in ("more", "less"):
            left, right = self._compared(spans)
            return (
                combine(">", left, right) if operation.kind == "more" else combine(">", right, left)
            )
        if operation.kind in ("cover", "difference"):
            left, right = self._pair(spans[-1])[:: -1 if operation.is_fall else 1]
            return combine("/" if operation.kind == "cover" else "-", left, right)
        subject = self._subject()
        if operation.kind in ("change", "growth", "compound"):
            return self._change(subject, spans)
        if operation.kind == "average" and len(spans) == 1 and not operation.years:
            spans = self._averaged(subject, spans[0])
        if operation.kind == "sum" and len({own[:2] for own in self._range(spans)}) == 1:
            return self._shown(self._at(subject, spans[-1]))
        if operation.kind == "sum" and isinstance(subject, Binary) and subject.symbol == "/":
            sides = (subject.left, subject.right)  # a ratio of sums, since ratios do not add up
            sums = [[self._at(side, span) for span in self._range(spans)] for side in sides]
            self._resolver.applied.add(subject)
            return self._shown(combine("/", *map(self._aggregate, sums)))
        if operation.kind != "value":
            return self._aggregate([self._at(subject, span) for span in self._range(spans)])
        is_measure = not isinstance(subject, Term) or subject.name not in (None, *concepts())
        formulas = self._request.definitions.values()
        is_of_two_dates = (
            (is_measure and len(spans) == 2 and _BOTH_ENDS.search(self._question))
            or any(term.period for formula in formulas for term in terms_of(formula))
            or any(_BOTH_ENDS.search(formula_text(formula)) for formula in formulas)
        )
        if len(spans) > 1 and not is_of_two_dates:
            raise MissingError(
                f"The question names both {spans[0]} and {spans[-1]}. "
                "Ask for one, or for a change, a sum or an average."
            )
        return self._shown(self._at(subject, spans[-1]))

    def _shown(self, amount: Amount) -> Amount:
        is_percentage = _A_PERCENTAGE.search(self._question) and "days" not in self._question
        is_quotient = any(own.fact.unit for own in amount.cited)
        return amount.as_percent() if is_percentage and is_quotient else amount

    def _pair(self, span: Span) -> tuple[Amount, Amount]:
        """Two things. `iPhone` beside `Mac revenue` is iPhone revenue."""
        terms = self._terms
        if len(terms) == 3 and sum(bool(own.name) for own in terms) == 1:
            head = next(own for own in terms if own.name)
            terms = [narrowed(head, own) for own in terms if own is not head]
        if len(terms) != 2:
            raise MissingError(self._about(terms[-1]) if terms else "Name two things to compare.")
        left, right = terms
        return self._part(left, right, span), self._part(right, left, span)

    def _part(self, term: Term, whole: Term, span: Span) -> Amount:
        if term.name is None and term.text:
            self._used.append(span)
            return self._resolver.part_of(term, whole, span)
        return self._at(term, span)

    def _share(self, span: Span) -> Amount:
        terms, periods = self._terms, self._request.periods
        if not terms:
            return self._at(self._request.subjects[0], span).as_percent()
        lengths = {spans_of([own], self._book.latest)[0].months or 12 for own in periods}
        if len(terms) == 1 and len(lengths) > 1:  # of the year to date, in the quarter
            short, long = (span._replace(months=pick(lengths)) for pick in (min, max))
            return combine("/", self._at(terms[0], short), self._at(terms[0], long)).as_percent()
        if len(terms) == 1 and terms[0].name and terms[0].qualifiers:
            terms = [Term(terms[0].name.replace("_", " "), terms[0].name), terms[0]]
        elif len(terms) == 2 and not _WHOLE_FIRST.match(self._request.text):
            terms = terms[::-1]
        if len(terms) != 2:
            raise MissingError("Name the part and the whole: what share of revenue came from X?")
        whole, part = terms
        try:
            amount = self._part(part, whole, span)
        except MissingError:
            if not (printed := self._book.line(narrowed(whole, part), span, percent=True)):
                raise
            amount = Amount.of(printed)
        if amount.unit == PERCENT:
            return amount
        total = self._at(whole, span)
        if {amount.cited[0].fact.months, total.cited[0].fact.months} == {0, span.months}:
            raise MissingError(f"Only one of {part.text!r} and {whole.text!r} is a balance.")
        return combine("/", amount, total).as_percent()

    def _compared(self, spans: list[Span]) -> tuple[Amount, Amount]:
        request = self._request
        if request.operation.threshold:
            return self._at(self._subject(), spans[-1]), Amount.constant(
                request.operation.threshold
            )
        if len(self._terms) > 1 and len(spans) == 1 and _TWO_THINGS.search(request.text):
            return self._pair(spans[-1])
        if len(spans) == 1 and re.search(r"than (?:it|they) (?!did|was|were|had)", request.text):
            raise MissingError("Name the two things to compare.")
        earlier, later = self._ends(spans)
        first = spans_of([own for own in request.periods if own.year][:1], self._book.latest)
        if (
            len(spans) > 1
            and first
            and first[0][:2] == earlier[:2]
            and re.match("[^~]*~.*than", request.text)
        ):
            earlier, later = later, earlier
        return self._at(self._subject(), later), self._at(self._subject(), earlier)

    def _ends(self, spans: list[Span]) -> tuple[Span, Span]:
        if len(spans) > 1:
            return spans[0], spans[-1]
        [span], latest, text = spans, latest_span(self._book.latest), self._request.text
        if text.count("~") == 1 and _AGAINST.search(text) and span[:2] < latest[:2]:
            return span, latest._replace(months=span.months)
        if years := self._request.operation.years:
            return span.earlier(4 * years), span
        if _SINCE_YEAR_END.search(self._question):
            return span.earlier(span.quarter), span
        return span.earlier(1 if _SEQUENTIAL.search(self._question) else 4), span

    def _change(self, subject: Formula, spans: list[Span]) -> Amount:
        operation, one = self._request.operation, Amount.constant(1)
        earlier, later = self._ends(spans)
        new = self._at(subject, later)
        is_printed_rate = isinstance(subject, Term) and new.unit == PERCENT and len(spans) == 1
        if is_printed_rate and "@ growth" in self._request.text:  # as comparable sales is
            return new
        old = self._at(subject, earlier)
        if operation.kind == "compound":
            if later.year <= earlier.year or not new.value * old.value > 0:
                raise MissingError("A compound rate needs two years, and figures of one sign.")
            exponent = combine("/", one, Amount.constant(later.year - earlier.year))
            return combine("-", combine("^", combine("/", new, old), exponent), one).as_percent()
        change = combine("-", old, new) if operation.is_fall else combine("-", new, old)
        if operation.kind == "change" or (new.unit == PERCENT and not operation.is_relative):
            return self._shown(change)
        return combine("/", change, old).as_percent()

    def _averaged(self, subject: Formula, span: Span) -> list[Span]:
        """A year's two ends; or, if no period is named, all that the report has."""
        if self._request.periods:
            return [span.earlier(), span]
        known = self._book.spans(subject) if isinstance(subject, Term) else []
        spans = [own._replace(months=span.months) for own in known if own.quarter == span.quarter]
        if len(set(spans)) < 2:
            raise MissingError("Name the periods to take the average of.")
        return list(dict.fromkeys(spans))

    def _range(self, spans: list[Span]) -> list[Span]:
        years, first, last = self._request.operation.years, spans[0], spans[-1]
        if len(spans) == 2 and first.quarter == last.quarter:
            is_range = (
                years
                or _RANGE.search(self._request.text)
                or re.search(r"\d(?:[-\u2013]| to | through )\D{0,7}\d\d", self._question)
            )
            years = last.year - first.year + 1 if is_range else None
        if len(spans) > 2 or not years:
            return spans
        return [last.earlier(4 * back) for back in reversed(range(years))]

    def _aggregate(self, amounts: list[Amount]) -> Amount:
        kind = self._request.operation.kind
        if kind in ("most", "least"):
            return sorted(amounts, key=lambda own: own.value)[-1 if kind == "most" else 0]
        if kind == "sum" and all(own.fact.months == 0 for own in amounts[0].cited):
            raise MissingError("Balances at several dates have no sum. Ask for one, or a change.")
        total = reduce(lambda left, right: combine("+", left, right), amounts)
        return self._shown(
            total if kind == "sum" else combine("/", total, Amount.constant(len(amounts)))
        )
