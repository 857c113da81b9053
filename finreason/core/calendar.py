"""A company's calendar: when its year ends, and what it calls that year."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from finreason.core.periods import Period

_YEAR, _MONTH = 365.25, 30.44  # days
_SLACK = 10  # days, by which a year of 52 or 53 weeks moves its end
_LONG_QUARTER = 25  # likewise, where one quarter has 16 weeks
_LONGEST_YEAR = 18  # months, in which a company moves the end of its year


class When(NamedTuple):
    """A period, as a ReportFact holds it."""

    period_start: date | None = None
    period_end: date | None = None
    fiscal_year: int | None = None
    fiscal_period: str | None = None
    months: int | None = None


@dataclass(frozen=True)
class Calendar:
    year_end: date | None = None  # any one; None if the file gives no dates
    year_name: int = 0  # of the year that ends then
    ends: tuple[date, ...] = ()  # of the periods that the file names
    is_name_guessed: bool = False

    def place(self, end: date) -> tuple[int, int | None]:
        """The fiscal year that a day is in, and the quarter that it ends, if any."""
        anchor, name = self._anchor(end)
        quarters = (end - anchor).days / _YEAR * 4
        nearest = round(quarters)
        slack = _LONG_QUARTER if end in self.ends and nearest % 4 else _SLACK
        if abs(quarters - nearest) * _YEAR / 4 > slack:
            return name + int(quarters // 4) + 1, None
        return name + (nearest + 3) // 4, (nearest - 1) % 4 + 1

    def name_of_year(self, end: date) -> int:
        """What the company calls a year that ends then, even if its years now end otherwise."""
        anchor, name = self._anchor(end)
        return name + (end - timedelta(_SLACK)).year - (anchor - timedelta(_SLACK)).year

    def end_of(self, fiscal_year: int, quarter: int = 4) -> date | None:
        if self.year_end is None:
            return None
        known = (end for end in self.ends if self.place(end) == (fiscal_year, quarter))
        months = 12 * (fiscal_year - self.year_name) + 3 * (quarter - 4)
        is_by_month = (self.year_end + timedelta(1)).day == 1 and all(
            (end + timedelta(1)).day == 1 for end in self.ends if self.place(end)[1] == 4
        )
        return months_after(self.year_end, months) if is_by_month else next(known, None)

    def dated(self, start: date | None, end: date, months: int | None = 0) -> When:
        """`months` is used only where there is no start."""
        if start:
            days = (end - start).days + 1
            months = max(round(days / _MONTH), 1)
            if months > 2 and days % 7 == 0 and not start.day == (end + timedelta(1)).day == 1:
                months = 3 * round(months / 3)  # a quarter may have 12 weeks, or 16
        year, quarter = self.place(end)
        if months == 1:
            name: str | None = "M"
        elif quarter == 4 and (not months or 12 <= months <= _LONGEST_YEAR):
            name = "FY"
        elif months == 12:
            name = "TTM"
        elif quarter is None:
            name = None
        elif not months:
            name = f"Q{quarter}"
        else:
            name = f"Q{quarter}" if months == 3 else f"{months}M" if months == 3 * quarter else None
        return When(start, end, year, name, months)

    def resolve(self, period: Period, months: int | None) -> When:
        """What a text says of a period, completed. `months` is 0 for a balance."""
        if period.year is None:
            return When(fiscal_period="TTM" if period.is_trailing else None, months=months)
        end = self._end(period)
        if end is None and period.is_trailing and not period.quarter:
            return When(fiscal_year=self._name(period), fiscal_period="TTM", months=months)
        if end is None:
            name = self._name(period)
            quarter = period.quarter or 2 * (period.half or 0) or min((months or 12) // 3, 4)
            if months == 3 and not period.quarter:
                return When(fiscal_year=name, months=months)
            return self._span(name, quarter, months)
        if period.is_year_to_date and months != 0 and not period.months:
            months = 3 * (self.place(end)[1] or 0) or None
        start = (period.start or self._start(end, months, period.weeks)) if months else None
        when = self.dated(start, end, months)
        return when._replace(months=months) if months and not period.start else when

    def _span(self, name: int, quarter: int, months: int | None) -> When:
        end = self.end_of(name, quarter)
        start = self._start(end, months, None) if end and months else None
        if quarter == 4 and (not months or months >= 12):
            return When(start, end, name, "FY", months)
        is_to_date = months and months > 3 and months == 3 * quarter
        label = f"{months}M" if is_to_date else f"Q{quarter}" if months in (0, 3) else None
        label = "TTM" if months == 12 else label
        return When(start, end, name, label, months)

    def _name(self, period: Period) -> int:
        """A split year is named as the company names the year in which it ends."""
        assert period.year is not None
        if period.first_year and self.year_end:
            return period.year + self.year_name - self.year_end.year
        return period.fiscal_year or period.year

    def _end(self, period: Period) -> date | None:
        if period.end or not (period.month and period.year):
            return period.end
        last = date(period.year, period.month, monthrange(period.year, period.month)[1])
        return next((end for end in self.ends if abs((end - last).days) <= _SLACK), last)

    def _start(self, end: date, months: int, weeks: int | None) -> date | None:
        if weeks:
            return end - timedelta(7 * weeks - 1)
        about = months_after(end, -months)
        earlier = (own for own in self.ends if abs((own - about).days) <= _SLACK)
        is_by_month = (end + timedelta(1)).day == 1 or (end.month, end.day) == (2, 28)
        before = next(earlier, about if is_by_month else None)
        return before + timedelta(1) if before else None

    def _anchor(self, end: date) -> tuple[date, int]:
        if self.year_end:
            return self.year_end, self.year_name
        return date(end.year, 12, 31), end.year


NO_CALENDAR = Calendar()


def months_after(day: date, months: int) -> date:
    """The last day of a month gives the last day of the other."""
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    last = monthrange(year, month + 1)[1]
    return date(year, month + 1, last if (day + timedelta(1)).day == 1 else min(day.day, last))
