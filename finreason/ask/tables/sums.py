"""Finds the lines that each subtotal of a statement adds up, from the figures themselves."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from finreason.ask.tables.printed import ColumnPeriod, PrintedLine, PrintedStatement

TOTAL_CONCEPTS = frozenset(
    {"gross_profit", "operating_expenses", "total_costs", "operating_income", "pretax_income"}
    | {"net_income_including_noncontrolling", "net_income", "current_assets", "total_assets"}
    | {"current_liabilities", "total_liabilities", "equity", "total_equity"}
    | {"liabilities_and_equity", "operating_cash_flow", "investing_cash_flow"}
    | {"financing_cash_flow", "change_in_cash"}
)

_MOST_PARTS = 60
_MOST_WITH_ANY_SIGNS = 6
_TOTAL = re.compile(r"(sub-?)?total\b", re.IGNORECASE)
_NET = re.compile(r"\b(net|less|working capital)\b", re.IGNORECASE)

_Parts = list[tuple[PrintedLine, int]]


def find_sums(statement: PrintedStatement) -> None:
    """Set each subtotal's `parts`: the nearest lines above it that no other subtotal has taken.

    Where that leaves a total untraced, a line may stand over its own parts, as revenue often does.
    """
    if (untraced := _trace(statement, False)) and _trace(statement, True) >= untraced:
        _trace(statement, False)


def _trace(statement: PrintedStatement, may_head: bool) -> int:
    """Returns how many totals are untraced."""
    waiting: list[PrintedLine] = []
    for line in filter(lambda own: own.is_additive, statement.lines):
        line.is_untraced = False
        line.parts = _parts(line, waiting[-_MOST_PARTS:], statement.periods)
        if may_head and _is_last_part(line) and not (head := line.parts[0][0]).parts:
            head.parts, line.parts = [(own, 1) for own, _ in (*line.parts[1:], (line, 1))], []
            del waiting[waiting.index(head) + 1 :]
            continue
        if line.parts:
            del waiting[waiting.index(line.parts[0][0]) :]
        elif _is_total(line) and (loose := _since_last_total(waiting)):
            line.is_untraced = len(loose) > 1
            del waiting[len(waiting) - len(loose) * line.is_untraced :]
        waiting.append(line)
    return sum(own.is_untraced for own in statement.lines)


def _is_last_part(line: PrintedLine) -> bool:
    return not _is_total(line) and _is_remainder(line, line.parts)


def _is_remainder(line: PrintedLine, parts: _Parts) -> bool:
    """Whether it is one line less all that follow, and its label does not say that it is."""
    signs = [sign for _, sign in parts]
    return signs[:1] == [1] and set(signs[1:]) == {-1} and not _NET.search(line.first.label)


def rounding_allowed(line: PrintedLine, parts: int) -> float:
    """Each of the figures may be half a unit of its last printed digit away from the truth."""
    decimals = re.search(r"\.(\d{1,2})\b", line.first.printed)
    return (parts + 1) / 2 * line.first.scale * 10 ** -len(decimals[1] if decimals else "")


def _is_total(line: PrintedLine) -> bool:
    fact = line.first
    is_named = fact.concept in TOTAL_CONCEPTS and not fact.segment
    return is_named or not fact.label or bool(_TOTAL.match(fact.label))


def _since_last_total(waiting: list[PrintedLine]) -> list[PrintedLine]:
    totals = [place for place, own in enumerate(waiting) if own.parts or own.is_untraced]
    return waiting[totals[-1] + 1 :] if totals else waiting


def _parts(line: PrintedLine, above: list[PrintedLine], periods: Sequence[ColumnPeriod]) -> _Parts:
    """The sum that holds in most columns: exactly if one does, and the simplest of those."""
    periods = [period for period in periods if line.value(period)]
    if not periods:
        return []
    is_total, best, most = _is_total(line), list[tuple[PrintedLine, int]](), 0
    # One small figure equals some sum of others too often for that to show anything.
    if (
        not is_total
        and sum(len(f"{abs(line.value(p)) / line.first.scale:.0f}") for p in periods) < 4
    ):
        return []
    is_net, is_balance = bool(_NET.search(line.first.label)), line.first.statement == "balance"
    for parts in _candidates(above, is_total, len(periods) > 1):
        # The last line of equity is the assets less every other line, and is no subtotal of them.
        if parts[0][0].first.concept == "total_assets" and not is_net:
            continue
        if is_balance and not is_total and _is_remainder(line, parts):
            continue
        gaps = [
            abs(line.value(p) - sum(own.value(p) * sign for own, sign in parts)) for p in periods
        ]
        exact = sum(gap < 1e-3 for gap in gaps)
        if exact == len(periods):
            return parts
        allowed = rounding_allowed(line, len(parts))
        sizes = (0.01 * abs(line.value(period)) for period in periods)
        near = sum(gap <= min(allowed, size) for gap, size in zip(gaps, sizes, strict=True))
        is_likely = exact or near > 1 or _is_plain(parts)
        is_enough = near == len(periods) or (is_total and 2 * near >= len(periods))
        if len(parts) > 1 and is_likely and is_enough and (is_total or near > 1) and near > most:
            best, most = parts, near
    return best


def _is_plain(parts: _Parts) -> bool:
    return len({sign for _, sign in parts[1:]}) == 1


def _candidates(above: list[PrintedLine], is_total: bool, has_columns: bool) -> Iterator[_Parts]:
    runs = [above[-count:] for count in range(1 if is_total else 2, len(above) + 1)]
    for run in runs:
        yield [(own, 1) for own in run]
        if len(run) > 1:
            yield [(run[0], 1), *((own, -1) for own in run[1:])]
    for run in runs:
        if len(run) <= (_MOST_WITH_ANY_SIGNS if has_columns else 4):
            for signs in product((1, -1), repeat=len(run)):
                yield list(zip(run, signs, strict=True))
    if is_total and has_columns:
        for run in runs:
            # Costs that are printed without a sign, after one or more lines of income.
            for count in range(2, len(run)):
                yield [(own, 1 if place < count else -1) for place, own in enumerate(run)]
            # A subtotal of such costs, among lines that have their own signs.
            for costs in (own for own in run[1:] if own.parts):
                yield [(own, -1 if own is costs else 1) for own in run]
            # A line in passing, such as `of which`.
            for skipped in run[1:] if len(run) > 2 else ():
                yield [(own, 1) for own in run if own is not skipped]
