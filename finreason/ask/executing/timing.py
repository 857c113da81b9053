"""The period that a query's words put in force, and the periods of a stretch."""

from dataclasses import replace

from finreason.ask.executing.fact_index import FactIndex
from finreason.ask.executing.failures import MissingError
from finreason.ask.executing.scope import Scope
from finreason.ask.executing.spans import (
    UNDATED_TRAILING,
    FiscalSpan,
    in_year_of,
    shaped,
    span_named,
    span_of,
)
from finreason.core.report_facts import Filing
from finreason.rules.queries.checker import MAX_COUNT
from finreason.rules.queries.periods import (
    LATEST_QUARTER,
    LATEST_YEAR,
    START_OF_YEAR,
    YEAR_END,
    Landmark,
    Shift,
    named_period,
)


def during(words: str, scope: Scope, index: FactIndex) -> Scope:
    period, span, latest = named_period(words), scope.span, index.latest_span
    if isinstance(period, Shift):
        return scope.during(moved(scope, period, index))
    if not span.year and (period == START_OF_YEAR or not getattr(period, "year", True)):
        raise MissingError("The report does not date its figures.", "period")
    if period == START_OF_YEAR:
        return scope.during(FiscalSpan(span.year - 1))
    if isinstance(period, Landmark):
        is_its_own = words.lower() == YEAR_END and not scope.is_assumed
        return _at_landmark(period, scope, span if is_its_own else latest)
    end = index.latest.calendar.year_end
    if "calendar" in words.lower() and not has_calendar_years(index.latest):
        raise MissingError(
            f"The report's years end in {end:%B}, not with the calendar's.", "period"
        )
    shape, is_yearless = scope.shape, period.year is None
    if is_yearless:
        shape, period = period, in_year_of(period, span, index.latest)
    elif shape:
        period = shaped(period, shape)
    named = span_named(period, index.latest, "M" in index.fiscal_periods)
    is_past = bool(named.quarter) and named[:2] <= latest[:2]
    if is_yearless and is_past and scope.is_assumed and scope.asks("scenario") == "guidance":
        named = named.moved(12)  # what is guided is still to come
    if not named.months and named.quarter == span.quarter and not scope.is_assumed:
        named = named._replace(months=span.months)
    return replace(scope, span=named, is_assumed=False, shape=shape)


def has_calendar_years(filing: Filing) -> bool:
    end = filing.calendar.year_end
    return not end or end.month == 12 or (end.month, end.day) <= (1, 7)


def _at_landmark(landmark: Landmark, scope: Scope, latest: FiscalSpan) -> Scope:
    if landmark == LATEST_YEAR:
        return scope.during(FiscalSpan(latest.year - (latest.quarter < 4), 4, 12), True)
    if landmark == LATEST_QUARTER:
        return scope.during(latest._replace(months=3), True)
    return replace(scope, span=latest, is_assumed=True)


def moved(scope: Scope, shift: Shift, index: FactIndex) -> FiscalSpan:
    span = scope.span
    if not span.year:
        raise MissingError("The report does not date its figures.", "period")
    if not 1900 < span.year + shift.months / 12 < 2200:
        raise MissingError("The query's period is centuries away.", "period")
    if shift.months % 3 and not span.day:
        span = span._replace(day=index.latest.calendar.end_of(span.year, span.quarter))
    if shift.length == 1:
        span = span._replace(quarter=0)
    return span.moved(shift.months)._replace(months=shift.length or span.months)


def ends(words: list[str], scope: Scope, index: FactIndex) -> tuple[Scope, Scope]:
    """The earlier and the later period of a change. Where one gives a length, it is both's."""
    later = during(words[1], scope, index) if len(words) > 1 else scope
    start = words[0] if words else "previous year"
    period = named_period(start)
    is_relative = isinstance(period, Shift | Landmark)
    earlier = during(start, later if is_relative else scope, index)
    old, new = earlier.span, later.span
    if len(words) == 1 and scope.is_assumed and not is_relative and old.months == 12:
        new = FiscalSpan(new.year - (new.quarter < 4), 4, 12)  # the latest whole year
    if isinstance(period, Shift) and period.length:
        new = old.moved(-period.months)
    return (
        earlier.during(old._replace(months=old.months or new.months)),
        later.during(new._replace(months=new.months or old.months), not earlier.is_assumed),
    )


def trailing(scope: Scope, index: FactIndex) -> Scope:
    has_column = "TTM" in index.fiscal_periods and scope.span == index.latest_span
    if has_column and any(span_of(own.fact) == UNDATED_TRAILING for own in index.cited):
        return scope.during(UNDATED_TRAILING)
    span = scope.span
    if not span.year:
        return scope.during(UNDATED_TRAILING)
    day = span.day or index.latest.calendar.end_of(span.year, span.quarter)
    return scope.during(span._replace(months=12, day=day))


def stretch(unit: str, words: list[str], scope: Scope, index: FactIndex) -> list[FiscalSpan]:
    """The arguments of `years` or `quarters`, as spans in order of time."""
    step, span = 3 if unit == "quarters" else 12, scope.span
    if len(words) == 2:
        first, last = (during(own, scope, index).span for own in words)
        if step == 3 and first.months in (None, 12) and first.quarter == 4 and not first.day:
            first = first._replace(quarter=1)  # the quarters from 2023 begin with its first
        months = 12 * (last.year - first.year) + 3 * (last.quarter - first.quarter)
        count, last = abs(months) // step + 1, first if months < 0 else last
    else:
        count, last = int(words[0]) if words else MAX_COUNT, span
        if step == 12 and scope.is_assumed and not span.months and index.has_whole_years:
            last = FiscalSpan(span.year - (span.quarter < 4))
    if count > MAX_COUNT or not last.quarter:
        raise MissingError(f"A stretch is of at most {MAX_COUNT} whole {unit}.", "period")
    last = last._replace(months=3) if step == 3 else last
    return [last.moved(-step * back) for back in reversed(range(count))]
