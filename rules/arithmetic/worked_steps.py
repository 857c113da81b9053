"""Worked steps on single digits, each of 2 to 10 rewrites, as the paper's records are.

The network is not taught them. They check that it combines its rules: the certificate requires
that it take each from its first state to its last.
"""

import operator
from collections.abc import Iterator
from functools import cache
from itertools import islice, product
from random import Random

from finreason.rules.arithmetic.records import Record, rule_records
from finreason.rules.arithmetic.refeed import RefeedFormatter
from finreason.rules.arithmetic.verigate import EndlessRewriteError

ALL_RECORDS = 20_000
WORKED = "worked_"  # begins their families' names

_MOST_REWRITES = 10
_OPERATIONS = {
    "sum": ("{{{}+{}}}", operator.add),
    "difference": ("{{{}+{{-{}}}}}", operator.sub),
    "product": ("{{{}*{}}}", operator.mul),
}


@cache
def all_records() -> tuple[Record, ...]:
    """The rules, and then enough worked steps to make 20,000."""
    table = {record.window: record.output for record in rule_records()}
    formatter = RefeedFormatter(lambda windows: [table[window] for window in windows])

    def is_short(record: Record) -> bool:
        try:
            formatter.run(record.window, budget=_MOST_REWRITES + 1)
        except EndlessRewriteError:
            return False
        return True

    fitting = filter(is_short, _candidates())
    return (*rule_records(), *islice(fitting, ALL_RECORDS - len(table)))


def _candidates() -> Iterator[Record]:
    """Every step with one operation, then those with two in a shuffled order.

    The results are Python's, not the rules'. Zero is no factor, as its product may be `M0` or `00`.
    """
    digits = range(-9, 10)
    for (name, (form, work)), a, b in product(_OPERATIONS.items(), digits, digits):
        if name != "product" or a * b:
            yield Record(WORKED + name, form.format(_word(a), _word(b)), _word(work(a, b)))
    steps = list(product(_OPERATIONS, _OPERATIONS, digits, digits, digits, (1, -1)))
    Random(0).shuffle(steps)
    for inner, outer, a, b, c, order in steps:
        (inner_form, first), (outer_form, second) = _OPERATIONS[inner], _OPERATIONS[outer]
        if (inner != "product" or a * b) and (outer != "product" or first(a, b) * c):
            state = outer_form.format(*[inner_form.format(_word(a), _word(b)), _word(c)][::order])
            result = second(*[first(a, b), c][::order])
            yield Record(f"{WORKED}{inner}_then_{outer}", state, _word(result))


def _word(value: int) -> str:
    return str(value).replace("-", "M")
