"""A filing's primary statements as it prints them: its own lines, order and signs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from finreason.core.calendar import Calendar
from finreason.core.report_facts import PER_SHARE, PERCENT, SHARES, Filing, ReportFact, Statement

STATEMENT_TITLES: dict[Statement, str] = {
    "income": "Income statement",
    "balance": "Balance sheet",
    "cash flow": "Cash flow statement",
}

_NEGATIVE = re.compile(r"^[^\d]*[(\-\u2212\u2013][^\d]*\d|\d-$")
_OWN_ENTITIES = ("group", "predecessor")

_Numbered = tuple[int, ReportFact]  # with its index in `Filing.facts`


@dataclass(frozen=True)
class ColumnPeriod:
    """Two are equal if the company names them alike, as a filing may print no dates."""

    fiscal_year: int | None
    name: str | None  # FY, Q1, 9M, TTM; None for a period that has only its dates
    dates: tuple[date | None, int | None] | None = None  # the end and the months of such a one
    start: date | None = field(default=None, compare=False)
    end: date | None = field(default=None, compare=False)
    months: int | None = field(default=None, compare=False)

    def __str__(self) -> str:
        if self.name == "TTM" or self.name is None:
            length = self.name or (self.months and f"{self.months}M")
            return f"{length} to {self.end}" if length else str(self.end or self.fiscal_year)
        return f"{'' if self.name == 'FY' else f'{self.name} '}FY{self.fiscal_year}"


@dataclass(frozen=True)
class StatementCell:
    value: float  # in full, with the sign that it is printed with
    source: str
    file: str
    fact: int | None  # its index in that filing's facts; None if it is derived


@dataclass(eq=False)
class PrintedLine:
    first: ReportFact  # of its figures; it has the label, the section, the tag and the unit
    cells: dict[ColumnPeriod, StatementCell]
    parts: list[tuple["PrintedLine", int]] = field(default_factory=list)  # of a subtotal, signed
    is_untraced: bool = False  # a total, to which the lines above it do not add up

    @property
    def is_additive(self) -> bool:
        """Over periods; and a line that is not is never added to an amount either."""
        unit = self.first.unit
        return unit not in (SHARES, PERCENT) and PER_SHARE not in unit

    def value(self, period: ColumnPeriod) -> float:
        return self.cells[period].value if period in self.cells else 0.0


@dataclass(eq=False)
class PrintedStatement:
    kind: Statement
    file: str
    filing: Filing
    periods: list[ColumnPeriod]
    lines: list[PrintedLine]

    @property
    def is_annual(self) -> bool:
        return self.filing.fiscal_period == "FY" and self.filing.form != "earnings release"


def printed_statements(file: str, filing: Filing, calendar: Calendar) -> list[PrintedStatement]:
    """`calendar` names the years. A statement that is printed again for other periods is two."""
    tables: dict[int, list[_Numbered]] = defaultdict(list)
    for index, fact in enumerate(filing.facts):
        if fact.statement in STATEMENT_TITLES and not fact.sentence and not fact.derivation:
            tables[fact.passage].append((index, fact))
    found: list[PrintedStatement] = []
    for facts in tables.values():
        kind, columns = facts[0][1].statement, _columns([own for _, own in facts], calendar)
        if not (kind and columns):
            continue
        lines, periods = list(_lines(file, facts, columns)), list(dict.fromkeys(columns.values()))
        begun = [own for own in found if own.kind == kind and set(periods) <= set(own.periods)]
        if begun:
            begun[-1].lines += lines
        else:
            found.append(PrintedStatement(kind, file, filing, periods, lines))
    return found


def _columns(facts: Sequence[ReportFact], calendar: Calendar) -> dict[int, ColumnPeriod]:
    """The column of each period, without those for changes, budgets or the parent company."""
    by_cell: dict[int, list[ReportFact]] = defaultdict(list)
    for fact in facts:
        is_own = fact.entity in _OWN_ENTITIES and fact.scenario == "actual"
        if is_own and fact.unit != PERCENT and (fact.fiscal_year or fact.period_end):
            by_cell[fact.cell].append(fact)

    def weight(cell: int) -> tuple[int, int]:
        return sum(own.is_default_basis for own in by_cell[cell]), len(by_cell[cell])

    chosen: dict[ColumnPeriod, int] = {}
    strays = {}
    for cell in sorted(by_cell, key=weight, reverse=True):
        # A cash flow statement's opening and closing cash are dated by their own days.
        flows = [own for own in by_cell[cell] if own.months] or by_cell[cell]
        period = Counter(_period(own, calendar) for own in flows).most_common(1)[0][0]
        fullest = by_cell[chosen.setdefault(period, cell)]
        rows = {own.row for own in fullest}
        if not any(own.row in rows for own in by_cell[cell]):
            strays[cell] = period  # as where the parts stand beside the column of their totals
    return dict(sorted(({cell: period for period, cell in chosen.items()} | strays).items()))


def _period(fact: ReportFact, calendar: Calendar) -> ColumnPeriod:
    year, end = fact.fiscal_year, fact.period_end
    if end and calendar.year_end and fact.fiscal_period:
        named = calendar.dated(fact.period_start, end, fact.months)
        year = named.fiscal_year if named.fiscal_period == fact.fiscal_period else year
    if fact.fiscal_period in (None, "M", "TTM"):
        name = "TTM" if fact.fiscal_period == "TTM" else None
        return ColumnPeriod(year, name, (end, fact.months), fact.period_start, end, fact.months)
    return ColumnPeriod(year, fact.fiscal_period, None, fact.period_start, end, fact.months)


def _lines(
    file: str, facts: Sequence[_Numbered], columns: dict[int, ColumnPeriod]
) -> Iterator[PrintedLine]:
    rows: dict[int, PrintedLine] = {}
    for index, fact in facts:
        if fact.cell in columns:
            line = rows.setdefault(fact.row, PrintedLine(fact, {}))
            if fact.value and not line.first.value:
                line.first = fact  # a dash shows no unit
            value = abs(fact.value) * (-1 if _NEGATIVE.search(fact.printed) else 1) + 0.0
            cell = StatementCell(value, f'{file}, {fact.source}: "{fact.label}"', file, index)
            line.cells.setdefault(columns[fact.cell], cell)
    return iter(rows.values())
