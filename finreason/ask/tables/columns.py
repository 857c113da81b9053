"""A column of a statement. All of it comes from one filing, so it is all on one basis."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from finreason.ask.tables.matching import StatementLine
from finreason.ask.tables.printed import ColumnPeriod, PrintedStatement, StatementCell
from finreason.ask.tables.sums import TOTAL_CONCEPTS, rounding_allowed


@dataclass(frozen=True)
class Subtotal:
    parts: list[tuple[StatementLine, int]]
    rounding: float  # what the printed total has over the sum of its parts


@dataclass(eq=False)
class StatementColumn:
    period: ColumnPeriod
    origin: PrintedStatement  # of a derived column, that of its first term
    cells: dict[StatementLine, StatementCell]
    terms: list[tuple["StatementColumn", int]] = field(default_factory=list)  # if it is derived
    reasons: dict[StatementLine, str] = field(default_factory=dict)  # for a cell that is empty
    restated_from: dict[StatementLine, StatementCell] = field(default_factory=dict)
    subtotals: dict[StatementLine, Subtotal] = field(default_factory=dict)
    failures: dict[StatementLine, str] = field(default_factory=dict)  # totals that do not add up
    notes: list[str] = field(default_factory=list)

    @property
    def basis(self) -> str:
        """Such as `FY2024 - 9M FY2024`, or the name of its filing."""
        signed = (f"{'+' if sign > 0 else '-'} {own.period}" for own, sign in self.terms)
        return " ".join(signed).removeprefix("+ ") or self.origin.file

    @property
    def remarks(self) -> list[str]:
        failures = " ".join(self.failures.values())
        empty: dict[str, list[StatementLine]] = {}
        for row, reason in self.reasons.items():
            empty.setdefault(reason, []).append(row)
        gaps = (f"No figure for {listed_labels(rows)}. {why}" for why, rows in empty.items())
        return [*[f"It does not add up. {failures}"] * bool(failures), *gaps, *self.notes]


def listed_labels(rows: Sequence[StatementLine]) -> str:
    labels = list(dict.fromkeys(f'"{row.latest.first.label[:50]}"' for row in rows))
    return ", ".join(labels[:3]) + f" and {len(labels) - 3} more" * (len(labels) > 3)


def printed_columns(
    statements: Sequence[PrintedStatement], lines: Sequence[StatementLine]
) -> dict[ColumnPeriod, list[StatementColumn]]:
    """Each period as each filing prints it, the earliest filing first, as in `statements`."""
    columns: dict[ColumnPeriod, list[StatementColumn]] = {}
    for statement in statements:
        printed = {row: row.printed[statement] for row in lines if statement in row.printed}
        for period in statement.periods:
            cells = {row: own.cells[period] for row, own in printed.items() if period in own.cells}
            column = StatementColumn(period, statement, cells)
            add_up(column, lines)
            _mark_restated(column, columns.setdefault(period, []))
            columns[period].append(column)
    return columns


def choose(versions: Sequence[StatementColumn], as_reported: bool) -> StatementColumn:
    """A 10-Q repeats the year's balance sheet in short, which counts only if it restates it."""
    annual = [own for own in versions if own.origin.is_annual]
    if as_reported:
        return (annual or versions)[0]
    later = versions[versions.index(annual[-1]) + 1 :] if annual else []
    is_restated = any(_is_total(row) for own in later for row in own.restated_from)
    return annual[-1] if annual and not is_restated else versions[-1]


def add_up(column: StatementColumn, lines: Sequence[StatementLine]) -> None:
    """Check each subtotal of the column's filing against the column's own figures."""
    rows = {row.printed[column.origin]: row for row in lines if column.origin in row.printed}
    for line, row in rows.items():
        if row not in column.cells:
            continue
        label, scale = line.first.label or "The total", line.first.scale
        parts = [(rows[own], sign) for own, sign in line.parts]
        known = [(own, sign) for own, sign in parts if own in column.cells]
        gap = column.cells[row].value - sum(column.cells[own].value * sign for own, sign in known)
        if known and abs(gap) <= rounding_allowed(line, len(parts)) * (len(column.terms) or 1):
            column.subtotals[row] = Subtotal(parts, round(gap, 2))
        elif parts and (known or not column.terms):
            column.failures[row] = f'"{label}" is {gap / scale:+,.10g} from the sum of its lines.'
        elif line.is_untraced:
            column.failures[row] = f'"{label}" is not a sum of the lines above it.'
    if not column.terms and not column.failures:
        facts = column.origin.filing.facts
        checks = {facts[own.fact or 0].failed_check: row for row, own in column.cells.items()}
        column.failures = {row: check for check, row in checks.items() if check}


def _mark_restated(column: StatementColumn, earlier: Sequence[StatementColumn]) -> None:
    """Against the last filing of its kind: a condensed statement's `Other` holds more."""
    alike = [own for own in earlier if own.origin.is_annual == column.origin.is_annual]
    for before in (alike or earlier)[-1:]:
        for row in column.cells.keys() & before.cells.keys():
            scales = {row.printed[own.origin].first.scale for own in (column, before)}
            allowed = max(scales) / 2 if len(scales) > 1 else 1e-6
            is_changed = abs(column.cells[row].value - before.cells[row].value) > allowed
            if is_changed and (alike or _is_total(row)):
                column.restated_from[row] = before.cells[row]


def _is_total(row: StatementLine) -> bool:
    return row.latest.first.concept in TOTAL_CONCEPTS
