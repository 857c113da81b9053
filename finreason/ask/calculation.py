"""A model's program as a tree over the report's own figures, with its unit and its formula."""

from collections.abc import Iterator
from dataclasses import dataclass

from finreason.core.numbers import find_numbers, literal_value
from finreason.core.page import QUESTION_KEY, Quantity, Table
from finreason.core.report import Figure, ReportPage, Sentence
from finreason.core.units import NO_UNIT, PERCENT, SCALE_FACTORS, SCALE_NAMES, Unit
from finreason.rules.programs.language import (
    TABLE_OPERATORS,
    Program,
    Step,
    operand_literal,
    referenced_step,
)
from finreason.rules.programs.prediction import Prediction
from finreason.rules.programs.solver import Rows

_SYMBOLS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "exp": "^", "greater": ">"}
_PRECEDENCE = {"greater": 0, "add": 1, "subtract": 1, "multiply": 2, "divide": 2, "exp": 3}


@dataclass(frozen=True)
class Leaf:
    """A number, with the figure that it was read from unless it is a constant."""

    text: str
    figure: Figure | None = None


@dataclass(frozen=True)
class RowTotal:
    """A table operator over the figures of one row."""

    operator: str
    name: str
    cells: tuple[Leaf, ...]


@dataclass(frozen=True)
class Operation:
    operator: str
    left: "Node"
    right: "Node"


Node = Leaf | RowTotal | Operation


def page_rows(table: Table) -> Rows:
    """Every row that one name picks out, with each cell that holds one number."""
    names = [row[0] for row in table]
    found = {
        row[0]: [find_numbers(cell) for cell in row[1:]]
        for row in table
        if names.count(row[0]) == 1
    }
    rows = {name: [n[0].literal for n in cells if len(n) == 1] for name, cells in found.items()}
    return {name: literals for name, literals in rows.items() if name and literals}


def build(prediction: Prediction, page: ReportPage, question: str) -> Node:
    operands = list(prediction.operands)

    def leaves(text: str) -> list[Leaf]:
        operand = next((operand for operand in operands if operand.text == text), None)
        if operand is None:
            return []
        operands.append(operands.pop(operands.index(operand)))  # a repeat takes the next mention
        return [Leaf(q.number.literal, _cite(q, page, question)) for q in operand.quantities]

    def read(text: str) -> Node:
        if (index := referenced_step(text)) is not None:
            return nodes[index]
        found = leaves(text)
        return Leaf(operand_literal(text), found[0].figure) if found else Leaf(text)

    nodes: list[Node] = []
    for operator, left, right in prediction.program:
        if operator in TABLE_OPERATORS:
            nodes.append(RowTotal(operator, left, tuple(leaves(left))))
        else:
            nodes.append(Operation(operator, read(left), read(right)))
    return nodes[-1]


def _cite(quantity: Quantity, page: ReportPage, question: str) -> Figure:
    if quantity.fact == QUESTION_KEY:
        return Sentence(question, "the question").cite(quantity.number)
    return page.cite(quantity)


def cited(node: Node) -> Iterator[tuple[float, Figure]]:
    """Each operand that was read somewhere, with the value that the program gives it."""
    if isinstance(node, Leaf):
        yield from [(literal_value(node.text), node.figure)] if node.figure else []
    else:
        for child in node.cells if isinstance(node, RowTotal) else (node.left, node.right):
            yield from cited(child)


def unit_of(node: Node) -> Unit:
    if isinstance(node, Leaf):
        return node.figure.unit if node.figure else NO_UNIT
    if isinstance(node, RowTotal):
        return unit_of(node.cells[0]) if node.cells else NO_UNIT
    left, right = unit_of(node.left), unit_of(node.right)
    if node.operator in ("add", "subtract"):
        return left if any(left) else right
    if node.operator not in ("multiply", "divide"):
        return NO_UNIT
    if isinstance(node.right, Leaf) and node.right.figure is None:
        return _rescaled(left, node.operator, literal_value(operand_literal(node.right.text)))
    if right == PERCENT:
        return NO_UNIT if left == PERCENT and node.operator == "divide" else left
    if left == PERCENT:
        return right if node.operator == "multiply" else NO_UNIT
    sizes = SCALE_FACTORS[left.scale], SCALE_FACTORS[right.scale]
    if node.operator == "multiply":
        return Unit(left.currency or right.currency, SCALE_NAMES.get(sizes[0] * sizes[1], ""))
    currency = "" if right.currency else left.currency
    return Unit(currency, SCALE_NAMES.get(sizes[0] // sizes[1], ""))


def _rescaled(unit: Unit, operator: str, factor: float) -> Unit:
    """Millions times 1000 are thousands; an average keeps its unit."""
    if factor < SCALE_FACTORS["thousand"] or unit == PERCENT:
        return unit
    size = (
        SCALE_FACTORS[unit.scale] * factor
        if operator == "divide"
        else SCALE_FACTORS[unit.scale] / factor
    )
    return Unit(unit.currency, SCALE_NAMES.get(int(size), ""))


def to_program(root: Node) -> tuple[Program, Rows]:
    """The steps, and the rows that they name."""
    steps: list[Step] = []
    rows = {}

    def write(node: Node) -> str:
        if isinstance(node, Leaf):
            return node.text
        if isinstance(node, RowTotal):
            rows[node.name] = [cell.text for cell in node.cells]
            step = Step(node.operator, node.name, "none")
        else:
            step = Step(node.operator, write(node.left), write(node.right))
        if step not in steps:
            steps.append(step)
        return f"#{steps.index(step)}"

    write(Operation("multiply", root, Leaf("const_1")) if isinstance(root, Leaf) else root)
    return tuple(steps), rows


def formula(node: Node, outer: float = -1) -> str:
    """As an analyst would write it: `(153.7 - 139.9) / 139.9`."""
    if isinstance(node, RowTotal):
        return f"{node.operator.removeprefix('table_')}({', '.join(c.text for c in node.cells)})"
    if isinstance(node, Leaf):
        literal = operand_literal(node.text)
        return f"({literal})" if literal.startswith("-") and outer >= 0 else literal
    level = _PRECEDENCE[node.operator]
    text = (
        f"{formula(node.left, level)} {_SYMBOLS[node.operator]} {formula(node.right, level + 0.5)}"
    )
    return f"({text})" if level < outer else text
