"""A balance is dated by its own day, and a movement by the two balances around it."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise, product
from typing import NamedTuple

from finreason.core.calendar import Calendar, When
from finreason.core.periods import Period
from finreason.documents.facts.rows import LONGEST_STATEMENT, FactTable, is_comparison
from finreason.documents.facts.table_periods import completed, period_in

_SPAN = r"(?:the )?(?:fiscal |financial )?(?:year|period|quarter|fiscal|\d{4})"
_OPENING = re.compile(
    rf"\b(?:beginning|start) of {_SPAN}|^(?:beginning|opening)\b(?! (?:costs|stock))"
    r"|\b(?:beginning|opening) balance|[,\u2013-] beginning$|brought forward|\bb/f",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    rf"\bend of {_SPAN}|^(?:ending|closing)\b(?! (?:costs|stock|share|price))"
    r"|[,\u2013-] end(?:ing)?$"
    r"|\b(?:ending|closing) balance|carried forward$|\bc/f",
    re.IGNORECASE,
)
_DAY = timedelta(1)
_LONGEST = 600  # days between two balances

_Whens = tuple[When | None, When | None, When]  # the opening's, the movements' and the closing's


class _Step(NamedTuple):
    """A row, or a column where the roll-forward runs across."""

    label: str
    period: Period
    is_dated_balance: bool


class Rolled(NamedTuple):
    when: When | None
    role: str


def rolled_forward(table: FactTable, calendar: Calendar) -> dict[tuple[int, int], Rolled]:
    """By the index of a row and a place in it."""
    rows = [row for row in table.rows[:LONGEST_STATEMENT] if row.figures]
    columns = {own.place: own for row in rows for own in row.figures}
    down = [_Step(row.label, row.period, row.is_dated_balance) for row in rows]
    periods = {place: own.column_period for place, own in columns.items()}
    found = {
        (rows[at].index, place): rolled
        for at, place, rolled in _rolled(down, periods, calendar)
        if rolled.role != "movement" or table.statement != "cash flow"
    }
    if found or table.statement:
        return found
    places = [place for place in sorted(columns) if place <= len(table.headings)]
    across = [_column_step(" ".join(table.headings[at - 1]), periods[at]) for at in places]
    if any(
        columns[at].unit.scale == "%" or is_comparison(columns[at].heading) for at in places[1:-1]
    ):
        return {}
    by_row = {row.index: row.period for row in rows}
    return {(row, places[at]): own for at, row, own in _rolled(across, by_row, calendar, True)}


def _column_step(heading: str, period: Period) -> _Step:
    own = period_in(heading)
    is_balance = bool(own.end and not own.months)
    return _Step(heading, own if is_balance else period, is_balance)


def _rolled(
    steps: list[_Step], others: dict[int, Period], calendar: Calendar, is_across: bool = False
) -> Iterator[tuple[int, int, Rolled]]:
    """For a step and one of the `others`: the columns, or else the rows, with their periods."""
    marks = {at: role for at, step in enumerate(steps) if (role := _role(step)) is not None}
    roles: dict[int, str] = {}
    for (first, said), (last, later) in pairwise(marks.items()):
        is_empty = last == first + 1 and (said, later) != ("opening", "closing")
        # Across, a column with no date of its own may only belong with the balance before it.
        is_grouped = is_across and len(steps) == 2 * last and len(marks) == 2 and first == 0
        if later == "opening" or is_empty or is_grouped or (said == "closing" and not later):
            continue
        spans = {
            own: _between(steps[first], steps[last], own, calendar) for own in {*others.values()}
        }
        if not any(spans.values()):
            continue
        is_carried = first in roles  # one year's closing balance opens the next
        roles.setdefault(first, "opening")
        roles[last] = "closing"
        for at, (other, period) in product(range(first + is_carried, last + 1), others.items()):
            if span := spans[period]:
                yield (
                    at,
                    other,
                    Rolled(span[(at > first) + (at == last)], roles.get(at, "movement")),
                )
    for at, role in marks.items():
        for other, period in others.items() if role and at not in roles else ():
            opening, _, closing = _around(steps[at], completed(steps[at].period, period), calendar)
            is_opening = role == "opening" and not steps[at].is_dated_balance
            yield at, other, Rolled(opening if is_opening else closing, role)


def _role(step: _Step) -> str | None:
    """Empty for a balance that says only its day, and None for a step that is no balance."""
    if _OPENING.search(step.label):
        return "opening"
    if _CLOSING.search(step.label):
        return "closing"
    return "" if step.is_dated_balance else None


def _between(first: _Step, last: _Step, column: Period, calendar: Calendar) -> _Whens | None:
    opening, closing = completed(first.period, column), completed(last.period, column)
    after = calendar.resolve(closing, 0)
    start = opening.end if first.is_dated_balance else None
    if start and (end := after.period_end):
        if not first.period.year and start >= end:
            start = Period(start.year - 1, month=start.month, day=start.day).end or start
        start, end = _evening_before(start, calendar), _evening_before(end, calendar)
        after = calendar.dated(None, end)
        if not 0 < (end - start).days < _LONGEST:
            return None
        return calendar.dated(None, start), calendar.dated(start + _DAY, end), after
    if first.is_dated_balance and first.period.year and not _OPENING.search(first.label):
        if opening.year == closing.year:
            return None
        return calendar.resolve(opening, 0), calendar.resolve(closing, 12), after
    return _around(first, closing, calendar)


def _evening_before(day: date, calendar: Calendar) -> date:
    """`At 1 January` is the balance of 31 December."""
    is_first = day not in calendar.ends and (day.day == 1 or day - _DAY in calendar.ends)
    return day - _DAY if is_first else day


def _around(first: _Step, closing: Period, calendar: Calendar) -> _Whens:
    """Where the opening balance has no date, the column's period says when it was."""
    after = calendar.resolve(closing, 0)
    quarter = calendar.place(after.period_end)[1] if after.period_end else 4
    is_to_date = quarter == 4 or closing.is_year_to_date or "year" in first.label.lower()
    during = calendar.resolve(closing, closing.months or (3 * (quarter or 0) * is_to_date or None))
    if during.period_start:
        return calendar.dated(None, during.period_start - _DAY), during, after
    if during.fiscal_year and during.fiscal_period == "FY":
        return calendar.resolve(Period(during.fiscal_year - 1), 0), during, after
    return When(months=0), None, after
