"""A model's program as a tree over the report's own figures, restated in true values.

FinQA's programs write 12.5 for 12.5%, multiply ratios by 100 and drop a loss's sign, and a model
learns those habits. They are undone before anything is executed, so the program that is shown is
the one that gave the answer.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from finreason.core.numbers import find_numbers, literal_value
from finreason.core.page import QUESTION_KEY, Quantity
from finreason.core.report import Figure, ReportPage, Sentence
from finreason.core.units import NO_UNIT, PERCENT, Unit
from finreason.rules.programs.language import (
    TABLE_OPERATORS,
    Program,
    Step,
    operand_literal,
    referenced_step,
)
from finreason.rules.programs.prediction import Prediction
from finreason.rules.programs.solver import Rows

_SIZES = {"": 1, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALE_OF = {size: scale for scale, size in _SIZES.items()}
_SYMBOLS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "exp": "^", "greater": ">"}
_PRECEDENCE = {"greater": 0, "add": 1, "subtract": 1, "multiply": 2, "divide": 2, "exp": 3}
_HUNDRED, _ONE = "const_100", "const_1"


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


def page_rows(table: tuple[tuple[str, ...], ...]) -> Rows:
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


def in_true_values(node: Node) -> Node:
    figures = [figure for _, figure in cited(node)]
    # Down one row or column of like figures a sign matters; a share of costs is a magnitude.
    signed = len({figure.row for figure in figures}) == 1 and figures[0].row is not None
    return _restate(node, signed)


def _restate(node: Node, signed: bool) -> Node:
    if isinstance(node, RowTotal):
        return node
    if isinstance(node, Leaf):
        return _restate_leaf(node, signed)
    left, right = _restate(node.left, signed), _restate(node.right, signed)
    for one, other in ((left, right), (right, left)):
        has_percent = any(figure.unit == PERCENT for _, figure in cited(one))
        if _is_hundred(other) and (has_percent or is_fraction(one)):
            if node.operator == "multiply" or (node.operator == "divide" and other is right):
                return one
            if node.operator in ("add", "subtract") and is_fraction(one):
                left, right = (one, Leaf(_ONE)) if one is left else (Leaf(_ONE), one)
    if node.operator in ("add", "subtract", "divide", "greater"):
        left, right = _in_scale_of(left, right), _in_scale_of(right, left)
    return Operation(node.operator, left, right)


def _restate_leaf(leaf: Leaf, signed: bool) -> Leaf:
    if leaf.figure is None:
        return leaf
    text = leaf.text
    if leaf.figure.unit == PERCENT and not text.endswith("%"):
        text += "%"
    if signed and leaf.figure.value < 0 < literal_value(text):
        text = f"-{text}"
    return replace(leaf, text=text)


def _is_hundred(node: Node) -> bool:
    return node == Leaf(_HUNDRED)


def is_fraction(node: Node) -> bool:
    """A percentage, or a ratio of two figures, or a sum or an average of those."""
    if not isinstance(node, Operation):
        return unit_of(node) == PERCENT
    if node.operator == "divide" and (any(cited(node.right)) or _is_hundred(node.right)):
        return unit_of(node) in (NO_UNIT, PERCENT)
    return unit_of(node) in (NO_UNIT, PERCENT) and any(map(is_fraction, (node.left, node.right)))


def _in_scale_of(node: Node, other: Node) -> Node:
    """Billions beside millions become millions."""
    own, theirs = (_SIZES.get(unit_of(side).scale, 1) for side in (node, other))
    if own > theirs > 1:
        return Operation("multiply", node, Leaf(f"const_{own // theirs}"))
    return node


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
    sizes = _SIZES[left.scale], _SIZES[right.scale]
    if node.operator == "multiply":
        return Unit(left.currency or right.currency, _SCALE_OF.get(sizes[0] * sizes[1], ""))
    currency = "" if right.currency else left.currency
    return Unit(currency, _SCALE_OF.get(sizes[0] // sizes[1], ""))


def _rescaled(unit: Unit, operator: str, factor: float) -> Unit:
    """Millions times 1000 are thousands; an average keeps its unit."""
    if factor < _SIZES["thousand"] or unit == PERCENT:
        return unit
    size = _SIZES[unit.scale] * factor if operator == "divide" else _SIZES[unit.scale] / factor
    return Unit(unit.currency, _SCALE_OF.get(int(size), ""))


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

    write(Operation("multiply", root, Leaf(_ONE)) if isinstance(root, Leaf) else root)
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
