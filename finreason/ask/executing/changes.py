"""A figure against itself in an earlier period."""

from dataclasses import replace

from finreason.ask.executing.amounts import Amount, combine
from finreason.ask.executing.failures import MissingError
from finreason.ask.executing.scope import Scope
from finreason.ask.executing.spans import FiscalSpan
from finreason.core.calendar import Calendar


def other_base(
    earlier: Scope, later: Scope, new: Amount, is_base_named: bool
) -> tuple[Scope, str] | None:
    """What to measure a change from where the earlier figure is not printed, and the note."""
    is_ahead = later.asks("scenario") in ("guidance", "forecast")
    if is_ahead or later.asks("basis") == "constant currency":
        dropped = ("scenario", "bound") if is_ahead else ("basis",)
        basis = tuple(own for own in earlier.basis if own[0] not in dropped)
        return replace(earlier, basis=basis), "The change is from the figure as reported."
    span = later.span
    is_to_date = later.is_assumed or span.months == 3 * span.quarter
    is_balance = all(own.fact.months == 0 for own in new.cited)
    if is_balance and is_to_date and not is_base_named and 0 < span.quarter < 4:
        note = "The change is since the start of the year, as a year earlier is not printed."
        return earlier.during(FiscalSpan(span.year - 1)), note
    return None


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
