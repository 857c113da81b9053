"""The rule records: every window that the formatter can cut, and what it must become.

This is what the network is taught and certified on. Inference never imports it.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

from finreason.rules.arithmetic.records import RELATION_TESTS, Record
from finreason.rules.arithmetic.scripted.columns import BLANK
from finreason.rules.arithmetic.scripted.verigate import Rule
from finreason.rules.arithmetic.syntax import NEGATE, OPERATORS

_LETTERS = "abcdefghij"
_SIGNS = {"+": 1, "-": -1, BLANK: 0}
_BINDING = {"^": 0, "(": 0, "$": 0, ")": 0, "+": 1, "-": 1, "*": 2, "/": 2, NEGATE: 3}
# p/q and u/v: the numerator and the denominator of the result.
_FRACTIONS = {
    "+": ("p*v+u*q", "q*v"),
    "-": ("p*v-u*q", "q*v"),
    "*": ("p*u", "q*v"),
    "/": ("p*v", "q*u"),
}
_CROSS_PRODUCT = {"i": "q*w-r*v", "j": "r*u-p*w", "k": "p*v-q*u"}  # (p,q,r) x (u,v,w)

_Rules = Iterator[tuple[Rule, object, object]]


@cache
def rule_records(base: int = 10) -> tuple[Record, ...]:
    """Another base shows that the arithmetic is in the rules, and not in the formatter."""
    groups = (_aligning, _computing, _carrying, _borrowing, _comparing, _counting)
    rules = [rule for group in groups for rule in group(base)]
    rules += [*_signs(), *_composites()]
    return tuple(
        Record(rule.family, f"{rule}{piece}", str(output)) for rule, piece, output in rules
    )


def _aligning(base: int) -> _Rules:
    letters = _LETTERS[:base]
    for digit, letter in enumerate(letters):
        yield Rule.MAP, digit, letter
        for passed in (*letters, *map("".join, product(letters, repeat=2))):
            for last in letters:
                yield Rule.SHIFT, f"{digit}{passed}{last}", f"{passed}{digit}{last}"
        for sign in "+-":
            yield Rule.PAIR, f"{sign}{digit}", digit
            yield Rule.PAIR, f"{sign}{letter}", digit if sign == "+" else f"(0-{digit})"
            for upper in range(base):
                yield Rule.PAIR, f"{sign}{upper}{letter}", f"({upper}{sign}{digit})"


def _computing(base: int) -> _Rules:
    for left, right in product(range(base), repeat=2):
        yield Rule.COMPUTE, f"({left}+{right})", _cell(left + right, base)
        yield Rule.COMPUTE, f"({left}-{right})", left - right
        yield Rule.COMPUTE, f"({left}*{right})", _cell(left * right, base)


def _carrying(base: int) -> _Rules:
    """Only for the cells that a sum or a product of two digits can make."""
    pairs = list(product(range(base), repeat=2))
    values = sorted({a + b for a, b in pairs} | {a * b for a, b in pairs})
    for value in values:
        cell, (tens, units) = _cell(value, base), divmod(value, base)
        if tens:
            yield Rule.CARRY, f"^|{cell}", tens
            yield Rule.CARRY, f"{cell}|$", units
        for right in values:
            carried = right // base
            if tens or carried:
                output = f"({units}+{carried})" if carried else units
                yield Rule.CARRY, f"{cell}|{_cell(right, base)}", output


def _borrowing(base: int) -> _Rules:
    cells = range(1 - base, base)
    for cell in cells:
        digit = cell % base
        yield Rule.FLIP, cell, -cell
        if cell < 0:
            yield Rule.BORROW, f"{cell}|$", digit
        for right in cells:
            if cell < 0 or right < 0:
                yield Rule.BORROW, f"{cell}|{right}", f"({digit}-1)" if right < 0 else digit


def _comparing(base: int) -> _Rules:
    cells = range(1 - base, base)
    for cell in cells:
        yield Rule.SIGN, cell, _sign(cell)
    for group in (*product(cells, repeat=2), *product(cells, repeat=3)):
        yield Rule.COMPARE, "|".join(map(str, group)), next(filter(None, group), 0)


def _counting(base: int) -> _Rules:
    yield Rule.ZERO, BLANK, 0
    for digit in range(base):
        yield Rule.ZERO, digit, digit or BLANK
        yield Rule.ROUND, digit, int(2 * digit >= base)
        if digit + 1 < base:
            yield Rule.COUNT, digit, digit + 1


def _signs() -> _Rules:
    for left, right in product(_SIGNS, repeat=2):
        yield Rule.SIGN, f"{left}*{right}", _sign(_SIGNS[left] * _SIGNS[right])
        for between in "+-":
            outer = "-" if left == "-" else "+"
            inner = "-" if (left + between + right).count("-") % 2 else "+"
            yield Rule.SUM, left + between + right, f"{outer}(x{inner}y)"
    for (relation, holds), (sign, value) in product(RELATION_TESTS.items(), _SIGNS.items()):
        yield Rule.VERDICT, relation + sign, "yes" if holds(value, 0) else "no"


def _composites() -> _Rules:
    for earlier, later in product(("^", "(", *OPERATORS, NEGATE), (*OPERATORS, ")", "$")):
        if earlier + later in ("()", "^$"):
            yield Rule.ORDER, earlier + later, "="
        elif _BINDING[earlier] or _BINDING[later]:
            yield Rule.ORDER, earlier + later, "<" if _BINDING[earlier] < _BINDING[later] else ">"
    for symbol, (numerator, denominator) in _FRACTIONS.items():
        yield Rule.FRACTION, f"n{symbol}", numerator
        yield Rule.FRACTION, f"d{symbol}", denominator
    for axis, formula in _CROSS_PRODUCT.items():
        yield Rule.CROSS, axis, formula


def _cell(value: int, base: int) -> str:
    tens, units = divmod(value, base)
    return f"{tens or ''}{units}"


def _sign(value: int) -> str:
    return "+" if value > 0 else "-" if value < 0 else BLANK
