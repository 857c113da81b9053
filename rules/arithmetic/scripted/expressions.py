"""Whole problems: precedence, fractions, comparisons, powers and cross products.

A quotient is kept as a fraction until the end, when one long division with a guard digit is
rounded once. So no error builds up, however the expression is written.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from finreason.rules.arithmetic.scripted import columns, decimals
from finreason.rules.arithmetic.scripted.columns import BLANK
from finreason.rules.arithmetic.scripted.decimals import Numeral
from finreason.rules.arithmetic.scripted.sheet import Sheet, Work
from finreason.rules.arithmetic.scripted.verigate import Rule, VeriGate
from finreason.rules.arithmetic.syntax import (
    CROSS,
    DEFAULT_PLACES,
    MAX_EXPONENT,
    NEGATE,
    OPERATORS,
    Problem,
    ProblemError,
)


class Value(NamedTuple):
    numerator: Numeral
    denominator: Numeral | None = None  # None until something is divided


def solve(sheet: Sheet, problem: Problem, places: int | None) -> Work[str]:
    values = []
    for tokens in problem.expressions:
        values.append((yield from evaluate(sheet, tokens)))
    if problem.joiner == CROSS:
        return (yield from _cross_product(sheet, values, places))
    if problem.joiner:
        return (yield from compare(sheet, values[0], problem.joiner, values[1]))
    return (yield from written(sheet, values[0], places))


def evaluate(
    sheet: Sheet, tokens: Sequence[str], names: Mapping[str, Value] | None = None
) -> Work[Value]:
    """Operator-precedence parsing, with the network choosing: wait (<), work (>) or close (=)."""
    values: list[Value] = []
    waiting = ["^"]
    for token in (*tokens, "$"):
        if token in ("(", NEGATE):
            waiting.append(token)
        elif token in (*OPERATORS, ")", "$"):
            while (order := (yield from _order(sheet, waiting[-1], token))) == ">":
                yield from _work(sheet, waiting.pop(), values)
            if order == "<":
                waiting.append(token)
            else:
                waiting.pop()
        else:
            values.append(
                names[token] if names else Value((yield from decimals.read(sheet, token)))
            )
    return values[0]


def apply(sheet: Sheet, left: Value, operator: str, right: Value) -> Work[Value]:
    if operator == "/" and right.numerator.sign == BLANK:
        raise ProblemError("Division by zero.")
    if left.denominator is None and right.denominator is None:
        if operator == "/":
            return Value(left.numerator, right.numerator)
        return Value((yield from decimals.apply(sheet, left.numerator, operator, right.numerator)))
    one = yield from _one(sheet)
    terms = (left.numerator, left.denominator or one, right.numerator, right.denominator or one)
    names = dict(zip("pquv", map(Value, terms), strict=True))
    numerator = yield from _expand(sheet, Rule.FRACTION, f"n{operator}", names)
    denominator = yield from _expand(sheet, Rule.FRACTION, f"d{operator}", names)
    return Value(numerator.numerator, denominator.numerator)


def compare(sheet: Sheet, left: Value, relation: str, right: Value) -> Work[str]:
    """`yes` or `no`, from the sign of the exact difference."""
    difference = yield from apply(sheet, left, "-", right)
    sign = difference.numerator.sign
    if difference.denominator:
        sign = yield from decimals.product_sign(sheet, sign, difference.denominator.sign)
    verdict = yield from sheet.ask_one(Rule.VERDICT, relation + sign)
    sheet.show(verdict)
    return verdict


def power(sheet: Sheet, base: Value, exponent: Value) -> Work[Value]:
    """Multiply, or divide, by the base while the network counts the exponent down to zero."""
    one = yield from _one(sheet)
    count, is_whole = yield from decimals.divide(
        sheet, exponent.numerator, exponent.denominator or one, places=0
    )
    if not is_whole:
        raise ProblemError("MetaRuleGPT has no rule for a fractional power.")
    operator, towards_zero = ("/", "+") if count.sign == "-" else ("*", "-")
    result = Value(one)
    for _ in range(MAX_EXPONENT + 1):
        if count.sign == BLANK:
            return result
        result = yield from apply(sheet, result, operator, base)
        count = yield from decimals.apply(sheet, count, towards_zero, one)
    raise ProblemError(f"An exponent may be at most {MAX_EXPONENT}.")


def written(sheet: Sheet, value: Value, places: int | None) -> Work[str]:
    """Rounded to `places`. Without them, only the result of a division is rounded."""
    number = value.numerator
    if value.denominator:
        places = DEFAULT_PLACES if places is None else places
        number, _ = yield from decimals.divide(sheet, number, value.denominator, places + 1)
    if places is not None:
        number = yield from decimals.rounded(sheet, number, places)
    return str(number)


def _order(sheet: Sheet, earlier: str, later: str) -> Work[str]:
    order = yield from sheet.ask_one(Rule.ORDER, earlier + later)
    is_possible = {
        "<": later in OPERATORS,
        ">": earlier in (*OPERATORS, NEGATE),
        "=": earlier + later in ("()", "^$"),
    }
    VeriGate.require(is_possible[order], Rule.ORDER)
    if earlier != "^" and later != "$":
        sheet.show({"<": f"{earlier} waits", ">": f"{earlier} goes first", "=": "()"}[order])
    return order


def _work(sheet: Sheet, operator: str, values: list[Value]) -> Work[None]:
    right = values.pop()
    if operator == NEGATE:
        values.append(
            right._replace(numerator=(yield from decimals.negate(sheet, right.numerator)))
        )
    else:
        values.append((yield from apply(sheet, values.pop(), operator, right)))


def _cross_product(sheet: Sheet, values: list[Value], places: int | None) -> Work[str]:
    names = dict(zip("pqruvw", values, strict=True))
    components = []
    for axis in "ijk":
        component = yield from _expand(sheet, Rule.CROSS, axis, names)
        components.append((yield from written(sheet, component, places)))
    return f"({','.join(components)})"


def _expand(sheet: Sheet, rule: Rule, piece: str, names: Mapping[str, Value]) -> Work[Value]:
    """A composite rule: the network writes a formula, which other rules then work out."""
    formula = yield from sheet.ask_one(rule, piece)
    sheet.show(formula)
    return (yield from evaluate(sheet, formula, names))


def _one(sheet: Sheet) -> Work[Numeral]:
    nought = yield from columns.zero(sheet)
    return Numeral("+", (yield from sheet.ask_one(Rule.COUNT, nought)), 0)
