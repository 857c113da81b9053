"""A company's three statements, over all the periods that its filings print."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Any

from finreason.ask.tables.columns import StatementColumn, choose, listed_labels, printed_columns
from finreason.ask.tables.companies import filing_order
from finreason.ask.tables.matching import StatementLine, match_lines
from finreason.ask.tables.printed import (
    STATEMENT_TITLES,
    ColumnPeriod,
    PrintedStatement,
    printed_statements,
)
from finreason.ask.tables.quarters import quarter_columns
from finreason.ask.tables.sums import find_sums
from finreason.core.errors import InputError
from finreason.core.report_facts import PER_SHARE, PERCENT, Filing, Statement
from finreason.core.units import SCALE_NAMES

MAX_LINES = 1_000  # of one statement in one filing

NamedFilings = Sequence[tuple[str, Filing]]


@dataclass(frozen=True)
class CompanyStatement:
    kind: Statement
    lines: list[StatementLine]
    columns: list[StatementColumn]

    @property
    def title(self) -> str:
        return STATEMENT_TITLES[self.kind]

    @property
    def usual_unit(self) -> str:
        return Counter(map(shown_unit, self.lines)).most_common(1)[0][0]

    def outline(self) -> Iterator[str | StatementLine]:
        """Its lines, with each section's heading before the first of them."""
        opened: list[str] = []
        leading = {self.columns[-1].origin, next(iter(self.lines[0].printed))}
        for line in self.lines:
            sections = list(filter(None, line.latest.first.section.split(" > ")))
            # An older filing's own line stands under whatever heads that place now.
            if not (opened and leading.isdisjoint(line.printed)):
                yield from (own for own in sections if own not in opened)
                opened = sections
            yield line

    def remarks(self) -> list[str]:
        """Each once, after the periods that it is about."""
        periods = defaultdict(list)
        for column in self.columns:
            for remark in column.remarks:
                periods[remark].append(str(column.period))
        return [f"{', '.join(own)}: {remark}" for remark, own in periods.items()]


def company_statements(
    filings: NamedFilings, as_reported: bool = False, quarterly: bool = False
) -> list[CompanyStatement]:
    """The statements that the filings have. Raises InputError if they have none."""
    found = []
    for kind, lines, versions in statement_versions(filings):
        if quarterly and kind != "balance":
            columns = quarter_columns(versions, lines, as_reported)
        else:
            periods = sorted(versions, key=_by_end) if quarterly else _years(versions)
            columns = [choose(versions[period], as_reported) for period in periods]
        _note_changes_of_basis(columns, versions)
        shown = [row for row in lines if any(row in c.cells or row in c.reasons for c in columns)]
        if shown:
            found.append(CompanyStatement(kind, shown, columns))
    names = {column.period.name for own in found for column in own.columns}
    if found and quarterly and names.isdisjoint(("Q1", "Q2", "Q3", "Q4")):
        raise InputError("These filings print no quarters. Add the company's quarterly reports.")
    if not found:
        raise InputError(
            "No income statement, balance sheet or cash flow statement was found in "
            f"{filings[0][0] if len(filings) == 1 else 'these files'}. "
            "`finreason read` shows how a file was understood."
        )
    return found


def statement_versions(
    filings: NamedFilings,
) -> Iterator[tuple[Statement, list[StatementLine], dict[ColumnPeriod, list[StatementColumn]]]]:
    """Each statement's lines, and each of its periods as every filing prints it."""
    ordered = sorted(filings, key=filing_order)
    calendar = ordered[-1][1].calendar
    printed = [own for named in ordered for own in printed_statements(*named, calendar)]
    for kind in STATEMENT_TITLES:
        statements = [own for own in printed if own.kind == kind]
        for statement in statements:
            if len(statement.lines) > MAX_LINES:
                raise InputError(f"A statement of {statement.file} has over {MAX_LINES:,} lines.")
            find_sums(statement)
        # An annual report has the fullest labels and lines, so it sets the order.
        lines = match_lines(sorted(statements, key=lambda own: own.is_annual)[::-1])
        yield kind, lines, printed_columns(statements, lines)


def shown_unit(line: StatementLine) -> str:
    """Such as `USD million`: what the line's figures count once they are divided by its scale."""
    fact = line.latest.first
    is_plain = fact.unit == PERCENT or PER_SHARE in fact.unit
    return fact.unit if is_plain else f"{fact.unit} {SCALE_NAMES.get(fact.scale, '')}".strip()


