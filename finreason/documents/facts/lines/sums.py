"""Which rows of a statement add up to which, found from their figures alone."""

import math
import re
from collections.abc import Mapping, Sequence

from finreason.documents.facts.rows import FactRow

Amounts = Mapping[int, float]
"""A row's figures as printed, by column."""

_MOST_PARTS = 40
_TOTAL = re.compile(r"(?:sub-?)?total", re.IGNORECASE)


def is_total(row: FactRow) -> bool:
    return bool(_TOTAL.match(row.label))


def printed(row: FactRow) -> Amounts:
    return {column: amount * row.sign for column, amount in row.amounts.items()}


def parts_of_totals(rows: Sequence[FactRow]) -> dict[FactRow, list[FactRow]]:
    """Each row that is the sum of those just above it. A subtotal stands for its own parts."""
    parts: dict[FactRow, list[FactRow]] = {}
    waiting: list[tuple[FactRow, Amounts]] = []
    for row in rows:
        if not any((total := printed(row)).values()):
            continue
        sums = dict.fromkeys(total, 0.0)
        for count, (_, amounts) in enumerate(reversed(waiting[-_MOST_PARTS:]), 1):
            sums = {column: so_far + amounts.get(column, 0) for column, so_far in sums.items()}
            if (count > 1 or is_total(row)) and all(_is_near(sums[c], total[c]) for c in total):
                parts[row] = [own for own, _ in waiting[-count:]]
                del waiting[-count:]
                break
        waiting.append((row, total))
    return parts


def is_difference(result: FactRow, whole: FactRow, taken: FactRow) -> bool:
    """Whichever sign `taken` is printed with."""
    gaps = {c: abs(n - result.amounts.get(c, math.inf)) for c, n in whole.amounts.items()}
    return any(gaps.values()) and all(
        math.isclose(gap, abs(taken.amounts.get(c, 0)), abs_tol=1.01) for c, gap in gaps.items()
    )


def _is_near(computed: float, total: float) -> bool:
    """Rounding, but not so much that small figures agree by chance."""
    return abs(computed - total) <= min(2.01, 0.003 * abs(total)) + 1e-9
