"""A fact for each amount of a sentence or of a row's label, from its tag or else from its words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import groupby
from typing import Any, NamedTuple

from finreason.core.basis import read_basis
from finreason.core.calendar import Calendar, When
from finreason.core.periods import Period, find_periods
from finreason.core.report import Sentence
from finreason.core.report_facts import PER_SHARE, PERCENT, SHARES, Mapper, ReportFact, RowText
from finreason.core.units import SCALE_FACTORS, SCALE_NAMES, currency_code
from finreason.documents.facts.prose.amounts import (
    COUNT,
    MONEY,
    Amount,
    amount_groups,
    may_have_amounts,
)
from finreason.documents.facts.prose.dating import Dating, date_amounts, period_lists
from finreason.documents.facts.prose.narrative import (
    PAST,
    Narrative,
    period_carried,
    topic_carried,
)
from finreason.documents.facts.prose.subjects import Subject, listed_labels, subjects_of
from finreason.documents.facts.tag_facts import TagFacts
from finreason.documents.facts.titles import Surroundings
from finreason.rules.finance.concepts import Concept, concepts
from finreason.rules.finance.wording import Words, without_words

_SURE = 0.7
_MAY_HAVE_A_PERIOD = re.compile(r"\d|uarter|[Yy]ear|onth|eek|[Hh]alf")
_A_PART = re.compile(r"\b(?:segment|division|subsidiary|joint venture)\b", re.IGNORECASE)
_PER_SHARE = re.compile(
    r"\bper\b.{0,20}\b(?:share|unit)|\bEPS\b|\b(?:exercise|share|stock|conversion|closing) price"
    r"|par value|average price|grant[- ]date fair value",
    re.IGNORECASE,
)
_OF_SHARES = re.compile(
    r"\b(?:shares|options|RSUs|warrants|(?:stock|share) units)\b", re.IGNORECASE
)
_A_LOSS = re.compile(r"^(?!.*(?:income|profit|earnings)).*\b(?:loss|used|deficit)\b", re.IGNORECASE)
_EXPECTED = re.compile(
    r"\b(?:expects?|anticipates?|forecasts|projections)\b"
    r"|\b(?:we (?:\w+ )?(?:project|forecast|plan|intend|target))\b"
    r"|\b(?:is|are) (?:\w+ )?(?:expected|projected|anticipated|forecast|planned) to\b",
    re.IGNORECASE,
)
_AMOUNT_IN_A_LABEL = re.compile(r"[$£€] ?\.?\d|\d,\d{3}|\d ?%|\d (?:\w+illion )?shares")
_BASIS_AFTER = re.compile(r" (?:on an?|in|at|from|before|excluding) [\w -]{3,30}")
_QUALIFIER = re.compile(
    r"(?i)\b(?:(?:non-)?GAAP|adjusted|statutory|reported|record|company|group)\b"
)
_PLACE = ("source", "title", "heading", "place", "passage", "row", "page", "entity")


class Stated(NamedTuple):
    amount: Amount
    subject: Subject
    dating: Dating


def stated_figures(text: str, periods: Sequence[Period]) -> Iterator[Stated]:
    if not (groups := amount_groups(text, periods)):
        return
    subjects = list(subjects_of(text, groups, periods))
    datings = date_amounts(text, groups, subjects, period_lists(text, periods))
    for group, subject, dated in zip(groups, subjects, datings, strict=True):
        named = [subject] * len(group)
        if len(group) > 1 and not group[0].bound and len(set(dated)) == 1:
            labels = listed_labels(text, group, subject.label)
            named = [subject._replace(is_exact=False)] * len(group)
            named = [subject._replace(label=own) for own in labels] if labels else named
        yield from map(Stated, group, named, dated)


@dataclass
class SentenceFacts:
    """Takes a filing's sentences in order: one that names no period has that of those above it."""

    calendar: Calendar
    period_end: date | None  # of the filing
    tags: TagFacts
    mapper: Mapper
    company: Words
    dollar: str
    currency: str  # of the statements
    scale: str = ""  # where a note says that every amount has it, unless stated otherwise
    _narrative: Narrative = field(default_factory=Narrative, init=False)

    def of_sentence(
        self, passage: int, sentence: Sentence, around: Surroundings
    ) -> Iterator[ReportFact]:
        text, heading = sentence.text, around.heading
        if not (sentence.tags or may_have_amounts(text) or text.endswith(":")):
            return
        thread = self._narrative.before(passage, heading)
        periods = find_periods(text) if _MAY_HAVE_A_PERIOD.search(text) else []
        place = f"page {sentence.page}" if sentence.page else sentence.place
        fields: dict[str, Any] = {
            "source": ", ".join(filter(None, (heading, place))),
            "title": around.note if around.note != heading else "",
            "heading": heading,
            "section": topic_carried(thread, text, periods),
            "sentence": text,
            "place": place,
            "passage": passage,
            "page": sentence.page,
        }
        waiting = {index: tag for index in sentence.tags if (tag := self.tags.tags[index])}
        figures = list(stated_figures(text, periods))
        usual = period_carried(thread, text) if figures else Period()
        for stated in figures:
            number = stated.amount.number
            spellings = number.bare, text[number.start : number.end].lstrip("£$€")
            own = [i for i, tag in waiting.items() if tag.printed.replace(",", "") in spellings][:1]
            where: dict[str, Any] = fields | {"cell": number.start}
            if own:
                del waiting[own[0]]
                yield from self.tags.at(own, stated.subject.label * stated.subject.is_exact, where)
            else:
                where |= {"entity": around.entity} if around.entity else {}
                facts = self._facts(text, stated, f"{heading}\n{thread.lead_in}", usual, self.scale)
                yield from (fact._replace(**where) for fact in facts)
        yield from self.tags.at(list(waiting), "", fields)
        self._narrative.add(passage, heading, text, periods, bool(figures))

    def with_labels(self, cells: Iterable[ReportFact], share_scale: str) -> Iterator[ReportFact]:
        """A table's facts, and those in labels such as `Receivables, less allowances of $3`."""
        for _, own in groupby(cells, lambda fact: fact.row):
            row = list(own)
            if not row[0].tag and _AMOUNT_IN_A_LABEL.search(row[0].label):
                yield from self._of_label(row, share_scale)
            yield from row

    def _of_label(self, row: Sequence[ReportFact], share_scale: str) -> Iterator[ReportFact]:
        """An amount with no period is for each column's, or one of a list that has them all."""
        first, text = row[0], row[0].label
        columns = list(dict.fromkeys(map(_when_of, row)))
        place: dict[str, Any] = {name: getattr(first, name) for name in _PLACE}
        place["section"] = text
        figures = list(stated_figures(text, find_periods(text)))
        for stated in figures:
            alike = [own for own in figures if own.subject == stated.subject]
            whens = [columns[alike.index(stated)]] if len(alike) == len(columns) else columns
            for fact in self._facts(text, stated, "", Period(), SCALE_NAMES.get(first.scale, "")):
                if fact.unit == SHARES and fact.scale == 1 and fact.value < 10**8:
                    factor = SCALE_FACTORS[share_scale]
                    fact = fact._replace(value=fact.value * factor, scale=factor)
                for when in whens if stated.dating.periods == (Period(),) else [_when_of(fact)]:
                    yield fact._replace(concept=None, **place, **when._asdict())

    def _facts(
        self, text: str, stated: Stated, heading: str, around: Period, usual_scale: str
    ) -> Iterator[ReportFact]:
        amount, subject, dating = stated
        kind = _kind(amount, subject.label, text)
        concept, confidence = self._concept(text, stated, kind)
        is_scaled = kind == MONEY and "." not in amount.number.bare
        scale = SCALE_FACTORS.get(amount.scale or (usual_scale if is_scaled else ""), 1)
        value = amount.value * scale
        if concept and concept.sign == "signed" and _A_LOSS.match(subject.label):
            value = -abs(value)
        after = _BASIS_AFTER.match(text, amount.end)
        basis = read_basis(f"{subject.label}{after[0] if after else ''}")
        basis.pop("scenario", None)
        is_expected = _is_expected(text[: amount.start], heading)
        for period in dating.periods or (None,):
            when, due_year = When(), dating.due_year
            if period is not None:
                period = around if dating.is_loose and around.year else period
                period = self._completed(period, around, is_expected)
                period = self._a_year_earlier(period) if dating.is_a_year_earlier else period
                when = self._when(period, concept, is_expected)
            is_future = self._is_future(when)
            if is_future and not (is_expected or concept or amount.bound or kind == PERCENT):
                when, due_year = self._when(Period(), None, False), when.fiscal_year
            is_open = is_expected and not (when.fiscal_year and self.period_end)
            is_guidance = is_open or (is_future and (is_expected or not due_year))
            yield ReportFact(
                concept.name if concept and not due_year else None,
                subject.label,
                None,
                float(f"{value:.15g}"),
                self._unit(amount, kind),
                scale=scale,
                printed=text[amount.number.start : amount.number.end],
                confidence=confidence,
                scenario="guidance" if is_guidance and not subject.is_compared else "actual",
                due_year=due_year,
                **when._asdict(),
            )._replace(**dict[str, Any](basis, bound=amount.bound))

    def _concept(self, text: str, stated: Stated, kind: str) -> tuple[Concept | None, float]:
        label = _QUALIFIER.sub("", stated.subject.label)
        if not stated.subject.is_exact or _A_PART.search(text, 0, stated.amount.start):
            return None, 1.0
        name, confidence = self.mapper(RowText(without_words(label, self.company)))
        concept = concepts()[name] if name and confidence >= _SURE else None
        kinds = {MONEY: (MONEY, PER_SHARE), COUNT: (COUNT, SHARES)}.get(kind, (kind,))
        if concept and concept.allows(label) and concept.unit in kinds:
            return concept, confidence
        return None, 1.0

    def _unit(self, amount: Amount, kind: str) -> str:
        currency = self.dollar if amount.currency == "$" else currency_code(amount.currency)
        if kind == MONEY:
            return currency or self.currency
        if kind == PER_SHARE:
            return f"{currency or self.currency} {PER_SHARE}".strip()
        return kind if kind in (PERCENT, SHARES) else currency

    def _completed(self, period: Period, around: Period, is_expected: bool) -> Period:
        """`the second quarter` is of the year that is being discussed."""
        if period == Period():
            is_ahead = not is_expected and self._is_future(self._when(around, None, False))
            period = Period() if is_ahead else around
        if period.year or period == Period() or not self.period_end:
            return period
        year, quarter = self.calendar.place(self.period_end)
        if period.month:
            return replace(period, year=around.year or self.period_end.year)
        if period.months == 3 and not period.quarter and not is_expected:
            period = replace(period, quarter=around.quarter or quarter)
        is_over = (period.quarter or 4) <= (quarter or 0)
        year = around.fiscal_year or year + (is_expected and is_over)
        return replace(period, year=year, fiscal_year=year)

    def _a_year_earlier(self, period: Period) -> Period:
        if period.year is None and (end := self.period_end):
            period = replace(period, year=end.year, month=end.month)
        return period.a_year_earlier()

    def _when(self, period: Period, concept: Concept | None, is_expected: bool) -> When:
        """With no period, it is the filing's own; what is expected is not."""
        is_balance = concept.is_balance if concept else period.is_instant
        if period.year is None:
            if self.period_end is None or is_expected:
                return When(months=0 if is_balance else period.months)
            return self.calendar.dated(None, self.period_end, 0 if is_balance else None)
        is_whole_year = not (period.month or period.is_year_to_date)
        months = 0 if is_balance else period.months or (12 if is_whole_year else None)
        return self.calendar.resolve(period, months)

    def _is_future(self, when: When) -> bool:
        if self.period_end is None or when.fiscal_year is None:
            return False
        if when.period_end and not when.months:
            return (when.period_end - self.period_end).days > 180  # sooner, it has just happened
        if when.period_end:
            return when.period_end > self.period_end
        year, quarter = self.calendar.place(self.period_end)
        named = re.fullmatch(r"Q(\d)", when.fiscal_period or "")
        return (when.fiscal_year, int(named[1]) if named else 4) > (year, quarter or 4)


def _when_of(fact: ReportFact) -> When:
    return When._make(getattr(fact, name) for name in When._fields)


def _kind(amount: Amount, label: str, text: str) -> str:
    if amount.kind == MONEY and not amount.scale:
        has_cents = len(amount.number.bare.partition(".")[2]) > 1
        said = text[: amount.start] if has_cents and " per " not in label else ""
        return PER_SHARE if _PER_SHARE.search(f"{said} {label}") else MONEY
    if amount.kind == COUNT and (amount.scale or amount.value >= 1000):
        is_bare = re.match(r"[,.]| and ", text[amount.end :])
        return SHARES if _OF_SHARES.search(text[: amount.start] if is_bare else label) else COUNT
    return amount.kind


def _is_expected(before: str, heading: str) -> bool:
    if _EXPECTED.search(before) or read_basis(before).get("scenario") == "guidance":
        return True
    is_announced = _EXPECTED.search(heading) or read_basis(heading).get("scenario") == "guidance"
    return bool(is_announced) and not PAST.search(before)
