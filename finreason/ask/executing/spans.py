"""The periods that a query means, on a filing's own calendar."""

from dataclasses import replace
from datetime import date
from typing import NamedTuple

from finreason.core.calendar import Calendar, months_after
from finreason.core.periods import Period
from finreason.core.report_facts import Filing, ReportFact

_QUARTERS = {"Q1": 1, "Q2": 2, "Q3": 3, "Q4": 4, "FY": 4, "6M": 2, "9M": 3}
_SLACK = 7  # days, by which a period of whole weeks moves its end


class FiscalSpan(NamedTuple):
    """The months up to the end of a fiscal quarter. A balance is taken at that end."""

    year: int
    quarter: int = 4  # 0 for a month, or for a day that ends no quarter
    months: int | None = None  # None: the query does not say
    day: date | None = None  # the last, where the year and the quarter may not find it

    def __str__(self) -> str:
        if not self.year:
            return "the trailing twelve months" if self == UNDATED_TRAILING else "no stated period"
        if self.day and not self.quarter:
            return f"{self.day:%B %Y}" if self.months == 1 else self.day.isoformat()
        if self.quarter == 4 and self.months in (None, 12):
            return f"fiscal {self.year}"
        if self.months in (None, 3):
            return f"Q{self.quarter} of fiscal {self.year}"
        if self.months == 3 * self.quarter:
            return f"the first {self.months} months of fiscal {self.year}"
        return f"the {self.months} months to Q{self.quarter} of fiscal {self.year}"

    @property
    def is_trailing(self) -> bool:
        return self.months == 12 and 0 < self.quarter < 4

    def moved(self, months: int) -> "FiscalSpan":
        """As long as this one, and ending so many months later."""
        if not (self.year and months):
            return self
        day = months_after(self.day, months) if self.day else None
        if not self.quarter or months % 3:
            return FiscalSpan(self.year + round(months / 12), 0, self.months, day)
        year, quarter = divmod(4 * self.year + self.quarter - 1 + months // 3, 4)
        return FiscalSpan(year, quarter + 1, self.months, day)

    def holds(self, fact: ReportFact) -> bool:
        if not self.year:
            is_trailing = fact.fiscal_period == "TTM"
            return not fact.fiscal_year and is_trailing == (self == UNDATED_TRAILING)
        ends_then = bool(self.day and fact.period_end) and self._ends_near(fact.period_end)
        if (
            not ends_then
            and (fact.fiscal_year, _QUARTERS.get(fact.fiscal_period or "")) != self[:2]
        ):
            return False
        is_count = fact.sentence and not fact.unit  # of stores, say, whatever the sentence is about
        is_odd_year = fact.fiscal_period == "FY" and self.months == 12
        if fact.months is None and fact.fiscal_period == "FY" and not fact.sentence:
            return self.months != 3  # a year's column may hold a flow, which is not Q4's
        return bool(is_count) or is_odd_year or not fact.months or fact.months == self.months

    def _ends_near(self, end: date | None) -> bool:
        slack = _SLACK if self.quarter or self.months == 1 else 0
        return self.day is not None and end is not None and abs((end - self.day).days) <= slack

    def last_month(self, calendar: Calendar) -> int | None:
        """Counted from fiscal year 0, so that two spans' ends can be subtracted."""
        if self.quarter:
            return 12 * self.year + 3 * self.quarter
        if self.day is None:
            return None
        end = calendar.year_end or date(self.day.year, 12, 31)
        name = calendar.year_name if calendar.year_end else end.year
        return 12 * (name + 1) + round((self.day - end).days / 30.44)


UNDATED = FiscalSpan(0)
UNDATED_TRAILING = FiscalSpan(0, months=12)  # a column headed just `TTM`


def span_of(fact: ReportFact) -> FiscalSpan:
    if quarter := _QUARTERS.get(fact.fiscal_period or ""):
        return FiscalSpan(fact.fiscal_year or 0, quarter, fact.months or None)
    if fact.period_end:
        year = fact.fiscal_year or fact.period_end.year
        return FiscalSpan(year, 0, fact.months or None, fact.period_end)
    return UNDATED_TRAILING if fact.fiscal_period == "TTM" else UNDATED


def period_name(fact: ReportFact) -> str | None:
    """A balance's day, or else the period's name."""
    if fact.period_end and not fact.months:
        return fact.period_end.isoformat()
    return None if span_of(fact) == UNDATED else str(span_of(fact))


def latest_span(filing: Filing) -> FiscalSpan:
    return FiscalSpan(filing.fiscal_year or 0, _QUARTERS.get(filing.fiscal_period or "", 4))


def in_time_order(span: FiscalSpan) -> tuple[int, int, date, int]:
    return span.year, span.quarter or 5, span.day or date.min, span.months or 0


def is_ambiguous(periods: list[Period], filing: Filing) -> bool:
    """Whether fiscal years are named that fit the filing under either way of naming them."""
    named = [own.fiscal_year for own in periods if own.fiscal_year]
    if not (named and filing.calendar.is_name_guessed) or any(own.month for own in periods):
        return False
    return max(named) < latest_span(filing).year


def shaped(period: Period, shape: Period) -> Period:
    """`2024`, inside `Q3` or `nine months`, is that part of 2024."""
    if period.months or period.is_year_to_date or period.month:
        return period
    if not period.fiscal_year:
        period = replace(period, month=shape.month, day=shape.day)
    names = ("months", "quarter", "half", "is_year_to_date")
    return replace(period, **{name: getattr(shape, name) for name in names})


def in_year_of(shape: Period, span: FiscalSpan, filing: Filing) -> Period:
    """A period that names no year, in the year of the period in force."""
    latest, end = latest_span(filing), filing.period_end
    if shape.month and end:
        year = end.year - (shape.month > end.month + 1)
        return replace(shape, year=year + span.year - latest.year)
    is_unfinished = shape.months == 12 and span[:2] == latest[:2] and latest.quarter < 4
    return replace(shape, year=span.year - is_unfinished)


def span_named(period: Period, filing: Filing, has_months: bool = False) -> FiscalSpan:
    """`has_months`: whether the filing has columns for single months."""
    calendar, latest, end = filing.calendar, latest_span(filing), None
    is_month = period.months == 1 or (has_months and not (period.day or period.months))
    if period.month and period.year and (calendar.year_end or is_month or period.months != 12):
        whole = replace(period, day=period.day if period.end else None)
        end = calendar.resolve(whole, 0).period_end
    if end and (calendar.year_end or is_month or period.months in (3, 6, 9)):
        year, quarter = calendar.place(end)
        if quarter is None or is_month:
            return FiscalSpan(year, 0, 1 if is_month else period.months, end)
    else:
        year = calendar.resolve(replace(period, month=None), 0).fiscal_year or 0
        is_partial = period.is_year_to_date or period.months == 3
        quarter = period.quarter or 2 * (period.half or 0)
        whole_quarters = min(max((period.months or 12) // 3, 1), 4)
        quarter = quarter or (latest.quarter if is_partial else whole_quarters)
    is_to_date = period.is_year_to_date or (period.fiscal_year and quarter == 4 and end)
    return FiscalSpan(year, quarter, period.months or (3 * quarter if is_to_date else None), end)
