"""True quarters and trailing twelve months, from filings that print a year or a year to date."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import product

from finreason.ask.tables.columns import StatementColumn, add_up, choose
from finreason.ask.tables.matching import StatementLine
from finreason.ask.tables.printed import ColumnPeriod, PrintedStatement, StatementCell

_TO_DATE = ("Q1", "6M", "9M", "FY")
_OPENING = re.compile(r"\b(beginning|start|opening)\b|brought forward", re.IGNORECASE)
_CLOSING = re.compile(r"\b(end|ending|closing)\b|carried forward", re.IGNORECASE)
_CATCH_ALL = re.compile(r"\bother\b", re.IGNORECASE)

_Versions = Mapping[ColumnPeriod, Sequence[StatementColumn]]
_Terms = list[tuple[StatementColumn, int]]


def quarter_columns(
    printed: _Versions, lines: Sequence[StatementLine], as_reported: bool
) -> list[StatementColumn]:
    """Each quarter that is printed or can be derived, then the latest twelve months."""
    columns, twelve_months = [], None
    for year in sorted({period.fiscal_year for period in printed if period.fiscal_year}):
        for quarter, name in enumerate(_TO_DATE, 1):
            own, to_date = ColumnPeriod(year, f"Q{quarter}"), ColumnPeriod(year, name)
            longer, less = (name, _TO_DATE[quarter - 2]) if quarter > 1 else ("6M", "Q2")
            wanted = [(ColumnPeriod(year, longer), 1), (ColumnPeriod(year, less), -1)]
            if own in printed:
                columns.append(choose(printed[own], as_reported))
            elif terms := _terms(printed, wanted, as_reported):
                columns.append(_derive(own, 3, terms, printed, lines))
            if to_date in printed:
                twelve_months = year, name
    if twelve_months:
        year, name = twelve_months
        signed = [((year, name), 1), ((year - 1, "FY"), 1), ((year - 1, name), -1)]
        wanted = [(ColumnPeriod(*own), sign) for own, sign in signed[: 1 if name == "FY" else 3]]
        if terms := _terms(printed, wanted, as_reported):
            columns.append(_derive(ColumnPeriod(year, "TTM"), 12, terms, printed, lines))
    return columns


def _terms(printed: _Versions, wanted: list[tuple[ColumnPeriod, int]], as_reported: bool) -> _Terms:
    """From filings as close together as there are: a later year's may be restated."""

    def preference(columns: Sequence[StatementColumn]) -> tuple[int, int]:
        years = [own.origin.filing.fiscal_year or 0 for own in columns]
        places = sum(printed[own.period].index(own) for own in columns)
        return max(years) - min(years), places if as_reported else -places

    every_way = product(*(printed.get(period, ()) for period, _ in wanted))
    # For twelve months, both years to date come from one filing.
    ways = (way for way in every_way if len(way) < 3 or way[0].origin is way[2].origin)
    best = min(ways, key=preference, default=())
    return [(column, sign) for column, (_, sign) in zip(best, wanted, strict=False)]


def _derive(
    name: ColumnPeriod,
    months: int,
    terms: _Terms,
    printed: _Versions,
    lines: Sequence[StatementLine],
) -> StatementColumn:
    last, left_out = terms[0][0], terms[-1][0]
    end = last.period.end
    if name.name == "Q1":
        end = left_out.period.start and left_out.period.start - timedelta(1)
    period = replace(name, end=end, months=months)
    column = StatementColumn(period, last.origin, {}, terms)
    restated = _restated_between([own.origin for own, _ in terms], printed)
    regrouped = _regrouped([own for own, _ in terms])
    for row in (row for row in lines if any(row in own.cells for own, _ in terms)):
        if reason := _obstacle(row, terms, restated, regrouped):
            column.reasons[row] = reason
        elif len(terms) == 1 or _is_cash(row, _CLOSING):
            column.cells[row] = last.cells[row]
        elif _is_cash(row, _OPENING):
            closing = [own for other, own in left_out.cells.items() if _is_cash(other, _CLOSING)]
            openings = [other for other in left_out.cells if _is_cash(other, _OPENING)]
            if len(closing) == len(openings):
                column.cells[row] = closing[openings.index(row)]
        else:
            value = round(sum(own.cells[row].value * sign for own, sign in terms), 2) + 0.0
            sources = "; ".join(f"{own.period}: {own.cells[row].source}" for own, _ in terms)
            column.cells[row] = StatementCell(
                value, f"{column.basis}. {sources}", last.origin.file, None
            )
    add_up(column, lines)
    return column


def _obstacle(
    row: StatementLine, terms: _Terms, restated: set[StatementLine], regrouped: set[StatementLine]
) -> str:
    if any(row not in own.cells for own, _ in terms):
        return "One of the filings does not print it."
    if len(terms) > 1 and not row.latest.is_additive:
        return "Shares, rates and amounts per share of two periods cannot be subtracted."
    if terms[-1][0].period.name == "Q2" and (_is_cash(row, _OPENING) or _is_cash(row, _CLOSING)):
        return "It is not printed for the first quarter."
    if row in restated:
        return "It was restated between the two filings, so their figures are on two bases."
    return "The two filings put different items in this line." if row in regrouped else ""


def _is_cash(row: StatementLine, when: re.Pattern[str]) -> bool:
    fact = row.latest.first
    return fact.statement == "cash flow" and bool(when.search(fact.label))


def _restated_between(
    statements: Sequence[PrintedStatement], printed: _Versions
) -> set[StatementLine]:
    """The lines that the later filing restates, where the earlier one had not yet done so."""
    by_date = sorted(set(statements), key=lambda own: str(own.filing.period_end))
    earlier, later = (
        {
            row
            for versions in printed.values()
            for column in versions
            if column.origin is statement
            for row in column.restated_from
        }
        for statement in (by_date[0], by_date[-1])
    )
    return later - earlier


def _regrouped(columns: Sequence[StatementColumn]) -> set[StatementLine]:
    """What one filing prints apart, the other may hold in the `Other` of the same subtotal."""
    found: set[StatementLine] = set()
    for subtotal in (own for column in columns for own in column.subtotals.values()):
        rows = [row for row, _ in subtotal.parts]
        if any(
            any(row not in own.cells for own in columns)
            and any(own.cells[row].value for own in columns if row in own.cells)
            for row in rows
        ):
            leaves = (row for row in rows if not row.latest.parts)
            found |= {row for row in leaves if _CATCH_ALL.search(row.latest.first.label)}
    return found
