"""Signed decimals. The network settles signs, zeros and rounding; this places the point."""

from typing import NamedTuple

from finreason.rules.arithmetic.scripted import columns
from finreason.rules.arithmetic.scripted.columns import BLANK
from finreason.rules.arithmetic.scripted.sheet import Sheet, Work
from finreason.rules.arithmetic.scripted.verigate import Rule
from finreason.rules.arithmetic.syntax import MAX_FACTOR_DIGITS, MAX_SUM_DIGITS, ProblemError


class Numeral(NamedTuple):
    sign: str  # "+", "-", or BLANK for zero
    digits: str  # at least one of them stands before the point
    places: int

    def __str__(self) -> str:
        point = len(self.digits) - self.places
        number = f"{self.digits[:point]}.{self.digits[point:]}".rstrip(".")
        return f"-{number}" if self.sign == "-" else number


def read(sheet: Sheet, literal: str) -> Work[Numeral]:
    whole, _, fraction = literal.partition(".")
    whole = whole or (yield from columns.zero(sheet))
    return (yield from _tidy(sheet, "+", whole + fraction, len(fraction)))


def negate(sheet: Sheet, number: Numeral) -> Work[Numeral]:
    return number._replace(sign=(yield from product_sign(sheet, "-", number.sign)))


def product_sign(sheet: Sheet, left: str, right: str) -> Work[str]:
    sign = yield from sheet.ask_one(Rule.SIGN, f"{left}*{right}")
    sheet.show(sign)
    return sign


def apply(sheet: Sheet, left: Numeral, operator: str, right: Numeral) -> Work[Numeral]:
    """An exact sum, difference or product."""
    if operator == "*":
        result = yield from _product(sheet, left, right)
    else:
        result = yield from _signed_sum(sheet, left, operator, right)
    sheet.note("result", f"{left} {operator} {right} = {result}")
    return result


def divide(sheet: Sheet, left: Numeral, right: Numeral, places: int) -> Work[tuple[Numeral, bool]]:
    """The quotient cut off after `places`, and whether that is all of it."""
    dividend, divisor, _ = yield from _padded(sheet, left, right)
    _check_size(dividend, divisor, MAX_FACTOR_DIGITS, "quotient")
    sign = yield from product_sign(sheet, left.sign, right.sign)
    whole, fraction, is_exact = yield from columns.divide(sheet, dividend, divisor, places)
    quotient = yield from _tidy(sheet, sign, whole + fraction, len(fraction))
    sheet.note("result", f"{left} / {right} = {quotient}{'' if is_exact else '...'}")
    return quotient, is_exact


def rounded(sheet: Sheet, number: Numeral, places: int) -> Work[Numeral]:
    """To `places`, a half going away from zero. The first digit dropped decides it."""
    if number.places <= places:
        return number
    cut = len(number.digits) - (number.places - places)
    increment = yield from sheet.ask_one(Rule.ROUND, number.digits[cut])
    sheet.show(f"{number.digits[:cut]}+{increment}")
    digits = yield from columns.add(sheet, number.digits[:cut], increment)
    return (yield from _tidy(sheet, number.sign, digits, places))


def _signed_sum(sheet: Sheet, left: Numeral, operator: str, right: Numeral) -> Work[Numeral]:
    upper, lower, places = yield from _padded(sheet, left, right)
    _check_size(upper, lower, MAX_SUM_DIGITS, "sum")
    plan = yield from sheet.ask_one(Rule.SUM, left.sign + operator + right.sign)
    sheet.show(plan.replace("x", upper).replace("y", lower))
    if "x+y" in plan:
        sign, digits = plan[0], (yield from columns.add(sheet, upper, lower))
    else:
        sign, digits = yield from columns.subtract(sheet, upper, lower)
        sign = yield from product_sign(sheet, plan[0], sign)
    return (yield from _tidy(sheet, sign, digits, places))


def _product(sheet: Sheet, left: Numeral, right: Numeral) -> Work[Numeral]:
    _check_size(left.digits, right.digits, MAX_FACTOR_DIGITS, "product")
    sign = yield from product_sign(sheet, left.sign, right.sign)
    digits = yield from columns.multiply(sheet, left.digits, right.digits)
    return (yield from _tidy(sheet, sign, digits, left.places + right.places))


def _padded(sheet: Sheet, left: Numeral, right: Numeral) -> Work[tuple[str, str, int]]:
    """The digits of both with equally many places, and how many that is."""
    if left.places == right.places:
        return left.digits, right.digits, left.places
    nought, places = (yield from columns.zero(sheet)), max(left.places, right.places)
    upper, lower = (number.digits + nought * (places - number.places) for number in (left, right))
    sheet.show([upper, lower])
    return upper, lower, places


def _tidy(sheet: Sheet, sign: str, digits: str, places: int) -> Work[Numeral]:
    """Without the zeros at either end that say nothing."""
    blanked = yield from columns.blank_zeros(sheet, digits)
    point = max(1, len(digits) - places)
    start = min(point - 1, len(digits) - len(blanked.lstrip(BLANK)))
    end = max(point, len(blanked.rstrip(BLANK)))
    number = Numeral(sign if blanked.strip(BLANK) else BLANK, digits[start:end], end - point)
    if number.digits != digits:
        sheet.show(str(number))
    return number


def _check_size(left: str, right: str, limit: int, result: str) -> None:
    longest = max(len(left), len(right))
    if longest > limit:
        raise ProblemError(
            f"A {result} takes numbers of at most {limit:,} digits, and this needs {longest:,}."
        )
