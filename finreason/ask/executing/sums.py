"""Which figures of a table are totals, and of which others, as their own arithmetic shows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from finreason.ask.executing.concept_facts import rounding_of
from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.member_kinds import is_rung, part_words
from finreason.ask.executing.spans import span_of

_MOST_PARTS = 60
_TOTAL = re.compile(r"^\W*(?:sub-?)?totals?\b|\btotal\W*$|^consolidated\b|^group$|^\W*$", re.I)


class NestedTotal(NamedTuple):
    total: Cited
    parts: tuple["NestedTotal", ...] = ()  # none for a plain figure

    def leaves(self) -> list[Cited]:
        return [own for part in self.parts for own in part.leaves()] or [self.total]

    def subtotals(self) -> Iterator["NestedTotal"]:
        if self.parts:
            yield self
        for part in self.parts:
            yield from part.subtotals()


def is_total(label: str) -> bool:
    return bool(_TOTAL.search(label))


def columns_of(figures: Sequence[Cited]) -> list[list[Cited]]:
    """A total may know its period's length where its parts do not."""
    columns = defaultdict(list)
    for own in figures:
        fact, span = own.fact, span_of(own.fact)._replace(months=None)
        if not fact.derivation:
            columns[fact.column, span, fact.unit, fact.full_basis].append(own)
    return [
        [own for own in column if own.fact.months in (None, 0, months)]
        for column in columns.values()
        for months in sorted({own.fact.months or 0 for own in column} - {0}) or [0]
    ]


def nested(figures: Sequence[Cited], labels: Sequence[str]) -> list[NestedTotal]:
    """Figures in printed order, each total having taken in the ones before it that it adds."""
    stack: list[NestedTotal] = []
    for own, label in zip(figures, labels, strict=True):
        count = _parts_before(own, stack, is_total(label))
        count *= count > 2 or not is_rung(label)  # round sums that fall due add up by chance
        parts, stack = tuple(stack[len(stack) - count :]), stack[: len(stack) - count]
        stack.append(NestedTotal(own, parts))
    return stack


def _parts_before(cited: Cited, stack: list[NestedTotal], is_called_total: bool) -> int:
    value, step, total = cited.fact.value, rounding_of(cited.fact), 0.0
    for count, part in enumerate(reversed(stack[-_MOST_PARTS:]), 1):
        total += part.total.fact.value
        # Small figures add up by chance, so only a row called a total is allowed its rounding.
        slack = step * (count + 1) / 2 if is_called_total else step * (abs(value) > 1000 * step)
        is_sum = abs(total - value) <= slack + 1e-9 * abs(value)
        if value and is_sum and count > 1 and (is_called_total or abs(value) > 50 * step):
            earlier = (own.total.fact for own in reversed(stack[: len(stack) - count]))
            nils = takewhile(
                lambda own: not own.value and own.section == cited.fact.section, earlier
            )
            return count + len([*nils])
    return 0


def is_within(part: Cited, whole: Cited, index: FactIndex) -> bool:
    """Whether `whole` already counts `part`."""
    this, that = part.fact, whole.fact
    is_as_long = this.months == that.months or None in (this.months, that.months)
    if span_of(this)[:2] != span_of(that)[:2] or not (is_as_long and 0 < this.value < that.value):
        return False
    if this.concept and this.concept == that.concept and this.segment and not that.segment:
        return this.full_basis == that.full_basis
    if that.statement == "cash flow" or (this.statement and this.statement != that.statement):
        return False
    return any(own.fact.value == that.value for own in totals_over(part, index))


def totals_over(part: Cited, index: FactIndex) -> list[Cited]:
    """Those of its column that count it, the widest first."""
    subtotals = subtotals_in(part.file, part.fact.passage, index)
    return [own.total for own in subtotals if part in _all_under(own)]


def subtotals_in(file: str, passage: int, index: FactIndex) -> list[NestedTotal]:
    if (file, passage) not in index.subtotals:
        index.subtotals[file, passage] = [
            own
            for column in columns_of(index.in_passage(file, passage))
            for top in nested(column, [cited.fact.label for cited in column])
            for own in top.subtotals()
        ]
    return index.subtotals[file, passage]


def part_under(whole: Cited, part: str, index: FactIndex) -> list[Cited]:
    """The rows called `part` that add up, with others, to this figure wherever it is printed."""
    fact, wanted = whole.fact, part_words(part)
    repeats = [
        own
        for own in index.of_size(fact.value)
        if own.file == whole.file and span_of(own.fact)[:2] == span_of(fact)[:2]
    ]
    its_own = part_words(fact.label) - wanted
    return [
        own
        for repeat in repeats
        for subtotal in subtotals_in(repeat.file, repeat.fact.passage, index)
        if subtotal.total == repeat
        for own in _all_under(subtotal)
        if wanted and part_words(own.fact.label) - its_own == wanted
    ]


def _all_under(subtotal: NestedTotal) -> list[Cited]:
    return [*subtotal.leaves(), *(own.total for own in subtotal.subtotals())]
