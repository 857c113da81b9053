"""What a table's headings say of its columns' periods."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from finreason.core.numbers import YEAR
from finreason.core.periods import (
    MONTH,
    MONTH_NAMES,
    NUMERIC_DATE,
    Period,
    find_periods,
    is_period,
    read_period,
    read_range,
)
from finreason.documents.headings import without_period
from finreason.documents.labels import without_unit

NO_PERIOD = Period()

_SUBPERIOD = re.compile(
    rf"\b({MONTH}\.? \d\d?) (?:to|through) ({MONTH}\.? \d\d?)\b(?!,? \d)", re.IGNORECASE
)
_TRAILING = re.compile(r"\b(?:[TL]TM|(?:trailing|last|rolling) (?:twelve|12)[- ]months?)\b", re.I)
# `Less than 12 months` is the age of a loss or a debt, and no period of the table.
_AGE = re.compile(
    r"\b(?:than|within|over|under|after|beyond|up to|next|past due) [\w-]+ (?:months?|weeks?)"
    r"|\b[\w-]+ months? (?:or|and) (?:more|less|longer|greater|over)"
    r"|\b\d\d? ?(?:-|\u2013|to) ?\d\d? months?|\bat (?=[a-z]+ (?:value|cost))",
    re.IGNORECASE,
)
_SIGNED = re.compile(r"\b(?:approved|signed|authori[sz]ed for issue)\b", re.IGNORECASE)
_YEAR_BEFORE = re.compile(r"(?:prior|last|previous) (?:year|yr)(?: actuals?)?|[PL]Y", re.I)
_TOTAL = re.compile(r"(?:grand )?total|ytd|year to date|full year", re.IGNORECASE)


_BALANCE = re.compile(
    r"\b(?:balances?|(?:as )?at|as of|outstanding|(?:un|non-?)?vested|exercisable|equity)\b", re.I
)
# `Notes due 2030` and `2019 Plan` are names.
_NAMES_A_YEAR = re.compile(
    r"\b(?:due|matur\w+|expir\w+|issu\w+|since|before|after|prior|through|notes?|bonds?|plans?"
    r"|programs?|act|facility|loan|series|debentures?|ASU|agreement)\b|%",
    re.IGNORECASE,
)
_WORDS_IN_A_BALANCE = 8
_MAY_BE_DATED = re.compile(r"\d|quarter|months|half", re.IGNORECASE)
_MONTH_ALONE = re.compile(rf"{MONTH}\.?", re.IGNORECASE)
_DATE_OF_RECORD = re.compile(
    rf"{NUMERIC_DATE.pattern}|\b(?:(?:\d\d?[ -])?{MONTH}\.?[ -](?:\d\d?,? )?"
    r"|Q[1-4] |FY ?)\d\d(?:\d\d)?\b"
    rf"|^{YEAR}\b(?:-\d\d\b| ?Q[1-4])?",
    re.IGNORECASE,
)
_SEVERAL_DAYS = re.compile(r" (?:and|/) ")


@lru_cache(maxsize=2**12)
def period_in(heading: str) -> Period:
    if _MONTH_ALONE.fullmatch(heading):
        names = [name[:3] for name in MONTH_NAMES]
        return Period(month=names.index(heading[:3].lower()) + 1, months=1)
    period = read_period(_TRAILING.sub("", _AGE.sub("", heading))) or NO_PERIOD
    return replace(period, months=12, is_trailing=True) if _TRAILING.search(heading) else period


def period_of_label(label: str, has_years: bool) -> tuple[Period, bool]:
    """What a row's label says of its period, and whether it is a balance on that day.

    `has_years` is whether the columns are headed by years.
    """
    if not (_MAY_BE_DATED.search(label) or _MONTH_ALONE.fullmatch(label)):
        return NO_PERIOD, False
    period = period_in(label)
    if period == NO_PERIOD:  # `At 31 December 2023 and 1 January 2024`
        period = period_in(_SEVERAL_DAYS.split(label)[0]) if _BALANCE.match(label) else period
    if period == NO_PERIOD:
        return period, False
    is_alone = is_period(label) or len(without_period(label)) < 3
    if not is_alone and _NAMES_A_YEAR.search(label) and not re.search("(?i)balance|^a[st] ", label):
        return NO_PERIOD, False
    # `Treasury stock, 2,967 shares at June 30, 2024` is in every column, whatever it mentions.
    if (
        has_years
        and not is_alone
        and (label.count(" ") > _WORDS_IN_A_BALANCE or re.search(r"\d", without_period(label)))
    ):
        return NO_PERIOD, False
    is_on_a_day = period.day or (period.year and "balance" in label.lower())
    if (
        is_on_a_day
        and not period.months
        and (is_alone or _BALANCE.search(label) or label.count(" ") < 4)
    ):
        return period, True
    is_its_own = is_alone and (period.year or period.quarter or (period.months and period.month))
    return (period if is_its_own or (period.year and not has_years) else NO_PERIOD), False


def period_of_record(label: str) -> Period:
    """In a long list, the first date or year that a row's label holds."""
    found = _DATE_OF_RECORD.search(label)
    return period_in(found[0]) if found else NO_PERIOD


