"""A figure against itself in an earlier period."""

from dataclasses import replace

from finreason.ask.executing.amounts import Amount, combine
from finreason.ask.executing.failures import MissingError
from finreason.ask.executing.spans import FiscalSpan
from finreason.core.calendar import Calendar


def changed(
    function: str,
    old: Amount,
    new: Amount,
    spans: tuple[FiscalSpan, FiscalSpan],
    calendar: Calendar,
) -> Amount:
    """`change`, `growth` or `cagr`."""
    if old.months and new.months and old.months != new.months:
        reason = f"One period is {old.months} months long and the other {new.months}."
        raise MissingError(reason, "basis")
    if old.cited and old.cited == new.cited:
        raise MissingError(f'"{new.cited[0].fact.label}" is printed for one period only.', "period")
    if function == "change":
        return replace(combine("-", new, old), months=None, addends=())
    if function == "growth":
        if old.value == 0 or old.value < 0 < new.value:
            reason = "Growth from zero, or from a loss to a profit, is not meaningful."
            raise MissingError(f"{reason} Ask for the change.", "not meaningful")
        return combine("/", combine("-", new, old), old).as_percent()
    first, last = (own.last_month(calendar) or 0 for own in spans)
    if last <= first or not new.value * old.value > 0:
        reason = "A compound rate needs two periods in order, and figures of one sign."
        raise MissingError(reason, "not meaningful")
    years, months = divmod(last - first, 12)
    one = Amount.constant(1)
    exponent = combine("/", *map(Amount.constant, (12, last - first) if months else (1, years)))
    return combine("-", combine("^", combine("/", new, old), exponent), one).as_percent()
