"""Works out the simple formulas of a workbook that a script wrote, and so saved no results for.

Some libraries save 0 as every result, so a formula whose result is 0 is worked out too.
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

_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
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


class Calculator:
    def __init__(self, saved: Mapping[Address, Any], formulas: Mapping[Address, Any]) -> None:
        self._formulas = {at: text for at, text in formulas.items() if saved.get(at, 0) == 0}
        self._values = {at: value for at, value in saved.items() if at not in self._formulas}
        # Beside other results, a 0 that cannot be checked was saved by a real calculation.
        was_calculated = len(self._formulas) < len(formulas)
        self._zeros = self._formulas.keys() & saved.keys() if was_calculated else set()
        ranges = (own for text in self._formulas.values() for own in _RANGE.findall(str(text)))
        self._is_too_much = sum(map(_area, ranges)) > MAX_CELLS_READ

    def value(self, address: Address) -> Any:
        """What a cell shows. Raises FormulaError."""
        try:
            return self._worked_out(address)
        except FormulaError:
            if address not in self._zeros:
                raise
            return self._values.setdefault(address, 0)

    def _worked_out(self, address: Address) -> Any:
        if self._is_too_much and address in self._formulas:
            raise FormulaError(f"such formulas read over {MAX_CELLS_READ:,} cells in all")
        try:
            return self._cell(address)
        except RecursionError as error:
            raise FormulaError("it refers to itself, or through too many cells") from error
        except (
            TokenizerError,
            SyntaxError,
            ArithmeticError,
            LookupError,
            ValueError,
            TypeError,
        ) as error:
            known = ", ".join(_FUNCTIONS)
            raise FormulaError(f"only + - * / and {known} are worked out here") from error

    def _cell(self, address: Address) -> Any:
        if address in self._formulas and address not in self._values:
            tokens = Tokenizer(str(self._formulas[address])).items
            tree = ast.parse("".join(map(_as_python, tokens)).strip(), mode="eval")
            try:
                self._values[address] = self._evaluate(tree.body, address[0])
            except ZeroDivisionError:
                self._values[address] = "#DIV/0!"
        return self._values.get(address)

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
        rows, columns = range(top, bottom + 1), range(left, right + 1)
        return [self._cell((sheet, row, column)) for row in rows for column in columns]


def _as_python(token: Token) -> str:
    """References become strings; the tree is walked, never run."""
    if token.subtype == Token.RANGE:
        return repr(token.value)
    if token.type == Token.OPERAND:
        return repr(float(token.value))
    return "/100" if token.type == Token.OP_POST else token.value.upper()


def _area(cells: str) -> int:
    left, top, right, bottom = (bound or 0 for bound in range_boundaries(cells))
    return (abs(right - left) + 1) * (abs(bottom - top) + 1)
