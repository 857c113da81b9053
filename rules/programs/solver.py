"""The Program Solver: executes a program, keeping each step's result in `#n`."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, ClassVar, Protocol, TypeVar

from finreason.core.example import Answer
from finreason.core.numbers import clean_literal, literal_value
from finreason.core.page import Table
from finreason.rules.programs.language import (
    TABLE_OPERATORS,
    Program,
    ProgramError,
    Step,
    operand_literal,
    referenced_step,
)

PLACES = 5

Value = TypeVar("Value")
Rows = Mapping[str, Sequence[str]]
"""The numbers, as literals, of each row that a table operator may name."""


class Engine(Protocol[Value]):
    """Whatever does the arithmetic. It raises ArithmeticError or ValueError where it cannot."""

    def read(self, literal: str) -> Value: ...

    def apply(self, operator: str, left: Value, right: Value) -> Value:
        """Do `add`, `subtract`, `multiply`, `divide` or `exp`."""

    def greater(self, left: Value, right: Value) -> bool: ...

    def rounded(self, value: Value, places: int) -> float: ...


class FloatEngine:
    """Floats, as in FinQA's official scorer."""

    _OPERATIONS: ClassVar[dict[str, Callable[[float, float], float]]] = {
        "add": operator.add,
        "subtract": operator.sub,
        "multiply": operator.mul,
        "divide": operator.truediv,
        "exp": math.pow,
    }

    def read(self, literal: str) -> float:
        return literal_value(literal)

    def apply(self, operator: str, left: float, right: float) -> float:
        return self._OPERATIONS[operator](left, right)

    def greater(self, left: float, right: float) -> bool:
        return left > right

    def rounded(self, value: float, places: int) -> float:
        if not math.isfinite(value):
            raise OverflowError("the result is too large")
        return round(value, places)


class ProgramSolver:
    def __init__(self, rows: Rows, engine: Engine[Any] | None = None) -> None:
        self._rows = rows
        self._engine: Engine[Any] = engine or FloatEngine()

    def solve(self, program: Program) -> Answer:
        """The last step's result at five places, or "yes" or "no". Raises ProgramError."""
        result = self.result(program)
        if isinstance(result, bool):
            return "yes" if result else "no"
        try:
            return self._engine.rounded(result, PLACES)
        except (ArithmeticError, ValueError) as error:
            raise ProgramError(f"Step {len(program) - 1} cannot be executed: {error}.") from error

    def result(self, program: Program) -> Any:
        """The last step's result, unrounded: the engine's own value, or a bool."""
        if not program:
            raise ProgramError("The program has no steps.")
        results: list[Any] = []
        try:
            for step in program:
                results.append(self._execute(step, results))
        except (ArithmeticError, ValueError) as error:
            raise ProgramError(f"Step {len(results)} cannot be executed: {error}.") from error
        return results[-1]

    def _execute(self, step: Step, results: list[Any]) -> Any:
        if step.operator in TABLE_OPERATORS:
            return self._aggregate(step)
        left, right = self._operand(step.left, results), self._operand(step.right, results)
        if step.operator == "greater":
            return self._engine.greater(left, right)
        return self._engine.apply(step.operator, left, right)

    def _operand(self, operand: str, results: list[Any]) -> Any:
        index = referenced_step(operand)
        if index is None:
            return self._engine.read(clean_literal(operand_literal(operand)))
        if index >= len(results) or isinstance(results[index], bool):
            raise ValueError(f"{operand} is not an earlier step's number")
        return results[index]

    def _aggregate(self, step: Step) -> Any:
        engine = self._engine
        if not self._rows.get(step.left):
            raise ValueError(f"the table has no row of numbers named {step.left!r}")
        values = [engine.read(literal) for literal in self._rows[step.left]]
        if step.operator == "table_max":
            return reduce(lambda best, new: new if engine.greater(new, best) else best, values)
        if step.operator == "table_min":
            return reduce(lambda best, new: new if engine.greater(best, new) else best, values)
        total = reduce(lambda so_far, new: engine.apply("add", so_far, new), values)
        if step.operator == "table_sum":
            return total
        return engine.apply("divide", total, engine.read(str(len(values))))


def official_rows(table: Table) -> Rows:
    """Rows as FinQA's scorer reads them, quirks and all.

    A cell loses `$` and everything from its first bracket. Of two rows with one name the last
    counts. A row with a non-number, or with a bracket in its name, cannot be used.
    """
    rows = {}
    for name, cells in {row[0]: row[1:] for row in table if row}.items():
        if "(" in name or ")" in name:
            continue
        try:
            rows[name] = [clean_literal(cell.replace("$", "").split("(")[0]) for cell in cells]
        except ValueError:
            continue
    return rows
