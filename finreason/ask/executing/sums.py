"""Which figures of a table are totals, and of which others, as their own arithmetic shows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finreason.ask.executing.concept_facts import rounding_of
from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.spans import span_of

_MOST_PARTS = 60
_TOTAL = re.compile(r"^\W*(?:sub-?)?totals?\b|\btotal\W*$|^consolidated\b|^group$|^\W*$", re.I)


class Subtotal(NamedTuple):
    total: Cited
    parts: tuple["Subtotal", ...] = ()  # none for a plain figure

    def leaves(self) -> list[Cited]:
        return [own for part in self.parts for own in part.leaves()] or [self.total]

    def subtotals(self) -> Iterator["Subtotal"]:
        if self.parts:
            yield self
        for part in self.parts:
            yield from part.subtotals()


def is_total(label: str) -> bool:
    return bool(_TOTAL.search(label))


def columns_of(figures: Sequence[Cited]) -> list[list[Cited]]:
    columns = defaultdict(list)
    for own in figures:
        fact = own.fact
        if not fact.derivation:
            columns[fact.column, span_of(fact), fact.unit, fact.full_basis].append(own)
    return list(columns.values())


def nested(figures: Sequence[Cited], labels: Sequence[str]) -> list[Subtotal]:
    """Figures in printed order, each total having taken in the ones before it that it adds."""
    stack: list[Subtotal] = []
    for own, label in zip(figures, labels, strict=True):
        count = _parts_before(own, stack, is_total(label))
        parts, stack = tuple(stack[len(stack) - count :]), stack[: len(stack) - count]
        stack.append(Subtotal(own, parts))
    return stack


def _parts_before(cited: Cited, stack: list[Subtotal], is_called_total: bool) -> int:
    value, step, total = cited.fact.value, rounding_of(cited.fact), 0.0
    for count, part in enumerate(reversed(stack[-_MOST_PARTS:]), 1):
        total += part.total.fact.value
        # Small figures add up by chance, so only a row called a total is allowed its rounding.
        slack = step * (count + 1) / 2 if is_called_total else step * (abs(value) > 1000 * step)
        is_sum = abs(total - value) <= slack + 1e-9 * abs(value)
        if value and is_sum and count > 1 and (is_called_total or abs(value) > 50 * step):
            return count
    return 0


def is_within(part: Cited, whole: Cited, index: FactIndex) -> bool:
    """Whether `whole` already counts `part`."""
    this, that = part.fact, whole.fact
    if span_of(this) != span_of(that) or not 0 < this.value < that.value:
        return False
    if this.concept and this.concept == that.concept and this.segment and not that.segment:
        return this.full_basis == that.full_basis
    if (part.file, this.passage) != (whole.file, that.passage) or that.statement == "cash flow":
        return False
    for column in columns_of(index.in_passage(whole.file, that.passage)):
        if whole in column and part in column:
            tops = nested(column, [own.fact.label for own in column])
            sums = (own for top in tops for own in top.subtotals() if own.total == whole)
            return any(part in _all_under(own) for own in sums)
    return False


def _all_under(subtotal: Subtotal) -> list[Cited]:
    return [*subtotal.leaves(), *(own.total for own in subtotal.subtotals())]
