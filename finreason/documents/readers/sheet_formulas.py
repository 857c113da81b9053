"""Works out the simple formulas of a workbook, whose saved results may be missing or stale.

A script saves none, or 0 for each; a spreadsheet that is set to calculate by hand saves old ones.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from statistics import fmean
from typing import Any

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils import range_boundaries

Address = tuple[str, int, int]
"""A sheet's name, a row and a column."""

MAX_CELLS_READ = 1_000_000  # by all the formulas together

_MOST_CHECKED = 20_000  # formulas that have a saved result
_UNKNOWN = (TokenizerError, SyntaxError, ArithmeticError, LookupError, ValueError, TypeError)
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.truediv,  # stands for `%`
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[[list[float]], float]] = {
    "SUM": math.fsum,
    "AVERAGE": fmean,
    "MIN": min,
    "MAX": max,
    "ABS": lambda numbers: abs(numbers[0]),
    "ROUND": lambda numbers: float(
        Decimal(f"{numbers[0]:.15g}").quantize(Decimal(1).scaleb(-int(numbers[1])), ROUND_HALF_UP)
    ),
}


_RANGE = re.compile(r"\$?[A-Z]{1,3}\$?\d+:\$?[A-Z]{1,3}\$?\d+", re.IGNORECASE)


class FormulaError(Exception):
    """Says, as a clause, why a formula cannot be worked out here."""


class SheetCalculator:
    def __init__(self, saved: Mapping[Address, Any], formulas: Mapping[Address, Any]) -> None:
        has_results = any(saved.get(at, 0) != 0 for at in formulas)
        # Beside other results, a 0 that cannot be checked was saved by a real calculation.
        self._saved = {at: saved[at] for at in formulas if has_results and at in saved}
        checked = {at: text for at, text in formulas.items() if _is_number(saved.get(at, 0))}
        self._is_too_much = _is_too_much(checked) or len(checked) > _MOST_CHECKED
        if self._is_too_much:
            checked = {at: text for at, text in checked.items() if saved.get(at, 0) == 0}
            self._is_too_much = _is_too_much(checked)
        self._formulas = checked
        self._values = {at: value for at, value in saved.items() if at not in checked}
        self._sheets = {sheet for sheet, _, _ in (*saved, *formulas)}
        self._begun: set[Address] = set()
        self.stale: list[Address] = []

    def value(self, address: Address) -> Any:
        """What a cell shows. Raises FormulaError."""
        try:
            return self._cell(address)
        except RecursionError as error:
            raise FormulaError("it refers to itself, or through too many cells") from error
        except _UNKNOWN as error:
            known = ", ".join(_FUNCTIONS)
            raise FormulaError(f"only + - * / and {known} are worked out here") from error

    def _cell(self, address: Address) -> Any:
        if address in self._formulas and address not in self._values:
            try:
                value = self._worked_out(address)
            except (FormulaError, RecursionError, *_UNKNOWN):
                if address not in self._saved:
                    raise
                value = self._saved[address]
            if saved := self._saved.get(address):
                is_stale = _is_number(value) and not math.isclose(value, saved, abs_tol=1e-9)
                self.stale += [address] * is_stale
                value = value if is_stale else saved
            self._values[address] = value
        return self._values.get(address)

    def _worked_out(self, address: Address) -> Any:
        if self._is_too_much:
            raise FormulaError(f"such formulas read over {MAX_CELLS_READ:,} cells in all")
        if address in self._begun:
            raise RecursionError
        self._begun.add(address)
        tokens = Tokenizer(str(self._formulas[address])).items
        tree = ast.parse("".join(map(_as_python, tokens)).strip(), mode="eval")
        try:
            return self._evaluate(tree.body, address[0])
        except ZeroDivisionError:
            return "#DIV/0!"

    def _evaluate(self, node: ast.expr, sheet: str) -> Any:
        match node:
            case ast.Constant(str(reference)):
                [value] = self._range(reference, sheet)
                return value or 0
            case ast.Constant(number):
                return number
            case ast.UnaryOp(sign, operand):
                return _OPERATORS[type(sign)](float(self._evaluate(operand, sheet)))
            case ast.BinOp(left, sign, right):
                operands = (float(self._evaluate(side, sheet)) for side in (left, right))
                return _OPERATORS[type(sign)](*operands)
            case ast.Call(ast.Name(name), arguments):
                values = [value for node in arguments for value in self._argument(node, sheet)]
                return _FUNCTIONS[name]([v for v in values if isinstance(v, int | float)])
        raise ValueError(node)

    def _argument(self, node: ast.expr, sheet: str) -> list[Any]:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return self._range(node.value, sheet)
        return [self._evaluate(node, sheet)]

    def _range(self, reference: str, sheet: str) -> list[Any]:
        other_sheet, _, cells = reference.rpartition("!")
        left, top, right, bottom = (bound or 0 for bound in range_boundaries(cells))
        if not (left and top):
            raise ValueError(reference)
        sheet = other_sheet.strip("'").replace("''", "'") or sheet
        if sheet not in self._sheets:  # as one of another workbook is not
            raise ValueError(reference)
        rows, columns = range(top, bottom + 1), range(left, right + 1)
        return [self._cell((sheet, row, column)) for row in rows for column in columns]


def _as_python(token: Token) -> str:
    """References become strings; the tree is walked, never run."""
    if token.subtype == Token.RANGE:
        return repr(token.value)
    if token.type == Token.OPERAND:
        return repr(float(token.value))
    # `**` binds as tightly as `%` does, and Excel itself writes a power as `^`.
    return "**100" if token.type == Token.OP_POST else token.value.upper()


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_too_much(formulas: Mapping[Address, Any]) -> bool:
    ranges = (own for text in formulas.values() for own in _RANGE.findall(str(text)))
    return sum(map(_area, ranges)) > MAX_CELLS_READ


def _area(cells: str) -> int:
    left, top, right, bottom = (bound or 0 for bound in range_boundaries(cells))
    return (abs(right - left) + 1) * (abs(bottom - top) + 1)
