"""The statements as a workbook's sheets, with formulas for the subtotals and derived quarters."""

from collections.abc import Sequence

from xlsxwriter.utility import xl_col_to_name

from finreason.ask.tables.columns import StatementColumn
from finreason.ask.tables.matching import StatementLine
from finreason.ask.tables.statements import CompanyStatement, decimal_places, shown_unit
from finreason.core.report_facts import PERCENT
from finreason.core.spreadsheets import SheetCell, Worksheet

_HEADER_ROWS = 3
_LABEL_COLUMNS = 2


def statement_sheets(company: str, statements: Sequence[CompanyStatement]) -> list[Worksheet]:
    """After the statements come the printed periods that derived quarters are worked out from."""
    sheets, workings = [], []
    for statement in statements:
        terms = (own for column in statement.columns for own, _ in column.terms)
        printed = _Layout(statement, f"{statement.title} as filed", list(dict.fromkeys(terms)))
        sheets.append(
            _Layout(statement, statement.title, statement.columns, printed).sheet(company)
        )
        workings += [printed.sheet(company)] if printed.columns else []
    return [*sheets, *workings]


def number_format(places: int, is_percent: bool) -> str:
    digits = f"#,##0{'.' * bool(places)}{'0' * places}{'%' * is_percent}"
    return f"{digits}_);({digits})"


class _Layout:
    def __init__(
        self,
        statement: CompanyStatement,
        title: str,
        columns: Sequence[StatementColumn],
        printed: "_Layout | None" = None,
    ) -> None:
        self.title, self.columns, self._printed = title, columns, printed
        self._outline = list(statement.outline())
        self._rows = {own: row for row, own in enumerate(self._outline, _HEADER_ROWS + 1)}

    def address(self, line: StatementLine, column: StatementColumn) -> str:
        return f"{xl_col_to_name(_LABEL_COLUMNS + self.columns.index(column))}{self._rows[line]}"

    def sheet(self, company: str) -> Worksheet:
        columns = self.columns
        rows: list[Sequence[object]] = [
            [SheetCell(": ".join(filter(None, (company, self.title))), bold=True)],
            [None, "Unit", *(_heading(own) for own in columns)],
            ["Period end", None, *(_right(str(own.period.end or "")) for own in columns)],
            *map(self._row, self._outline),
            [],
            ["From", None, *(SheetCell(own.basis, wrap=True) for own in columns)],
            ["Adds up", None, *(_right("no" if own.failures else "yes") for own in columns)],
            *([f"{own.period}: {note}"] for own in columns for note in own.remarks),
        ]
        widths = {0: 62, 1: 15} | {_LABEL_COLUMNS + place: 14 for place in range(len(columns))}
        return Worksheet(self.title, rows, widths, (_HEADER_ROWS, 1))

    def _row(self, line: str | StatementLine) -> list[object]:
        if isinstance(line, str):
            return [SheetCell(line, bold=True)]
        fact, is_total = line.latest.first, bool(line.latest.parts)
        look = number_format(decimal_places(line, self.columns), fact.unit == PERCENT)
        cells = (self._cell(line, column, look) for column in self.columns)
        return [
            SheetCell(fact.label, bold=is_total, indent=int(not is_total)),
            shown_unit(line),
            *cells,
        ]

    def _cell(self, line: StatementLine, column: StatementColumn, look: str) -> SheetCell:
        if line not in column.cells:
            return SheetCell(note=column.reasons.get(line, ""))
        cell, scale = column.cells[line], line.latest.first.scale
        notes = [cell.source, column.failures.get(line, "")]
        if earlier := column.restated_from.get(line):
            notes.append(f"Restated from {earlier.value / scale:,.15g} in {earlier.file}.")
        if (subtotal := column.subtotals.get(line)) and subtotal.rounding:
            notes.append(f"{subtotal.rounding / scale:+.10g} is the filing's rounding.")
        value, note = float(f"{cell.value / scale:.15g}"), "\n".join(filter(None, notes))
        return SheetCell(
            value, self._formula(line, column), look, bool(line.latest.parts), note=note
        )

    def _formula(self, line: StatementLine, column: StatementColumn) -> str:
        scale = line.latest.first.scale
        if subtotal := column.subtotals.get(line):
            parts = [(own, sign) for own, sign in subtotal.parts if own in self._rows]
            terms = [
                f"{'+' if sign > 0 else '-'}{self.address(own, column)}"
                + (f"*{ratio:.10g}" if (ratio := own.latest.first.scale / scale) != 1 else "")
                for own, sign in parts
            ]
            rows = sorted(self._rows[own] for own, _ in parts)
            is_range = len(rows) > 2 and rows[-1] - rows[0] == len(rows) - 1
            if is_range and all(term[0] == "+" and "*" not in term for term in terms):
                letter = xl_col_to_name(_LABEL_COLUMNS + self.columns.index(column))
                terms = [f"SUM({letter}{rows[0]}:{letter}{rows[-1]})"]
            terms += [f"{subtotal.rounding / scale:+.10g}"] * bool(subtotal.rounding)
        elif self._printed and column.cells[line].fact is None:
            sheet, address = self._printed.title, self._printed.address
            terms = [
                f"{'+' if sign > 0 else '-'}'{sheet}'!{address(line, own)}"
                for own, sign in column.terms
            ]
        else:
            return ""
        return "=" + "".join(terms).removeprefix("+")


def _heading(column: StatementColumn) -> SheetCell:
    return SheetCell(str(column.period), bold=True, note="\n".join(column.remarks), right=True)


def _right(text: str) -> SheetCell:
    return SheetCell(text, right=True)
