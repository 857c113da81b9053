"""A peer table as a workbook: each cell is its own program, as a formula over its operands."""

from finreason.ask.calculation import Leaf, Node, Operation, formula
from finreason.ask.executing.amounts import CitedLeaf
from finreason.ask.executing.spans import period_name
from finreason.ask.tables.peers import PeerCell, PeerRow, PeerTable
from finreason.ask.tables.statement_sheets import number_format
from finreason.core.numbers import literal_value
from finreason.core.spreadsheets import SheetCell, Worksheet
from finreason.rules.queries.printer import query_text

_OPERANDS = "Operands"
_VALUE_COLUMN = "D"
_LEADING = ("Company", "Period", "Period end", "Currency")


def peer_sheets(table: PeerTable) -> list[Worksheet]:
    operands, count = _Operands(), len(table.columns)
    headings = (SheetCell(table.heading(n), bold=True, wrap=True, right=True) for n in range(count))
    rows: list[list[object]] = [[*_bold(*_LEADING), *headings]]
    for row in table.rows:
        about = row.company, row.period, str(row.period_end or ""), row.currency
        rows.append([*about, *(_cell(own, row, operands) for own in row.cells)])
    notes = [[own] for own in table.notes()]
    widths = {0: 38, 1: 18, 2: 12, 3: 9} | {len(_LEADING) + place: 16 for place in range(count)}
    definitions = [
        [own.name, own.query and query_text(own.query), SheetCell(own.definition, wrap=True)]
        for own in table.columns
    ]
    return [
        Worksheet("Peers", [*rows, *[[]] * bool(notes), *notes], widths, (1, 1)),
        Worksheet(_OPERANDS, operands.rows, {0: 38, 1: 50, 2: 18, 3: 14, 4: 12, 5: 90}),
        Worksheet(
            "Definitions",
            [_bold("Measure", "Query", "Definition"), *definitions],
            {0: 28, 1: 36, 2: 110},
        ),
    ]


class _Operands:
    """Each figure stands once, so that changing it changes every measure that uses it."""

    def __init__(self) -> None:
        self.rows = [_bold("Company", "Line", "Period", "Value", "Unit", "Source")]
        self._numbers: dict[object, int] = {}

    def referring(self, node: Node, row: PeerRow) -> Node:
        """The calculation, with an address in place of each cited figure."""
        if isinstance(node, Operation):
            sides = (self.referring(own, row) for own in (node.left, node.right))
            return Operation(node.operator, *sides)
        if not (isinstance(node, CitedLeaf) and node.cited):
            return node
        fact, file, position = node.cited
        if (key := (id(row), file, position, node.text)) not in self._numbers:
            digits = node.text.removesuffix("%")
            look = number_format(len(digits.partition(".")[2]), digits != node.text)
            value = SheetCell(literal_value(node.text), number_format=look)
            about = row.company, fact.label, period_name(fact)
            self.rows.append([*about, value, str(fact.printed_unit), f"{file}, {fact.source}"])
            self._numbers[key] = len(self.rows)
        return Leaf(f"{_OPERANDS}!{_VALUE_COLUMN}{self._numbers[key]}")


def _cell(cell: PeerCell, row: PeerRow, operands: _Operands) -> SheetCell:
    answer, amount = cell.answer, cell.amount
    if not amount:
        return SheetCell(note=answer.reason or "")
    text = formula(operands.referring(amount.node, row))
    note = "\n".join(filter(None, (answer.period, answer.formula, *row.remarks(cell))))
    if amount.is_condition:
        return SheetCell(answer.answer, f'=IF({text},"yes","no")', note=note, right=True)
    look = number_format(cell.places, answer.unit == "%")
    return SheetCell(amount.value / amount.scale, f"={text}", look, note=note)


def _bold(*texts: str) -> list[object]:
    return [SheetCell(text, bold=True) for text in texts]