def period_of_section(label: str, has_years: bool) -> tuple[Period | None, str]:
    """The period of the rows under a heading, if it names one, and what else it says."""
    period, rest = period_in(label), without_period(label)
    if period == NO_PERIOD:
        return None, label
    if len(rest) < 3:
        return period, ""
    is_meant = period.year and not has_years and not _NAMES_A_YEAR.search(label)
    return (period if is_meant else None), label


def completed(period: Period, other: Period | None) -> Period:
    """`period`, with what it leaves unsaid taken from `other`."""
    if other is None or other == NO_PERIOD or period.is_trailing:
        return period
    if period == NO_PERIOD:
        return other
    changes: dict[str, object] = {}
    if period.year is None:
        changes |= {name: getattr(other, name) for name in ("year", "fiscal_year", "first_year")}
        if other.year and period.month and period.month > (other.month or 12):
            changes |= {"year": other.year - 1, "first_year": None}
    if period.month is None and not (period.quarter or period.fiscal_year or period.first_year):
        changes |= {"month": other.month, "day": other.day}
    if period.months is None and not period.is_year_to_date:
        names = ("start", "months", "weeks", "quarter", "half", "is_year_to_date")
        changes |= {name: getattr(other, name) for name in names}
    return replace(period, **changes)  # type: ignore[arg-type]


def column_periods(headings: list[str], corner: str, above: tuple[str, ...]) -> list[Period]:
    periods = list(map(period_in, headings))
    years = [without_unit(own) for own in headings]
    uses = Counter(years).values()
    if all(map(str.isdigit, years)) and max(uses, default=0) > 2 and len(set(uses)) > 1:
        return [NO_PERIOD] * len(headings)  # `2024 2023 2023 2023` has lost the line of its months
    periods = _beside_others(periods, headings)
    # In a PDF, a heading that is centred over several columns can miss some of them.
    plain = [p for p in periods if not (p.is_trailing or p.start or p.months == 1)]
    for said in (
        {Period(months=p.months, weeks=p.weeks) for p in plain if p.months and not p.quarter},
        {Period(month=p.month, day=p.day) for p in plain if p.day},
    ):
        if len(said) == 1:
            periods = [p if p.is_instant and p.day else completed(p, *said) for p in periods]
    periods = _paired(periods)
    caption = _caption(above, any(period.year for period in periods))
    in_corner = period_in(corner)
    periods = [completed(period, in_corner) for period in periods]
    if not (caption and caption.months in (3, 12) and all(period.day for period in periods)):
        periods = with_lengths(periods, headings)
    # Two columns that nothing tells apart cannot both be for the caption's year.
    periods = [
        period
        if not period.year and headings.index(heading) < at and len(set(headings) - {""}) < 2
        else _captioned(period, caption)
        for at, (period, heading) in enumerate(zip(periods, headings, strict=True))
    ]
    latest = max(periods, key=lambda period: period.year or 0, default=NO_PERIOD)
    for column, heading in enumerate(headings):
        if latest.year and _YEAR_BEFORE.fullmatch(heading):
            periods[column] = latest.a_year_earlier()
        # `July 1 to July 21` under `2023`, as when a company changes hands within a quarter.
        if part := _SUBPERIOD.search(heading):
            year = next(filter(None, (own.year for own in periods[column::-1])), None)
            dated = read_period(f"{part[1]}, {year} to {part[2]}, {year}")
            periods[column] = dated if dated and dated.start else periods[column]
    return periods