def decimal_places(line: StatementLine, columns: Sequence[StatementColumn]) -> int:
    """As many as the line's figures need."""
    fact = line.latest.first
    scale = 0.01 if fact.unit == PERCENT else fact.scale
    digits = (f"{own.cells[line].value / scale:.4f}" for own in columns if line in own.cells)
    places = (len(own.rstrip("0").partition(".")[2]) for own in digits)
    return max(2 * (PER_SHARE in fact.unit), *places, 0)


def shown_figures(line: StatementLine, columns: Sequence[StatementColumn]) -> list[str]:
    """In the line's scale, with brackets for what is negative."""
    fact = line.latest.first
    form = f",.{decimal_places(line, columns)}{'%' if fact.unit == PERCENT else 'f'}"
    values = (own.cells[line].value / fact.scale if line in own.cells else None for own in columns)
    return ["" if v is None else f"({-v:{form}})" if v < 0 else f"{v:{form}}" for v in values]


def statements_json(company: str, statements: Sequence[CompanyStatement]) -> dict[str, Any]:
    return {"company": company, "statements": list(map(_statement_json, statements))}


def _statement_json(statement: CompanyStatement) -> dict[str, Any]:
    def cell(line: StatementLine, column: StatementColumn, text: str) -> dict[str, Any]:
        own, earlier = column.cells.get(line), column.restated_from.get(line)
        return {
            "value": own and own.value,
            "text": text,
            "source": own and own.source,
            "file": own and own.file,
            "fact": own and own.fact,
            "restated_from": earlier and earlier.value,
            "reason": column.reasons.get(line),
        }

    columns, headings, waiting = statement.columns, {}, list[str]()
    for entry in statement.outline():
        if isinstance(entry, str):
            waiting.append(entry)
        else:
            headings[entry], waiting = waiting, []
    return {
        "statement": statement.kind,
        "title": statement.title,
        "unit": statement.usual_unit,
        "notes": statement.remarks(),
        "columns": [
            {
                "period": str(own.period),
                "period_end": own.period.end and own.period.end.isoformat(),
                "basis": own.basis,
                "adds_up": not own.failures,
                "notes": own.remarks,
            }
            for own in statement.columns
        ],
        "lines": [
            {
                "label": (fact := line.latest.first).label,
                "section": fact.section,
                "headings": headings[line],
                "concept": None if fact.segment else fact.concept,
                "unit": fact.unit,
                "scale": fact.scale,
                "shown_unit": shown_unit(line),
                "is_subtotal": bool(line.latest.parts),
                "cells": [
                    cell(line, *own)
                    for own in zip(columns, shown_figures(line, columns), strict=True)
                ],
            }
            for line in statement.lines
        ],
    }


def _order(statement: PrintedStatement) -> tuple[object, ...]:
    return filing_order((statement.file, statement.filing))


def _by_end(period: ColumnPeriod) -> tuple[object, ...]:
    return (
        period.end or date(period.fiscal_year or 1, 12, 31),
        period.name == "FY",
        period.name or "",
    )


def _years(versions: dict[ColumnPeriod, list[StatementColumn]]) -> list[ColumnPeriod]:
    """The fiscal years, and then the periods of the latest report if it is of a later quarter."""
    origins: list[PrintedStatement] = [own.origin for each in versions.values() for own in each]
    if not origins:
        return []
    latest = max(origins, key=_order).filing
    years, others = [], []
    for period, columns in versions.items():
        if period.name == "FY" or (not period.name and any(c.origin.is_annual for c in columns)):
            years.append(period)
        elif any(own.origin.filing is latest for own in columns):
            others.append(period)
    by_length = sorted(others, key=lambda own: (own.months or 0, *_by_end(own)))
    return [*sorted(years, key=_by_end), *by_length]


def _note_changes_of_basis(
    columns: Sequence[StatementColumn], versions: dict[ColumnPeriod, list[StatementColumn]]
) -> None:
    """A filing that restates the years that it prints leaves the earlier ones as they were."""
    restating = [own for each in versions.values() for own in each if own.restated_from]
    for column, following in pairwise(columns):
        first, last = sorted(_order(own.origin) for own in (column, following))
        between = [own for own in restating if first < _order(own.origin) <= last]
        if rows := [row for own in between for row in own.cells if row in own.restated_from]:
            column.notes.append(
                f"It may be on another basis than {following.period}: "
                f"{between[-1].origin.file} restated {listed_labels(rows)}."
            )
    for column in columns:
        units = {row.printed[column.origin].first.unit[:3] for row in column.subtotals}
        if others := units - {row.latest.first.unit[:3] for row in column.subtotals} - {""}:
            column.notes.append(f"It is in {others.pop()}.")
