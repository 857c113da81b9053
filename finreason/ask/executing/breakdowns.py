"""Every way in which a table might split a figure into parts: down a column, or along a row."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from finreason.ask.executing.fact_index import Cited, timeless_words
from finreason.ask.executing.member_kinds import is_rung
from finreason.ask.executing.spans import span_of
from finreason.ask.executing.sums import columns_of, is_total, nested
from finreason.core.report_facts import ReportFact
from finreason.rules.finance.wording import words_of

_Label = Callable[[ReportFact], str]


class TableParts(NamedTuple):
    members: dict[str, Cited]  # by their labels as printed
    total: Cited | None  # as printed


def breakdowns_in(figures: list[Cited]) -> Iterator[TableParts]:
    """Of one table's figures for one period."""
    for column in columns_of(figures):
        yield from _along(column, lambda fact: "" if fact.sentence else fact.label)
        yield from _under_headings(column)
    rows = defaultdict(list)
    for own in figures:
        rows[own.fact.row, own.fact.unit, span_of(own.fact)].append(own)
    for row in rows.values():
        yield from _along(row, _column_label)


def across_tables(figures: list[Cited]) -> Iterator[TableParts]:
    """Of one concept's figures for segments, where each segment has a table of its own."""
    tables = defaultdict(list)
    for own in figures:
        if own.file == figures[0].file and not own.fact.sentence:
            tables[own.fact.passage].append(own)
    alone = [own[-1] for own in tables.values() if len({cited.fact.segment for cited in own}) == 1]
    first = {words_of(own.fact.segment or ""): own for own in reversed(alone)}
    yield from _labelled([*reversed(first.values())], None, lambda fact: fact.segment or "")


def _along(figures: list[Cited], label: _Label) -> Iterator[TableParts]:
    """Each run that a total adds up; and each section's figures, which may have no total."""
    tops = nested(figures, [label(own.fact) for own in figures])
    totals = set()
    for subtotal in (own for top in tops for own in top.subtotals()):
        totals.add(subtotal.total)
        parts = [own.total for own in subtotal.parts]
        yield from _labelled(subtotal.leaves(), subtotal.total, label)
        if parts != subtotal.leaves():
            yield from _labelled(parts, subtotal.total, label)
    sections = defaultdict(list)
    for own in figures:
        sections[own.fact.section].append(own)
    for section in sections.values():
        is_apart = [own in totals or is_total(label(own.fact)) for own in section]
        parts = [own for own, apart in zip(section, is_apart, strict=True) if not apart]
        if not totals.intersection(section):
            yield from _labelled(parts, section[-1] if is_apart[-1] else None, label)
    rungs = [own for own in figures if is_rung(label(own.fact)) and own not in totals]
    yield from _labelled(rungs, None, label)


def _under_headings(column: list[Cited]) -> Iterator[TableParts]:
    """One label that comes again under each segment's heading."""
    repeated = defaultdict(list)
    for own in column:
        for key in (own.fact.concept, words_of(own.fact.label)):
            repeated[key].append(own)
    for key, figures in repeated.items():
        parts = [own for own in figures if key and not is_total(_heading(own.fact))]
        is_distinct = len({own.fact.label for own in parts}) == len(parts)
        yield from _labelled(parts, None, (lambda fact: fact.label) if is_distinct else _heading)


def _heading(fact: ReportFact) -> str:
    section = fact.section.rpartition(" > ")[2]
    is_segments = not fact.segment or words_of(section) & words_of(fact.segment)
    return section if is_segments else fact.segment or ""


def _column_label(fact: ReportFact) -> str:
    if fact.sentence:
        return str(fact.due_year or fact.segment or "")
    levels = [own for own in fact.column.split(" > ") if timeless_words(own) or is_rung(own)]
    return levels[-1] if levels else str(fact.due_year or fact.segment or "")


def _labelled(figures: list[Cited], total: Cited | None, label: _Label) -> Iterator[TableParts]:
    labels = [label(own.fact).strip(" :-") for own in figures]
    members = {
        f"{_heading(own.fact)}: {name}" if labels.count(name) > 1 else name: own
        for name, own in zip(labels, figures, strict=True)
    }
    if len(members) == len(figures) > 1 and all(labels):
        yield TableParts(members, total)
