"""Whole numbers, worked in columns: the loops around the network's single-digit rules.

    78+263 -> 78cgd -> c7g8d -> 2|(7+6)|(8+3) -> 2|13|11 -> (2+1)|(3+1)|1 -> 3|4|1

Only a cell's shape is ever looked at here: a cell of one character is settled.
"""

import re
from collections.abc import Iterable
from string import digits as digit_symbols

from finreason.rules.arithmetic.scripted.sheet import Sheet, Work
from finreason.rules.arithmetic.scripted.verigate import Rule, VeriGate

BLANK = "_"  # what the zero rule makes of a zero, and the sign of zero

_UNALIGNED = re.compile(r"([0-9][a-j]{2,3})")
_COLUMN = re.compile(r"[0-9]?[a-j]|[0-9]")
_LONG = 250


def add(sheet: Sheet, left: str, right: str) -> Work[str]:
    cells = yield from _columns(sheet, left, "+", right)
    return (yield from _carry(sheet, cells))


def subtract(sheet: Sheet, left: str, right: str) -> Work[tuple[str, str]]:
    """The sign and the digits of the difference."""
    cells = yield from _columns(sheet, left, "-", right)
    sign = yield from _sign(sheet, cells)
    if sign == "-":
        cells = yield from sheet.ask(Rule.FLIP, cells)
        sheet.show(cells)
    return sign, (yield from _borrow(sheet, cells))


def multiply(sheet: Sheet, left: str, right: str) -> Work[str]:
    """One row at a time into a running total, so that no column has over two addends."""
    shorter, longer = sorted((right, left), key=len)
    total = finished = ""
    for multiplier in reversed(shorter):
        cells = yield from _compute(sheet, [f"({digit}*{multiplier})" for digit in longer])
        row = yield from _carry(sheet, cells)
        total = (yield from add(sheet, total, row)) if total else row
        total, finished = total[:-1], total[-1] + finished
    return total + finished


def divide(sheet: Sheet, dividend: str, divisor: str, places: int) -> Work[tuple[str, str, bool]]:
    """Long division: the whole part, at most `places` more digits, and whether it came out."""
    nought = yield from zero(sheet)
    quotient = remainder = ""
    for brought_down in dividend + nought * places:
        digit, remainder = yield from _quotient_digit(sheet, remainder + brought_down, divisor)
        quotient += digit
        remainder = yield from _significant(sheet, remainder)
        if not remainder and len(quotient) >= len(dividend):
            break
    return quotient[: len(dividend)], quotient[len(dividend) :], not remainder


def zero(sheet: Sheet) -> Work[str]:
    """The digit to pad with."""
    digit = yield from sheet.ask_one(Rule.ZERO, BLANK)
    VeriGate.require(digit != BLANK, Rule.ZERO)
    return digit


def blank_zeros(sheet: Sheet, digits: str) -> Work[str]:
    return "".join((yield from sheet.ask(Rule.ZERO, digits)))


def _significant(sheet: Sheet, digits: str) -> Work[str]:
    blanked = yield from blank_zeros(sheet, digits)
    return digits[len(digits) - len(blanked.lstrip(BLANK)) :]


def _quotient_digit(sheet: Sheet, remainder: str, divisor: str) -> Work[tuple[str, str]]:
    """Take the divisor away while it fits, with the network counting."""
    digit = yield from zero(sheet)
    for _ in VeriGate.turns(len(digit_symbols), Rule.COUNT):
        sheet.note("try", f"{remainder}-{divisor}")
        cells = yield from _columns(sheet, remainder, "-", divisor)
        if (yield from _sign(sheet, cells)) == "-":
            break
        remainder = yield from _borrow(sheet, cells)
        digit = yield from sheet.ask_one(Rule.COUNT, digit)
        sheet.show(digit)
    sheet.note("digit", f"{digit}, remainder {remainder}")
    return digit, remainder


