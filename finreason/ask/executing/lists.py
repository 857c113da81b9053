"""What can be done with a list of figures: rank it, add it up, count it, or name its entries."""

from collections.abc import Sequence
from dataclasses import replace

from finreason.ask.executing.amounts import Amount, alike, combine, mean_of
from finreason.ask.executing.fact_index import FactIndex
from finreason.ask.executing.failures import MissingError
from finreason.ask.executing.member_kinds import is_remainder
from finreason.ask.executing.outcome import Executed, Labels, Listing, cited_in
from finreason.ask.executing.sums import is_within
from finreason.core.periods import is_period

LIST_FUNCTIONS = ("top", "bottom", "rank", "sum", "mean", "max", "min", "count", "which")

_LONGEST_YEAR_NAME = len("FY2023/24")


def applied(function: str, listing: Listing, count: int, index: FactIndex) -> Executed:
    entries = listing.entries
    if function in ("which", "count"):
        labels = tuple(label for label, own in entries.items() if not own.is_condition or own.value)
        if function == "which":
            return Labels(labels, listing)
        return replace(Amount.constant(len(labels)), cited=cited_in(listing))
    if not entries:
        raise MissingError("Nothing meets the condition.", "figure")
    amounts = list(entries.values())
    for other in amounts[1:]:
        alike(amounts[0], other)
    if function == "mean":
        return mean_of(amounts)
    if function == "sum":
        return _sum(listing, index)
    is_rising = function in ("bottom", "min")
    named = [own for own in entries if not is_remainder(own)]
    ranked = sorted(
        named if len(named) >= max(count, 2) else entries,
        key=lambda label: entries[label].value,
        reverse=not is_rising,
    )
    if function in ("max", "min"):
        best = entries[ranked[0]]
        return replace(best, cited=tuple(dict.fromkeys(best.cited + cited_in(listing))))
    if count > len(ranked):
        raise MissingError(f"There are only {len(ranked)}: {'; '.join(ranked)}.", "figure")
    last = entries[ranked[count - 1]].value
    tied = [label for label in ranked if entries[label].value == last]
    kept = tied if function == "rank" else list(dict.fromkeys(ranked[:count] + tied))
    return listing._replace(entries={label: entries[label] for label in kept})


def added(left: Amount, right: Amount, index: FactIndex) -> Amount:
    for one, other in ((left, right), (right, left)):
        for part, whole in ((a, b) for a in one.addends for b in other.addends):
            if is_within(part, whole, index):
                reason = f'"{whole.fact.label}" already includes "{part.fact.label}".'
                raise MissingError(reason, "type")
    return combine("+", left, right)


def _sum(listing: Listing, index: FactIndex) -> Amount:
    total, *others = listing.entries.values()
    if listing.is_over_time and others:
        if total.is_ratio:
            raise MissingError("Ratios of several periods have no sum. Ask for their mean.", "type")
        if total.months == 0 and not total.cited[0].fact.due_year:
            reason = "Balances at several dates have no sum. Ask for one, or for a change."
            raise MissingError(reason, "type")
    months = total.months
    for other in others:
        total = added(total, other, index)
    if listing.is_over_time and months:
        return replace(total, months=months * len(listing.entries))
    return total


def in_one_scale(listing: Listing) -> Listing:
    """A list is shown with one unit."""
    amounts = list(listing.entries.values())
    for other in amounts[1:]:
        combine("-", amounts[0], other)
    scale = min((own.scale for own in amounts), default=1)
    entries = {label: own.in_scale(scale) for label, own in listing.entries.items()}
    return listing._replace(entries=entries)


def period_labels(names: Sequence[str], amounts: Sequence[Amount], is_yearly: bool) -> list[str]:
    """The columns' own headings, where each entry stands under one that is just its period."""
    printed = []
    for amount in amounts:
        columns = {own.fact.column for own in amount.cited}
        column = columns.pop().rpartition(" > ")[2] if len(columns) == 1 else ""
        is_fit = (is_period(column) or is_period(f"{column} 2000")) and not (
            is_yearly and len(column) > _LONGEST_YEAR_NAME
        )
        printed.append(column if is_fit else "")
    return printed if all(printed) and len(set(printed)) == len(names) else list(names)
