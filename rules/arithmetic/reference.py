"""The right answers, and how an answer is marked. Only for testing: inference never imports it.

Python parses the problem and its fractions work it, so nothing is shared with the formatter.
"""

import ast
import operator
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from statistics import fmean
from typing import Any

from finreason.rules.arithmetic.syntax import DEFAULT_PLACES

_OPERATIONS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.GtE: operator.ge,
    ast.Gt: operator.gt,
}
_LITERAL = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+")
_ANSWER = re.compile(
    r"[-+]?(?:[0-9]{1,4000}(?:\.[0-9]{0,4000})?|\.[0-9]{1,4000})(?:e[-+]?[0-9]{1,3})?%?"
)


def exact_answer(problem: str, places: int | None = None) -> str:
    """As `calc` must print it. Without `places`, only the result of a division is rounded."""
    if places is None and "/" in problem:
        places = DEFAULT_PLACES
    if "x" in problem:
        (p, q, r), (u, v, w) = map(_value, problem.split("x"))
        components = (q * w - r * v, r * u - p * w, p * v - q * u)
        return f"({','.join(_written(component, places) for component in components)})"
    value = _value(problem)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return _written(Fraction(value), places)


def longest_operand(problem: str) -> int:
    """A problem's length in digits."""
    return max(len(literal.replace(".", "")) for literal in _LITERAL.findall(problem))


def mark(expected: str, answer: Sequence[str | None]) -> tuple[bool, float]:
    """Whether an answer has the expected value, and its difference ratio.

    An answer is its plainly written components: one, unless it is a vector.
    The ratio is |y - y'| / max(|y|, |y'|): 0 when both are zero, at most 2 when the signs differ,
    the mean of the components for a vector, and 1 for an answer that is missing or unreadable.
    """
    if expected in ("yes", "no"):
        is_right = list(answer) == [expected]
        return is_right, float(not is_right)
    wanted, given = _numbers(expected.strip("()").split(",")), _numbers(answer)
    if len(given) != len(wanted):
        return False, 1.0
    pairs = zip(wanted, given, strict=True)
    ratios = [abs(a - b) / max(abs(a), abs(b)) if a != b else 0 for a, b in pairs]
    return wanted == given, fmean(ratios)


def _numbers(parts: Sequence[str | None]) -> list[Fraction]:
    readable = [part for part in parts if part and _ANSWER.fullmatch(part)]
    if len(readable) < len(parts):
        return []
    return [Fraction(part.rstrip("%")) / (100 if "%" in part else 1) for part in readable]


def _value(text: str) -> Any:
    quoted = _LITERAL.sub(r"'\g<0>'", text.strip())
    return _evaluate(ast.parse(quoted, mode="eval").body)


def _evaluate(node: ast.expr) -> Any:
    match node:
        case ast.Constant(str(literal)):
            return Fraction(literal)
        case ast.Tuple(components):
            return tuple(map(_evaluate, components))
        case ast.UnaryOp(sign, operand):
            return _OPERATIONS[type(sign)](_evaluate(operand))
        case ast.BinOp(left, symbol, right) if type(symbol) in _OPERATIONS:
            return _OPERATIONS[type(symbol)](_evaluate(left), _evaluate(right))
        case ast.Compare(left, [relation], [right]):
            return _OPERATIONS[type(relation)](_evaluate(left), _evaluate(right))
    raise SyntaxError("it is not plain arithmetic")


def _written(value: Fraction, places: int | None) -> str:
    """A half goes away from zero."""
    if places is None:
        places = value.denominator.bit_length()  # enough for any decimal that ends
    scaled = int(abs(value) * 10**places + Fraction(1, 2))
    digits = Decimal((int(value < 0 and scaled > 0), Decimal(scaled).as_tuple().digits, -places))
    text = format(digits, "f")
    return text.rstrip("0").rstrip(".") if places else text