def _columns(sheet: Sheet, left: str, operator: str, right: str) -> Work[list[str]]:
    """The sum or difference of each column, before any carry or borrow."""
    align = _align_by_network if sheet.alignment == "network" else _align_by_position
    cells = yield from align(sheet, left, operator, right)
    return (yield from _compute(sheet, cells))


def _align_by_network(sheet: Sheet, left: str, operator: str, right: str) -> Work[list[str]]:
    """Turn the right operand into letters, then move the left one's digits in among them."""
    letters = "".join((yield from sheet.ask(Rule.MAP, right)))
    tape = left + letters
    sheet.show(tape)
    if min(len(left), len(right)) >= _LONG:
        # Nearly every digit will meet every run of letters: ask in one batch, not in a thousand.
        runs = {letters[at : at + size] for size in (2, 3) for at in range(len(letters) - size + 1)}
        yield from sheet.ask(Rule.SHIFT, [digit + run for digit in set(left) for run in runs])
    for _ in VeriGate.turns(2 * len(tape), Rule.SHIFT):
        parts = _UNALIGNED.split(tape)
        if len(parts) == 1:
            break
        parts[1::2] = yield from sheet.ask(Rule.SHIFT, parts[1::2])
        shifted = "".join(parts)
        VeriGate.require(len(shifted) == len(tape), Rule.SHIFT)
        tape = shifted
        sheet.show(tape)
    cells = yield from sheet.ask(Rule.PAIR, [operator + pair for pair in _COLUMN.findall(tape)])
    sheet.show(cells)
    return cells


def _align_by_position(sheet: Sheet, left: str, operator: str, right: str) -> Work[list[str]]:
    nought, width = (yield from zero(sheet)), max(len(left), len(right))
    pairs = zip(left.rjust(width, nought), right.rjust(width, nought), strict=True)
    cells = [f"({upper}{operator}{lower})" for upper, lower in pairs]
    sheet.note("align", f"{'|'.join(cells):<18}  by the formatter")
    return cells


def _compute(
    sheet: Sheet, cells: list[str], positions: Iterable[int] | None = None
) -> Work[list[str]]:
    """Work out each bracket, looking only at `positions` if they are given."""
    where = range(len(cells)) if positions is None else positions
    brackets = {at: cells[at] for at in where if cells[at][0] == "("}
    return (yield from sheet.rewrite_at(Rule.COMPUTE, cells, brackets))


def _carry(sheet: Sheet, cells: list[str]) -> Work[str]:
    return (yield from _settle(sheet, Rule.CARRY, cells))


def _borrow(sheet: Sheet, cells: list[str]) -> Work[str]:
    return (yield from _settle(sheet, Rule.BORROW, cells))


def _settle(sheet: Sheet, rule: Rule, cells: list[str]) -> Work[str]:
    """Rewrite each unsettled cell and its left neighbour, until every cell is one digit."""
    changed: Iterable[int] = range(len(cells))
    for _ in VeriGate.turns(len(cells) + 3, rule):
        unsettled = [at for at in changed if len(cells[at]) > 1]
        if not unsettled:
            break
        if rule == Rule.CARRY and unsettled[0] == 0:
            cells, unsettled = ["^", *cells], [at + 1 for at in unsettled]
        changed = sorted({at for right in unsettled for at in (right - 1, right) if at >= 0})
        last = len(cells) - 1
        pieces = {at: f"{cells[at]}|{cells[at + 1] if at < last else '$'}" for at in changed}
        cells = yield from sheet.rewrite_at(rule, cells, pieces)
        cells = yield from _compute(sheet, cells, changed)
    return "".join(cells)


def _sign(sheet: Sheet, cells: list[str]) -> Work[str]:
    """The sign of the first column that is not zero, sought three columns at a time."""
    for start in range(0, len(cells), 3):
        first = "|".join(cells[start : start + 3])
        if "|" in first:
            first = yield from sheet.ask_one(Rule.COMPARE, first)
            sheet.show(first)
        sign = yield from sheet.ask_one(Rule.SIGN, first)
        sheet.show(sign)
        if sign != BLANK:
            return sign
    return BLANK
