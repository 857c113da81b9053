"""The seeded test sets. Training sees windows only, so none of these problems is in it."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import groupby, islice
from random import Random
from typing import NamedTuple

from finreason.rules.arithmetic.reference import exact_answer, longest_operand
from finreason.rules.arithmetic.syntax import RELATIONS

LOG_SPACE_DIGITS = 20


class ArithmeticCase(NamedTuple):
    test_set: str
    digits: int  # of the longest operand
    problem: str
    expected: str


def make_case(test_set: str, problem: str) -> ArithmeticCase:
    return ArithmeticCase(test_set, longest_operand(problem), problem, exact_answer(problem))


def whole_number(random: Random, digits: int) -> int:
    return random.randrange(10 ** (digits - 1), 10**digits)


def _perfect_decimal_addition(random: Random, digits: int) -> str:
    """The last column sums to 10 and the others to 9, so a carry runs through them all."""
    left = random.randrange(10 ** (digits - 2), 9 * 10 ** (digits - 2)) * 10 + random.randint(1, 9)
    return f"{left}+{10**digits - left}"


def _reverse_magnitude_subtraction(random: Random, digits: int) -> str:
    """The first is the smaller. Half of the pairs share some leading digits."""
    shared = random.choice((0, random.randrange(1, digits)))
    first = second = str(whole_number(random, digits))
    while first == second:
        second = first[:shared] + str(whole_number(random, digits))[shared:]
    return "-".join(sorted((first, second)))


def _misplaced_subtraction(random: Random, digits: int) -> str:
    """The larger digit alternates between the operands, column by column."""
    start = random.randrange(2)
    columns = [
        sorted(random.sample("0123456789"[at == 0 :], 2), reverse=(at + start) % 2 == 0)
        for at in range(digits)
    ]
    return "-".join("".join(operand) for operand in zip(*columns, strict=True))


def _uniform(operator: str) -> Callable[[Random, int], str]:
    return lambda random, digits: operator.join(str(whole_number(random, digits)) for _ in "ab")


def _signed(random: Random, digits: int) -> str:
    return f"{random.choice(('', '-'))}{whole_number(random, digits)}"


def _decimal(random: Random, digits: int) -> str:
    number = _signed(random, digits)
    point = len(number) - random.randrange(digits)
    return f"{number[:point]}.{number[point:]}".rstrip(".")


def _joined(left: str, operator: str, right: str) -> str:
    return left + operator + (f"({right})" if right.startswith("-") else right)


def _log_space(random: Random, digits: int) -> str:
    """Each operand's order of magnitude is drawn evenly, and by itself."""
    left, right = (_signed(random, random.randint(1, digits)) for _ in "ab")
    problem = _joined(left, random.choice("+-"), right)
    # Two single digits would be a training record.
    return problem if longest_operand(problem) > 1 else _log_space(random, digits)


def _cross_product(random: Random, digits: int) -> str:
    return "x".join(f"({','.join(_signed(random, digits) for _ in 'ijk')})" for _ in "ab")


def _length_sweep(random: Random, digits: int) -> str:
    return random.choice([make for make, _, _ in _PAPER.values()])(random, digits)


def _decimals(operators: str) -> Callable[[Random, int], str]:
    def make(random: Random, digits: int) -> str:
        left, right = _decimal(random, digits), _decimal(random, random.randint(1, digits))
        return _joined(left, random.choice(operators), right)

    return make


def _comparison(random: Random, digits: int) -> str:
    """Close calls: the two sides are the same but for one digit, which may be the same too."""
    left = _decimal(random, digits)
    at = random.choice([at for at, symbol in enumerate(left) if symbol.isdigit()])
    right = f"{left[:at]}{random.randint(1, 9)}{left[at + 1 :]}"
    return left + random.choice(RELATIONS) + right


def _expression(random: Random, digits: int) -> str:
    terms = [_decimal(random, digits) for _ in range(random.randint(3, 6))]
    while len(terms) > 1:
        at = random.randrange(len(terms) - 1)
        joined = _joined(terms[at], random.choice("+-*/"), terms.pop(at + 1))
        terms[at] = random.choice(("{}", "{}", "({})", "-({})")).format(joined)
    try:
        exact_answer(terms[0])
    except ZeroDivisionError:
        return _expression(random, digits)
    return terms[0]


# Each test set: how a problem is made, the lengths in digits, and how many problems at each.
_Recipe = tuple[Callable[[Random, int], str], Sequence[int], int]
_PAPER_LENGTHS = (10, 12, 16, 20)
_PAPER: dict[str, _Recipe] = {
    "perfect_decimal_addition": (_perfect_decimal_addition, _PAPER_LENGTHS, 400),
    "reverse_magnitude_subtraction": (_reverse_magnitude_subtraction, _PAPER_LENGTHS, 400),
    "misplaced_subtraction": (_misplaced_subtraction, _PAPER_LENGTHS, 400),
    "random_addition": (_uniform("+"), _PAPER_LENGTHS, 400),
    "random_subtraction": (_uniform("-"), _PAPER_LENGTHS, 400),
}
_RECIPES: dict[str, _Recipe] = _PAPER | {
    "log_space": (_log_space, (LOG_SPACE_DIGITS,), 2000),
    "cross_product": (_cross_product, (2, 5, 10), 100),
    "length_sweep": (_length_sweep, (10, 30, 100, 300, 1000), 20),
    "short_addition": (_uniform("+"), range(2, 9), 100),
    "decimal_sum": (_decimals("+-"), (5, 10, 20), 100),
    "multiplication": (_decimals("*"), (5, 10, 30), 100),
    "division": (_decimals("/"), (5, 10, 20), 100),
    "comparison": (_comparison, (5, 10, 20), 100),
    "expression": (_expression, (2, 4), 100),
}
PAPER_SETS = tuple(_PAPER)
TEST_SETS = tuple(_RECIPES)
WHOLE_SUM_SETS = ("short_addition", "random_addition", "perfect_decimal_addition")


@lru_cache(maxsize=2)
def generate_cases(seed: int, test_sets: tuple[str, ...] = TEST_SETS) -> tuple[ArithmeticCase, ...]:
    """No set repeats a problem. Its lengths take turns, so its first few cases cover them all."""
    cases = []
    for name in test_sets:
        make, lengths, count = _RECIPES[name]
        random = Random(f"{name} {seed}")
        problems: dict[str, None] = {}
        while len(problems) < count * len(lengths):
            problems[make(random, lengths[len(problems) % len(lengths)])] = None
        cases += [make_case(name, problem) for problem in problems]
    return tuple(cases)


def first_of_each(
    cases: Iterable[ArithmeticCase], count: int | None, max_digits: int | None = None
) -> list[ArithmeticCase]:
    short = (case for case in cases if max_digits is None or case.digits <= max_digits)
    sets = groupby(short, key=lambda case: case.test_set)
    return [case for _, group in sets for case in islice(group, count)]
