"""The Program Solver's second engine: every step of a program goes through the network."""

import math

from finreason.rules.arithmetic.scripted import expressions
from finreason.rules.arithmetic.scripted.expressions import Value
from finreason.rules.arithmetic.scripted.refeed import RefeedFormatter
from finreason.rules.arithmetic.scripted.sheet import Result, Sheet, Work
from finreason.rules.arithmetic.syntax import ProblemError, parse_problem, spelled_out

_SYMBOLS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}


class MetaRuleEngine:
    """Lines of the digit-level trace are appended to `trace`, if there is one."""

    def __init__(self, formatter: RefeedFormatter, trace: list[str] | None = None) -> None:
        self._formatter = formatter
        self._trace = trace

    def read(self, literal: str) -> Value:
        try:
            (tokens,) = parse_problem(spelled_out(literal)).expressions
        except ProblemError as error:
            raise _refusal(error) from error
        return self._finish(expressions.evaluate(self._sheet(), tokens))

    def apply(self, operator: str, left: Value, right: Value) -> Value:
        if operator == "exp":
            return self._finish(expressions.power(self._sheet(), left, right))
        return self._finish(expressions.apply(self._sheet(), left, _SYMBOLS[operator], right))

    def greater(self, left: Value, right: Value) -> bool:
        return self._finish(expressions.compare(self._sheet(), left, ">", right)) == "yes"

    def rounded(self, value: Value, places: int) -> float:
        answer = float(self._finish(expressions.written(self._sheet(), value, places)))
        if math.isinf(answer):
            raise OverflowError("the result is too large")
        return answer

    def _sheet(self) -> Sheet:
        return Sheet(self._formatter.alignment, self._trace)

    def _finish(self, work: Work[Result]) -> Result:
        try:
            return self._formatter.finish(work)
        except ProblemError as error:
            raise _refusal(error) from error


def _refusal(error: ProblemError) -> ValueError:
    """As the solver expects it: a ValueError that fits inside a sentence."""
    return ValueError(str(error).rstrip("."))
