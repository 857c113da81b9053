"""Undoes the habits that a model learns from FinQA's programs.

They write 12.5 for 12.5%, multiply ratios by 100, drop a loss's sign, and often give a percentage
where a change was asked for. A program is restated before it runs, so the one shown is the one
that gave the answer.
"""

from dataclasses import replace

from finreason.ask.calculation import Leaf, Node, Operation, RowTotal, cited, unit_of
from finreason.ask.pages.words import asks_for_percent
from finreason.core.numbers import literal_value
from finreason.core.periods import is_period, years_in
from finreason.core.report import Figure
from finreason.core.units import NO_UNIT, PERCENT, SCALE_FACTORS

_HUNDRED, _ONE = Leaf("const_100"), Leaf("const_1")
_SCALE_CONSTANTS = [Leaf(f"const_{size}") for size in SCALE_FACTORS.values() if size > 1]
_TOO_LARGE_TO_BE_SCALED = 100_000


def restate(node: Node, question: str) -> Node:
    rows = {_series_of(figure) for _, figure in cited(node)}
    # Along one row a sign matters; costs as a share of sales are a magnitude.
    node = _restate(node, signed=len(rows) == 1 and None not in rows)
    match node:
        case Operation("divide", Operation("subtract", _, base) as change, divisor):
            if divisor == base and not (asks_for_percent(question) or "ratio" in question.split()):
                return change
    return node


def _series_of(figure: Figure) -> str | None:
    """What the figure measures: its row, or its column where periods run down the side."""
    is_turned = figure.row and figure.column and is_period(figure.row)
    return figure.column if is_turned else figure.row


def _restate(node: Node, signed: bool) -> Node:
    if isinstance(node, RowTotal):
        return _over_like_figures(node)
    if isinstance(node, Leaf):
        return _restate_leaf(node, signed)
    left, right = _restate(node.left, signed), _restate(node.right, signed)
    for one, other in ((left, right), (right, left)):
        has_percent = any(figure.unit == PERCENT for _, figure in cited(one))
        if other == _HUNDRED and (has_percent or is_fraction(one)):
            if node.operator == "multiply" or (node.operator == "divide" and other is right):
                return one
            if node.operator in ("add", "subtract") and is_fraction(one):
                left, right = (one, _ONE) if one is left else (_ONE, one)
    if node.operator in ("multiply", "divide") and right in _SCALE_CONSTANTS and _is_evened(left):
        return left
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


def is_fraction(node: Node) -> bool:
    """A percentage, or a ratio of two figures, or a sum or an average of those."""
    if not isinstance(node, Operation):
        return unit_of(node) == PERCENT
    if node.operator == "divide" and (any(cited(node.right)) or node.right == _HUNDRED):
        return unit_of(node) in (NO_UNIT, PERCENT)
    return unit_of(node) in (NO_UNIT, PERCENT) and any(map(is_fraction, (node.left, node.right)))


def _in_scale_of(node: Node, other: Node) -> Node:
    """Billions beside millions become millions."""
    own, theirs = (SCALE_FACTORS.get(unit_of(side).scale, 1) for side in (node, other))
    if own > theirs and (theirs > 1 or _is_written_in_full(other)):
        return Operation("multiply", node, Leaf(f"const_{own // theirs}"))
    return node


def _is_written_in_full(node: Node) -> bool:
    """A table that states no scale may still have one; `$850,000` in a sentence has none."""
    figures = [figure for _, figure in cited(node)]
    return bool(figures) and all(
        not figure.unit.scale
        and (
            (figure.row is None and figure.unit.currency)
            or abs(figure.value) >= _TOO_LARGE_TO_BE_SCALED
        )
        for figure in figures
    )


def _is_evened(node: Node) -> bool:
    """A quotient of unlike scales that have been made alike, so that it needs no more scaling."""
    scales = {figure.unit.scale for _, figure in cited(node) if figure.unit != PERCENT}
    is_quotient = isinstance(node, Operation) and node.operator == "divide"
    return is_quotient and len(scales) > 1 and not unit_of(node).scale


def _over_like_figures(total: RowTotal) -> Node:
    """Leave a row's `Change` and `Total` columns out of the sum or the average of its years."""
    dated = [
        cell
        for cell in total.cells
        if cell.figure and years_in(f"{cell.figure.row} | {cell.figure.column}")
    ]
    cells = tuple(cell for cell in dated if unit_of(cell) == unit_of(dated[0]))
    if not 1 < len(cells) < len(total.cells):
        return total
    if total.operator in ("table_max", "table_min"):
        return replace(total, cells=cells)
    added: Node = cells[0]
    for cell in cells[1:]:
        added = Operation("add", added, cell)
    is_sum = total.operator == "table_sum"
    return added if is_sum else Operation("divide", added, Leaf(str(len(cells))))
