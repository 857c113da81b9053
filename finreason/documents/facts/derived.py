"""Facts that a statement implies and does not print."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from finreason.core.report_facts import ReportFact
from finreason.rules.finance.concepts import concepts

_BOTH = re.compile(r"basic ?(?:and|&|/) ?(?:fully )?diluted|diluted and basic", re.IGNORECASE)
_BASIC = {"eps_diluted": "eps_basic", "shares_diluted": "shares_basic"}
_SURE = 0.95
# Lines that identities use, though they are no concept.
_LINES = {
    "capital_employed": re.compile(r"(?i)^total assets,? less current liabilities$"),
    "net_current_assets": re.compile(r"(?i)^net current\W+(?:assets|liabilities)\b"),
    "temporary_equity": re.compile(r"(?i)^(?!total).*(?:redeemable|mezzanine|temporary equity)"),
    "held_for_sale": re.compile(r"(?i)held[- ]for[- ]sale"),
}
_SECTIONS = {
    "only_fixed_asset": re.compile(r"(?i)^(?:fixed|non-?current) assets(?: >|$)"),
    "only_current_asset": re.compile(r"(?i)(?:^|> )current assets(?: >|$)"),
}
_COSTS = re.compile(r"(?i)^(?!.*(?:reimburs|recover)).*\b(?:expenses?|costs?)\b")
# Each total, with its terms and the lines that rule the identity out. The first to apply counts.
_IDENTITIES = (
    ("revenue", "net_interest_income + noninterest_income", ""),
    ("revenue", "only_income", ""),
    ("gross_profit", "revenue - cost_of_revenue", "net_interest_income premiums_earned"),
    ("noncurrent_assets", "only_fixed_asset", ""),
    ("current_assets", "only_current_asset", ""),
    ("current_liabilities", "current_assets - net_current_assets", ""),
    ("current_assets", "net_current_assets + current_liabilities", ""),
    ("total_assets", "liabilities_and_equity", ""),
    ("total_assets", "capital_employed + current_liabilities", ""),
    ("total_assets", "current_assets + noncurrent_assets", "held_for_sale"),
    ("total_assets", "total_liabilities + total_equity", "temporary_equity"),
    ("total_assets", "total_liabilities + equity", "temporary_equity noncontrolling_interest"),
    ("total_liabilities", "current_liabilities + noncurrent_liabilities", "held_for_sale"),
    ("total_liabilities", "total_assets - total_equity", "temporary_equity"),
    ("total_liabilities", "total_assets - equity", "temporary_equity noncontrolling_interest"),
)


def statement_columns(facts: Sequence[ReportFact]) -> list[list[ReportFact]]:
    """The facts of the statements, for each period, basis and unit."""
    columns: dict[object, list[ReportFact]] = defaultdict(list)
    for fact in facts:
        if fact.statement in ("income", "balance", "cash flow") and not fact.sentence:
            when = (fact.period_end, fact.fiscal_year, fact.fiscal_period, fact.months)
            column = "" if fact.fiscal_year else fact.column
            columns[fact.statement, when, column, fact.full_basis, fact.unit].append(fact)
    return list(columns.values())


def named_lines(column: Sequence[ReportFact]) -> dict[str, ReportFact]:
    lines: dict[str, ReportFact] = {}
    for fact in column:
        if fact.concept and not fact.segment:
            lines.setdefault(fact.concept, fact)
        if fact.statement == "balance" and fact.value:
            lines |= {name: fact for name, own in _LINES.items() if own.search(fact.label)}
    if (net := lines.get("net_current_assets")) and "assets" not in net.label.lower():
        lines["net_current_assets"] = net._replace(value=-abs(net.value))
    return lines


def _sole_lines(column: Sequence[ReportFact]) -> dict[str, ReportFact]:
    """A section of one line has no total, and nor has a landlord's or an insurer's only income."""
    lines: dict[str, ReportFact] = {}
    for name, heading in _SECTIONS.items():
        within = [fact for fact in column if heading.search(fact.section)]
        lines |= {name: within[0]} if len(within) == 1 else {}
    if len(column) > 1 and column[0].concept in ("rental_income", "premiums_earned"):
        after = column[1]
        is_cost = after.concept and concepts()[after.concept].sign == "cost"
        if is_cost or _COSTS.search(f"{after.section} {after.label}"):
            lines["only_income"] = column[0]
    return lines


def signed_terms(identity: str) -> list[tuple[int, str]]:
    return [(-1 if sign == "-" else 1, name) for sign, name in re.findall(r"(-?) ?(\w+)", identity)]


def derived_totals(facts: Sequence[ReportFact]) -> Iterator[ReportFact]:
    known = {_key(fact, fact.concept) for fact in facts if fact.concept and not fact.segment}
    for column in statement_columns(facts):
        lines = _sole_lines(column) | named_lines(column)
        for total, identity, unless in _IDENTITIES:
            terms = signed_terms(identity)
            if total in lines or lines.keys() & unless.split():
                continue
            if all(name in lines for _, name in terms):
                lines[total] = _derived(total, [(sign, lines[name]) for sign, name in terms])
                if _key(lines[total], total) not in known:
                    yield lines[total]


def _key(fact: ReportFact, concept: str) -> object:
    return concept, fact.period_end, fact.fiscal_year, fact.months, fact.full_basis


def _derived(concept: str, terms: Sequence[tuple[int, ReportFact]]) -> ReportFact:
    facts = [fact for _, fact in terms]
    value = float(f"{sum(sign * fact.value for sign, fact in terms):.15g}")
    said = " ".join(
        f"{'+' if sign > 0 else '-'} {fact.label if fact.label != 'Total' else _title(fact)} "
        f"({fact.value / fact.scale:,.15g})"
        for sign, fact in terms
    )
    return facts[0]._replace(
        concept=concept,
        label=concepts()[concept].title.capitalize(),
        value=value,
        printed=f"{value / facts[0].scale:,.15g}",
        section="",
        tag=None,
        confidence=min(own.confidence or _SURE for own in facts) * _SURE,
        derivation=said.removeprefix("+ "),
        failed_check=max(fact.failed_check for fact in facts),
    )


def _title(fact: ReportFact) -> str:
    return concepts()[fact.concept].title.capitalize() if fact.concept else fact.label


def with_basic_too(facts: Sequence[ReportFact]) -> Iterator[ReportFact]:
    """A line that is `basic and diluted` is both."""
    basic = {(f.passage, f.row, f.concept) for f in facts if f.concept in _BASIC.values()}
    for fact in facts:
        yield fact
        other = _BASIC.get(fact.concept or "")
        if other and (fact.passage, fact.row, other) not in basic:
            section = "" if "dilut" in fact.label.lower() else fact.section.rpartition(" > ")[2]
            if _BOTH.search(f"{section} {fact.label} {fact.tag}"):
                yield fact._replace(concept=other)
