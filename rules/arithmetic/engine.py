"""The Program Solver's second engine: every step of a program goes through the network."""

import math

from finreason.rules.arithmetic.calculator import (
    Calculator,
    expression_state,
    read_answer,
    scale_of,
)
from finreason.rules.arithmetic.syntax import MAX_EXPONENT, ProblemError, parse_problem, spelled_out
from finreason.rules.arithmetic.verigate import MAX_REWRITES

_SYMBOLS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}


class MetaRuleEngine:
    """Its values are words in the network's notation, which only the network takes apart."""

    def __init__(self, calculator: Calculator, trace: list[str] | None = None) -> None:
        self._calculator, self._trace = calculator, trace

    def read(self, literal: str) -> str:
        try:
            (tokens,) = parse_problem(spelled_out(literal)).expressions
        except ProblemError as error:
            raise _refusal(error) from error
        return self._run(expression_state(tokens))

    def apply(self, operator: str, left: str, right: str) -> str:
        if operator != "exp":
            return self._run(f"«{left}{_SYMBOLS[operator]}»{right}$»")
        limit, lowest = str(MAX_EXPONENT), self.read(f"-{MAX_EXPONENT}")
        if self.greater(right, limit) or self.greater(lowest, right):
            raise ValueError(f"An exponent may be at most {MAX_EXPONENT}")
        return self._run(f"«{left}^{right}»", MAX_REWRITES)

    def greater(self, left: str, right: str) -> bool:
        return read_answer(self._run(f"«{left}>{right}»")) == "yes"

    def rounded(self, value: str, places: int) -> float:
        answer = float(read_answer(self._run(f"{{{value}={scale_of(places)}}}")))
        if math.isinf(answer):
            raise OverflowError("the result is too large")
        return answer

    def _run(self, state: str, budget: int | None = None) -> str:
        try:
            return self._calculator.run(state, self._trace, budget)
        except ProblemError as error:
            raise _refusal(error) from error


def _refusal(error: ProblemError) -> ValueError:
    """As the solver expects it: a ValueError that fits inside a sentence."""
    return ValueError(str(error).rstrip("."))
