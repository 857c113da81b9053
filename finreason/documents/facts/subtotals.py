"""Checks a reading against the statements' own subtotals."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from finreason.core.report_facts import Check, ReportFact

# Each total, with the lines that it adds and the lines that it takes away.
_RULES = (
    ("total_assets", ("liabilities_and_equity",), ()),
    ("total_assets", ("current_assets", "noncurrent_assets"), ()),
    ("total_liabilities", ("current_liabilities", "noncurrent_liabilities"), ()),
    ("gross_profit", ("revenue",), ("cost_of_revenue",)),
    ("net_income", ("net_income_including_noncontrolling",), ("noncontrolling_income",)),
    ("total_equity", ("equity", "noncontrolling_interest"), ()),
)
# Without either of these, the claims on the assets must still add up.
_CLAIMS = ("total_assets", ("total_liabilities", "equity"), ())
_SLACK = 0.002


def check_subtotals(facts: Sequence[ReportFact]) -> Iterator[Check]:
    periods: dict[object, dict[str, ReportFact]] = defaultdict(dict)
    for fact in facts:
        if fact.concept and fact.statement in ("income", "balance") and not fact.segment:
            key = (fact.period_end, fact.fiscal_year, fact.months)
            periods[key].setdefault(fact.concept, fact)
    for lines in periods.values():
        is_plain = not lines.keys() & {"liabilities_and_equity", "total_equity"}
        for total, added, taken in (*_RULES, *[_CLAIMS] * is_plain):
            if all(name in lines for name in (total, *added, *taken)):
                printed = lines[total]
                computed = sum(lines[n].value for n in added) - sum(lines[n].value for n in taken)
                allowed = max(2 * printed.scale, _SLACK * abs(printed.value))
                yield Check(
                    f"{total} = {' - '.join([' + '.join(added), *taken])}",
                    str(printed.period_end or printed.fiscal_year),
                    printed.value,
                    computed,
                    abs(printed.value - computed) <= allowed,
                    printed.source,
                )
