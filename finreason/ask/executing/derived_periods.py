"""A flow over a period that is not printed, from periods that are.

Each printed period joins the month in which it starts to the month in which it ends. The shortest
path from the wanted period's start to its end gives a fourth quarter, a half, trailing twelve
months or a year of months, all in one way.
"""

import re
from collections import deque
from collections.abc import Iterable

from finreason.ask.executing.spans import FiscalSpan
from finreason.core.calendar import Calendar
from finreason.core.report_facts import PER_SHARE, ReportFact
from finreason.rules.finance.concepts import concepts

_NO_FLOW = re.compile(r"average|beginning|end of|balance|\brate\b|\bper\b|price", re.IGNORECASE)


def adds_up(fact: ReportFact, span: FiscalSpan) -> bool:
    """Earnings per share do not, but their trailing twelve months are their sum by convention."""
    if not fact.months:
        return False
    if fact.concept:
        unit = concepts()[fact.concept].unit
        is_money = unit == "money" or (unit == PER_SHARE and span.is_trailing)
        return is_money and not concepts()[fact.concept].is_balance
    is_money = fact.unit.isupper() or (not fact.unit and fact.statement is not None)
    return is_money and not _NO_FLOW.search(fact.label)


def pieces_of(
    wanted: FiscalSpan, printed: Iterable[FiscalSpan], calendar: Calendar
) -> list[tuple[str, FiscalSpan]]:
    """The printed periods to add and those to take away, in that order; none if there is no way."""
    end = wanted.last_month(calendar)
    if end is None or not wanted.months or not (wanted.quarter or wanted.months == 1):
        return []
    steps: dict[int, list[tuple[int, str, FiscalSpan]]] = {}
    for span in dict.fromkeys(printed):
        if span.year and span.months and (last := span.last_month(calendar)) is not None:
            steps.setdefault(last - span.months, []).append((last, "+", span))
            steps.setdefault(last, []).append((last - span.months, "-", span))
    paths: dict[int, list[tuple[str, FiscalSpan]]] = {end - wanted.months: []}
    waiting = deque(paths)
    while waiting and end not in paths:
        for reached, sign, span in steps.get(month := waiting.popleft(), ()):
            if reached not in paths:
                paths[reached] = [*paths[month], (sign, span)]
                waiting.append(reached)
    return sorted(paths.get(end, []), key=lambda piece: piece[0])
