"""The periods that a question means, on a filing's own calendar."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from finreason.core.periods import Period
from finreason.core.report_facts import Filing, ReportFact

_QUARTERS = {"Q1": 1, "Q2": 2, "Q3": 3, "Q4": 4, "FY": 4, "6M": 2, "9M": 3}


class Span(NamedTuple):
    """The months up to the end of a fiscal quarter. A balance is taken at that end."""

    year: int
    quarter: int = 4  # 0 for a day that ends no quarter
    months: int | None = None  # None: the question does not say
    day: date | None = None  # only where `quarter` is 0

    def __str__(self) -> str:
        if self.day:
            return self.day.isoformat()
        if self.quarter == 4 and self.months in (None, 12):
            return f"fiscal {self.year}"
        is_to_date = self.months and self.months > 3
        part = f"the first {self.months} months" if is_to_date else f"Q{self.quarter}"
        return f"{part} of fiscal {self.year}"

    def earlier(self, quarters: int = 4) -> "Span":
        year, quarter = divmod(4 * self.year + self.quarter - 1 - quarters, 4)
        return Span(year, quarter + 1, self.months)

    def holds(self, fact: ReportFact) -> bool:
        if self.day:
            return fact.period_end == self.day
        if not self.year:
            return not fact.fiscal_year
        if (fact.fiscal_year, _QUARTERS.get(fact.fiscal_period or "")) != self[:2]:
            return False
        is_count = fact.sentence and not fact.unit  # of stores, say, whatever the sentence is about
        return bool(is_count) or not fact.months or fact.months == self.months


UNDATED = Span(0)


def span_of(fact: ReportFact) -> Span:
    if quarter := _QUARTERS.get(fact.fiscal_period or ""):
        return Span(fact.fiscal_year or 0, quarter, fact.months or None)
    return Span(fact.fiscal_year or 0, 0, day=fact.period_end) if fact.period_end else UNDATED


def latest_span(filing: Filing) -> Span:
    return Span(filing.fiscal_year or 0, _QUARTERS.get(filing.fiscal_period or "", 4))


def spans_of(periods: Sequence[Period], filing: Filing) -> list[Span]:
    """In order of time. `Nine months` and `fiscal 2025`, said apart, make one."""
    shapes = [own for own in periods if own.year is None]
    dated = [own for own in periods if own.year]
    if not dated:
        return sorted({_span(_in_latest_year(own, filing), filing) for own in shapes}, key=order)
    quarters = list(dict.fromkeys(own for own in shapes if own.quarter))
    if len(quarters) > 1 and len(dated) == 1:
        dated = [_shaped(dated[0], own) for own in quarters]
    shape = next((own for own in (*shapes, *dated) if own.months or own.is_year_to_date), None)
    spans = {_span(_shaped(own, shape), filing) for own in dated}
    # `FY2024, the year ended June 30, 2024` names one period twice.
    with_length = {own[:2] for own in spans if own.months}
    return sorted((own for own in spans if own.months or own[:2] not in with_length), key=order)


def is_ambiguous(periods: Sequence[Period], filing: Filing) -> bool:
    """Whether fiscal years are named that fit the filing under either way of naming them."""
    named = [own.fiscal_year for own in periods if own.fiscal_year]
    if not (named and filing.calendar.is_name_guessed) or any(own.month for own in periods):
        return False
    return max(named) < latest_span(filing).year


def order(span: Span) -> tuple[int, int, int]:
    return span.year, span.quarter or 5, span.months or 0


def _shaped(period: Period, shape: Period | None) -> Period:
    if shape and shape.is_year_to_date and period.quarter:  # year to date, through the third
        return replace(period, is_year_to_date=True, months=None)
    if shape is None or period.months or period.is_year_to_date:
        return period
    if not (period.month or period.fiscal_year or period.quarter):
        period = replace(period, month=shape.month, day=shape.day)
    names = ("months", "quarter", "half", "is_year_to_date")
    return replace(period, **{name: getattr(shape, name) for name in names})


def _in_latest_year(shape: Period, filing: Filing) -> Period:
    latest, end = latest_span(filing), filing.period_end
    if shape.month and end:
        return replace(shape, year=end.year - (shape.month > end.month + 1))
    return replace(shape, year=latest.year - (shape.months == 12 and latest.quarter < 4))


def _span(period: Period, filing: Filing) -> Span:
    calendar, latest = filing.calendar, latest_span(filing)
    if period.month and period.year and (calendar.year_end or period.months in (3, 6, 9)):
        end = calendar.resolve(
            replace(period, day=period.day if period.end else None), 0
        ).period_end
        assert end is not None
        year, quarter = calendar.place(end)
        if quarter is None:
            return Span(year, 0, day=end)
    else:
        year = calendar.resolve(replace(period, month=None), 0).fiscal_year or 0
        is_partial = period.is_year_to_date or period.months == 3
        quarter = period.quarter or 2 * (period.half or 0)
        quarter = quarter or (latest.quarter if is_partial else max((period.months or 12) // 3, 1))
    return Span(year, quarter, 3 * quarter if period.is_year_to_date else period.months)