def _beside_others(periods: list[Period], headings: list[str]) -> list[Period]:
    """The lengths that only the other columns can give."""
    ranges = {(own.year, own.month) for own in periods if own.start}
    named = (p.end for p, own in zip(periods, headings, strict=True) if "year end" in own.lower())
    years = list(filter(None, named))
    resolved = []
    for period, heading in zip(periods, headings, strict=True):
        gaps = (round((period.end - end).days / 30.4) for end in years if period.end)
        gap = min((months for months in gaps if months > 0), default=0)
        if not (period.months or period.day) and (period.year, period.month) in ranges:
            period = replace(period, months=1)  # `March`, beside `January - March`
        elif not period.months and 12 < gap <= 18 and heading.lower().startswith("period"):
            period = replace(period, months=gap)
        elif period.months == 12 and 0 < gap < 11 and "months" in heading.lower():
            period = replace(period, is_trailing=True)
        resolved.append(period)
    return resolved


def period_above(corner: Sequence[str], above: tuple[str, ...]) -> Period:
    """The day that a table is drawn up to, where the lines over it give one."""
    said = (*map(period_in, corner), _caption(above, has_years=False))
    return next((period for period in said if period and period.end), NO_PERIOD)


def _captioned(period: Period, caption: Period | None) -> Period:
    """`As of 31 December` has no length, whatever the sentence above it speaks of."""
    return period if period.is_instant and period.end else completed(period, caption)


def with_lengths(periods: list[Period], headings: list[str]) -> list[Period]:
    """Columns headed by dates alone, a month or a quarter apart, are months or quarters."""
    dated = [p for p in periods if p.year and p.month and not p.is_trailing]
    if any(own.months or own.is_instant or 7 < (own.day or 31) < 24 for own in dated):
        return periods
    # A year of weeks may end in the first days of the next month.
    ends = sorted({12 * (p.year or 0) + (p.month or 0) - (1 < (p.day or 31) < 8) for p in dated})
    steps = {later - earlier for earlier, later in pairwise(ends)}
    least = 3 if any(period.day for period in dated) else 2
    if len(ends) < max(least, len(set(dated))) or min(steps) not in (
        (1, 3) if len(ends) > 2 else (1,)
    ):
        return periods
    step, last = min(steps), max(dated, key=lambda period: (period.year, period.month))
    whole = replace(last, months=step * len(ends), is_length_inferred=True)
    return [
        replace(period, months=step, is_length_inferred=True)
        if period in dated
        else whole
        if len(steps) == 1 and not period.year and _TOTAL.fullmatch(heading)
        else period
        for period, heading in zip(periods, headings, strict=True)
    ]


def _paired(periods: list[Period]) -> list[Period]:
    """Under `Three months` and `Six months`, the years repeat, whatever the headings overlap."""
    lengths = list(dict.fromkeys((p.months, p.weeks) for p in periods if p.months))
    years = [period.year for period in periods]
    size = len(periods) // max(len(lengths), 1)
    if len(lengths) < 2 or size < 2 or years != years[:size] * len(lengths):
        return periods
    if any(period.start or period.quarter for period in periods):
        return periods
    return [
        replace(own, months=lengths[place // size][0], weeks=lengths[place // size][1])
        for place, own in enumerate(periods)
    ]


def _caption(above: tuple[str, ...], has_years: bool) -> Period | None:
    """What the nearest line that names a period says of every column."""
    for line in reversed(above[-3:]):
        if len(line) > 120 and not re.search(r":\W*$|following table", line[-300:]):
            continue
        if _SIGNED.search(line):
            return None
        last_sentence = re.split(r"(?<=[a-z\d]{2}\.) (?=[A-Z])", line[-300:])[-1]
        if ranged := read_range(last_sentence):
            return Period(months=ranged.months) if has_years else ranged
        named = find_periods(_AGE.sub("", last_sentence))
        if named and has_years:
            shapes = {replace(p, year=None, fiscal_year=None, first_year=None) for p in named}
            lengths = {period.months for period in named}
            if len(shapes) == 1 and len(named) > 1:
                return shapes.pop()
            if len(named) == 1:  # of one column alone, the date may not be the others'
                return replace(shapes.pop(), month=None, day=None) if named[0].year else named[0]
            return Period(months=lengths.pop()) if len(lengths) == 1 else None
        if named:
            return named[0] if len(set(named)) == 1 else None
    return None
