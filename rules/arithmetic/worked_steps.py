"""Worked steps on single digits, each of 2 to 10 rewrites, as the paper's records are.

The network is not taught them. They check that it combines its rules: the certificate requires
that it take each from its first state to its last.
"""

import operator
from collections.abc import Iterator
from contextlib import suppress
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

    @cache
    def rewrites(operation: str) -> int:
        trace: list[str] = []
        with suppress(EndlessRewriteError):
            formatter.run(operation, trace, budget=_MOST_REWRITES + 1)
        return len(trace)

    fitting = (own for own, parts in _candidates() if sum(map(rewrites, parts)) <= _MOST_REWRITES)
    return (*rule_records(), *islice(fitting, ALL_RECORDS - len(table)))


def _candidates() -> Iterator[tuple[Record, list[str]]]:
    """Every step with one operation, then those with two in a shuffled order, and its operations.

    The results are Python's, not the rules'. Zero is no factor, as its product may be `M0` or `00`.
    """
    digits = range(-9, 10)
    for (name, (form, work)), a, b in product(_OPERATIONS.items(), digits, digits):
        if name != "product" or a * b:
            state = form.format(_word(a), _word(b))
            yield Record(WORKED + name, state, _word(work(a, b))), [state]
    steps = list(product(_OPERATIONS, _OPERATIONS, digits, digits, digits, (1, -1)))
    Random(0).shuffle(steps)
    for inner, outer, a, b, c, order in steps:
        (inner_form, first), (outer_form, second) = _OPERATIONS[inner], _OPERATIONS[outer]
        if (inner != "product" or a * b) and (outer != "product" or first(a, b) * c):
            opening = inner_form.format(_word(a), _word(b))
            state = outer_form.format(*[opening, _word(c)][::order])
            rest = outer_form.format(*[_word(first(a, b)), _word(c)][::order])
            result = second(*[first(a, b), c][::order])
            yield Record(f"{WORKED}{inner}_then_{outer}", state, _word(result)), [opening, rest]


def _word(value: int) -> str:
    return str(value).replace("-", "M")
