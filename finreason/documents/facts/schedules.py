"""Years down the side or across the top that are not the periods of their figures.

In a ladder they are when an amount falls due, and in a table of vintages when it was lent.
"""

import re
from collections.abc import Sequence

from finreason.core.basis import read_basis
from finreason.core.periods import Period, years_in
from finreason.documents.facts.rows import FactTable
from finreason.documents.facts.table_periods import NO_PERIOD, completed, period_above
from finreason.documents.headings import without_period
from finreason.documents.labels import without_unit

_LATER = re.compile(
    r"thereafter|\b(?:later|subsequent) years|and (?:beyond|after)|^after \d{4}", re.I
)
_FALLS_DUE = re.compile(r"matur|\bdue\b|future|repay|commitments|expir", re.IGNORECASE)
_MAY_FALL_DUE = re.compile(r"expected|estimated|payments|obligations|amorti[sz]ation", re.I)
_VINTAGE = re.compile(
    r"vintage|(?:year of|by) originat|origination year|accident year", re.IGNORECASE
)
_ONE_YEAR = re.compile(
    r"\W*(?:(?:due|in|the|remain\w+|rest|balance|of|through|excluding|first|last|half|second"
    r"|months?|three|six|nine|quarters?|for|\d)\b\W*)*",
    re.IGNORECASE,
)
_MOST_ROWS = 60


def mark_schedules(tables: Sequence[FactTable]) -> None:
    """Each figure of one keeps only the day on which it was owed, and gets its `due_year`."""
    stated = (own.period.year for table in tables if table.statement for own in table.figures)
    latest = max(filter(None, stated), default=None)
    for table in tables:
        if not table.statement and table.source.lines and len(table.rows) <= _MOST_ROWS:
            table.is_schedule = _mark_down(table, latest) or _mark_across(table, latest)


def _mark_down(table: FactTable, latest: int | None) -> bool:
    labels = [table.source.lines[row.index].label for row in table.rows]
    latest = latest or max((own.column_period.year or 0 for own in table.figures), default=0)
    if not (kind := _kind(table, labels, latest)):
        return False
    for row, label in zip(table.rows, labels, strict=True):
        year = _lone_year(label)
        if kind == "ladder" and year and latest and year < latest - 1:
            continue  # a year gone by, over those to come
        if year or _LATER.search(label):
            if row.label != label:  # it had taken its section's name
                row.label, row.sections = label, (*row.sections, row.label)
            row.period, row.is_dated_balance = NO_PERIOD, False
        for figure in row.figures:
            is_balance_date = figure.column_period.year and not row.is_dated_balance
            figure.period = figure.column_period if is_balance_date else _past(row.period, latest)
            figure.due_year = year if kind == "ladder" else None
    return True


def _mark_across(table: FactTable, latest: int | None) -> bool:
    headings = [next(filter(without_unit, reversed(own)), "") for own in table.headings]
    caption = period_above(table.lines[:1], table.source.above)
    if any("scenario" in read_basis(own) for own in headings):
        return False
    if not (kind := _kind(table, headings, latest or caption.year)):
        return False
    for row in table.rows:
        for figure in (own for own in row.figures if own.place <= len(headings)):
            heading = headings[figure.place - 1]
            figure.period = completed(row.period, caption)
            figure.due_year = _lone_year(heading) if kind == "ladder" else None
            figure.heading = without_unit(" ".join(table.headings[figure.place - 1]))
    return True


def _kind(table: FactTable, names: Sequence[str], latest: int | None) -> str:
    years = [year for name in names if (year := _lone_year(name))]
    if len(set(years)) < 2:
        return ""
    sections = {title for row in table.rows[:3] for title in (*row.sections, row.label)}
    headings = {text for own in table.headings for text in own}
    about = " ".join([table.title, table.around.lead_in, *table.lines[:1], *sections, *headings])
    is_vintage = _VINTAGE.search(about) or (years[0] > years[1] and "Prior" in names)
    if is_vintage and len(set(years)) > 3:
        return "vintages"
    is_ahead = (
        min(years) >= latest - 1 and max(years) > latest + 1 if latest else years[0] < years[1]
    )
    is_said = _FALLS_DUE.search(about) or (latest and _MAY_FALL_DUE.search(about))
    return "ladder" if any(map(_LATER.search, names)) or (is_ahead and is_said) else ""


def _past(period: Period, latest: int | None) -> Period:
    return period if period.end and (period.year or 0) <= (latest or 9999) else NO_PERIOD


def _lone_year(name: str) -> int | None:
    """Of `2027`, `Fiscal 2027` or `Remainder of 2027`, but not of `2028-2032` or `2031 Notes`."""
    years = years_in(name)
    is_lone = len(years) == 1 and _ONE_YEAR.fullmatch(without_period(name))
    return int(years[0]) if is_lone else None
