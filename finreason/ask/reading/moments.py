"""A question's periods, as the query language names them, and their order in time."""

from finreason.ask.reading.times import LATEST_YEAR, PREVIOUS_YEAR
from finreason.core.periods import Period
from finreason.rules.queries.periods import Shift, named_period
from finreason.rules.queries.tree import QueryError

LAST_YEAR = "last year"  # the latest, unless something is compared with it


def as_base(period: str) -> str:
    return PREVIOUS_YEAR if period == LAST_YEAR else period


def as_period(period: str) -> str:
    return LATEST_YEAR if period == LAST_YEAR else period


def meaning_of(period: str) -> object:
    try:
        return named_period(as_period(period))
    except QueryError:
        return None


def is_shift(period: str) -> bool:
    return isinstance(meaning_of(period), Shift)


def moment(period: str) -> tuple[float, ...]:
    """Enough to put a question's periods in order."""
    named = meaning_of(period)
    if not isinstance(named, Period):
        return (9999 + (named.months if isinstance(named, Shift) else 0),)
    return (
        named.year or 9999,
        named.month or 3 * (named.quarter or 2 * (named.half or 2)),
        named.day or 0,
    )
