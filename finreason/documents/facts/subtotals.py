"""Checks a reading against the statements' subtotals, and marks the figures of any that fails."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finreason.core.report_facts import Check, ReportFact
from finreason.documents.facts.derived import named_lines, signed_terms, statement_columns

# Each total, with its terms and the lines that rule the identity out.
_IDENTITIES = (
    ("total_assets", "liabilities_and_equity", ""),
    ("total_assets", "current_assets + noncurrent_assets", "held_for_sale"),
    ("total_assets", "total_liabilities + total_equity", "liabilities_and_equity temporary_equity"),
    (
        "total_assets",
        "total_liabilities + equity",
        "liabilities_and_equity total_equity temporary_equity noncontrolling_interest",
    ),
    ("total_liabilities", "current_liabilities + noncurrent_liabilities", "held_for_sale"),
    ("total_equity", "equity + noncontrolling_interest", ""),
    ("gross_profit", "revenue - cost_of_revenue", ""),
    ("net_interest_income", "interest_income - interest_expense", ""),
    ("net_income", "net_income_including_noncontrolling - noncontrolling_income", ""),
)
# These hold only where no other line stands between the terms and the total.
_ADJACENT = (
    ("operating_income", "gross_profit - operating_expenses"),
    ("net_income", "pretax_income - income_tax"),
    ("net_income_including_noncontrolling", "pretax_income - income_tax"),
)
_AT_MOST = (
    ("gross_profit", "revenue"),
    ("cash", "current_assets"),
    ("current_assets", "total_assets"),
    ("current_liabilities", "total_liabilities"),
)
_TOTAL = re.compile(r"total(?!.* less )", re.IGNORECASE)
_SLACK = 0.002
_MOST_PARTS = 40
_FEWEST_UNITS = 100  # in a total, for its parts not to add up to it by chance


class Checked(NamedTuple):
    check: Check
    facts: Sequence[ReportFact]


def check_subtotals(facts: Sequence[ReportFact]) -> tuple[list[ReportFact], tuple[Check, ...]]:
    """The facts with their marks, which the same figure has wherever it is printed again."""
    columns = statement_columns(facts)
    results = [own for column in columns for own in _by_concept(column)]
    explained = {fact for own in results if not own.check.holds for fact in own.facts}
    results += [own for own in _by_sum(columns) if own.facts[0] not in explained]
    marks = {
        _figure(fact): failure(check) for check, used in results if not check.holds for fact in used
    }
    if marks:
        facts = [fact._replace(failed_check=marks.get(_figure(fact), "")) for fact in facts]
    return list(facts), tuple(own.check for own in results)


def failure(check: Check) -> str:
    against = "it can be at most" if " <= " in check.rule else "the lines give"
    return (
        f"For {check.period}, {check.rule} does not hold: {check.printed:,.0f} is printed, and "
        f"{against} {check.computed:,.0f} ({check.source})."
    )


def _figure(fact: ReportFact) -> object:
    return fact.concept or fact.label, fact.fiscal_year, fact.period_end, fact.value


def _checked(rule: str, facts: Sequence[ReportFact], computed: float) -> Checked:
    """The first fact is the total."""
    total = facts[0]
    gap = total.value - computed if " <= " in rule else abs(total.value - computed)
    period = str(total.period_end or total.fiscal_year or total.column or "its one period")
    holds = gap <= _rounding(total, len(facts))
    return Checked(Check(rule, period, total.value, computed, holds, total.source), facts)


def _rounding(total: ReportFact, figures: int) -> float:
    return max(max(2, figures / 2) * _last_digit(total), _SLACK * abs(total.value))


def _last_digit(fact: ReportFact) -> float:
    places = sum(map(str.isdigit, fact.printed.partition(".")[2]))
    return fact.scale * 10.0**-places


def _by_concept(column: Sequence[ReportFact]) -> Iterator[Checked]:
    lines = named_lines(column)
    rows = {row: at for at, row in enumerate(dict.fromkeys((f.passage, f.row) for f in column))}
    failed = set()
    for total, identity, *unless in (*_IDENTITIES, *_ADJACENT):
        terms = signed_terms(identity)
        names = (total, *(name for _, name in terms))
        if not lines.keys() >= set(names) or lines.keys() & "".join(unless).split():
            continue
        used = [lines[name] for name in names]
        places = [rows[fact.passage, fact.row] for fact in used]
        if unless or places == [places[0], places[0] - 2, places[0] - 1]:
            computed = sum(sign * lines[name].value for sign, name in terms)
            yield (result := _checked(f"{total} = {identity}", used, computed))
            failed |= set() if result.check.holds else {total}
    for part, whole in _AT_MOST:
        if part in lines and whole in lines and part not in failed:
            result = _checked(f"{part} <= {whole}", [lines[part], lines[whole]], lines[whole].value)
            yield from () if result.check.holds else [result]


def _by_sum(columns: Sequence[Sequence[ReportFact]]) -> Iterator[Checked]:
    """Rows that add up to a total in one column must do so in the others."""
    cells = [{(fact.passage, fact.row): fact for fact in column} for column in columns]
    found = [dict(_sums(list(column.values()))) for column in cells]
    ways: dict[tuple[int, int], list[list[tuple[int, int]]]] = defaultdict(list)
    for sums in found:
        for row, parts in sums.items():
            ways[row].append(parts)
    for column, sums in zip(cells, found, strict=True):
        for row in sorted(ways.keys() & column.keys() - sums.keys()):
            total = column[row]
            results = []
            for parts in ways[row]:
                if column.keys() >= set(parts):
                    used = [column[part] for part in parts]
                    computed = abs(sum(map(_as_printed, used))) * (-1 if total.value < 0 else 1)
                    rule = f'"{total.label}" = the sum of its {len(used)} lines'
                    results.append(_checked(rule, [total, *used], computed))
            if results and not any(own.check.holds for own in results):
                yield results[0]


def _sums(column: list[ReportFact]) -> Iterator[tuple[tuple[int, int], list[tuple[int, int]]]]:
    """The row of each total that the rows above it give exactly, with those rows."""
    waiting: list[ReportFact] = []
    for fact in column:
        digit, so_far = _last_digit(fact), 0.0
        if abs(fact.value) >= _FEWEST_UNITS * digit:
            for count, part in enumerate(reversed(waiting[-_MOST_PARTS:]), 1):
                so_far += _as_printed(part)
                if count > 1 and abs(so_far - _as_printed(fact)) < digit / 2:
                    parts = waiting[-count:]
                    del waiting[-count:]
                    while waiting and not waiting[-1].value:  # a line that is nil in this column
                        parts.append(waiting.pop())
                    if _TOTAL.match(fact.label):
                        yield (fact.passage, fact.row), [(own.passage, own.row) for own in parts]
                    break
        waiting.append(fact)


def _as_printed(fact: ReportFact) -> float:
    is_negative = any(mark in fact.printed for mark in "(-\u2212\u2013")
    return -abs(fact.value) if is_negative else abs(fact.value)
