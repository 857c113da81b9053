"""The periods that a query can name: any that a filing might print, and some relative ones."""

import re
from functools import lru_cache
from typing import NamedTuple

from finreason.core.periods import MONTH_NAMES, Period, count_in_words, is_period, read_period
from finreason.rules.queries.tree import QueryError


class Shift(NamedTuple):
    """So many months after the period in force."""

    months: int
    length: int | None = None  # in months, if the words settle it


class Landmark(NamedTuple):
    name: str


LATEST, LATEST_YEAR, LATEST_QUARTER = map(Landmark, ("latest", "latest year", "latest quarter"))
START_OF_YEAR = Landmark("start of year")  # the end of the year before the period in force
YEAR_END = "year end"  # of the year in force, or else of the latest

_LANDMARKS = {own.name: own for own in (LATEST, LATEST_YEAR, LATEST_QUARTER, START_OF_YEAR)}
_LENGTHS = {"month": 1, "quarter": 3}
_SHIFT = re.compile(
    r"(?:(?P<side>previous|prior|next)|(?P<count>\w+)) (?P<unit>year|quarter|month)s?"
    r"(?(count) (?P<way>earlier|ago|later))"
)


@lru_cache(maxsize=1024)
def named_period(text: str) -> Period | Shift | Landmark:
    """Raises QueryError unless every word says something of one period."""
    plain = " ".join(text.lower().split())
    if plain in _LANDMARKS:
        return _LANDMARKS[plain]
    if shift := _SHIFT.fullmatch(plain):
        count = 1 if shift["count"] in (None, "a") else count_in_words(shift["count"])
        if count is not None:
            count *= 1 if "next" in plain or shift["way"] == "later" else -1
            length = _LENGTHS.get(shift["unit"])
            return Shift(count * (length or 12), length)
    if plain == YEAR_END:
        return LATEST_YEAR
    words = re.sub(r",|\bto (?!date)", " ", text)
    if (period := read_period(text)) and (is_period(words) or is_period(f"{words} 2000")):
        return period
    raise QueryError(
        f'{text[:60]!r} is not one period. Write it as 2024, "Q3 FY24", '
        '"nine months ended March 31, 2025", "latest quarter" or "2 years earlier".'
    )


def period_text(period: Period) -> str:
    """Words that `named_period` reads as this period."""
    words = []
    if period.quarter or period.half:
        words.append(f"Q{period.quarter}" if period.quarter else f"H{period.half}")
    if period.is_year_to_date:
        words.append("year to date")
    implied = 3 if period.quarter else 6 if period.half else None
    if period.months and period.months != implied:
        words.append(f"{period.months} months")
    if period.month:
        if period.fiscal_year and period.day:
            words.append(f"FY{period.fiscal_year}")
        day = f" {period.day}," if period.day else ""
        ended = "ended " if words or not period.year else ""
        words.append(f"{ended}{MONTH_NAMES[period.month - 1].title()}{day} {period.year or ''}")
    elif period.first_year:
        words.append(f"{period.first_year}/{(period.first_year + 1) % 100:02}")
    elif period.year:
        words.append(f"FY{period.year}" if period.fiscal_year else str(period.year))
    return " ".join(words).strip(", ")
