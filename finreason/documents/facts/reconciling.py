"""Keeps a concept only where it is the company's own figure, or a named segment's.

The primary statements decide. Elsewhere `Net sales` may be one division's, or a pro forma figure.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from finreason.core.basis import Basis, find_basis
from finreason.core.report_facts import PERCENT, SHARES, ReportFact, Statement
from finreason.documents.tables.figures import parsed_figure
from finreason.rules.finance.concepts import Concept, concepts, concepts_by_name
from finreason.rules.finance.wording import words_of

AGREES = 0.9  # the confidence in a figure that a statement has too

_BROKEN_DOWN = frozenset(
    {"revenue", "cost_of_revenue", "gross_profit", "operating_income", "total_assets", "capex"}
    | {"depreciation_and_amortization", "goodwill", "pretax_income"}
)
_NO_SEGMENT = re.compile(
    r"^(?:amount|cents|pence|actual|reported|as reported|consolidated|totals?\b.*|\W*|[a-z]-\d+)$"
    r"|\b(?:summary|ratios?|calculation|assumed|acquired|less|data|charges|costs?|balances?"
    r"|earnings|profit|gains?|loss(?:es)?|amortization"
    r"|fair value|carrying|book value|level \d|days|past due)\b"
    r"|^\(|adjust|pro ?forma|restat|\b(?:19|20)\d\d\b|(?:\S+ ){9}",
    re.IGNORECASE,
)
_BREAKDOWN = re.compile(r"\s(?:by|for|from)\s.*|:$|^(?:segment|disaggregat\w+(?: of)?) ", re.I)

_MOST_OTHER_WORDS = 2  # in what a sentence calls a concept
_OF_A_PLAN = re.compile(r"pension|retirement|benefit (?:obligation|plan|scheme)", re.IGNORECASE)
_ON_SEGMENTS = re.compile(r"segment|geograph|region|countr|business|identifiable", re.IGNORECASE)

_Key = tuple[str, int | None, str | None, bool, Basis]


def reconcile(facts: Sequence[ReportFact]) -> list[ReportFact]:
    facts = _one_tag_each(facts)
    primary: dict[_Key, ReportFact] = {}
    for fact in sorted(facts, key=lambda fact: not _is_at_home(fact)):
        if fact.concept and not fact.segment and (fact.tag or _is_at_home(fact)):
            primary.setdefault(_key(fact, fact.concept), fact)
    reported = {key[0] for key in primary}
    has_statement = {fact.statement for fact in facts}
    agreeing = {
        (f.passage, f.row, f.column)
        for f in facts
        if f.concept and _agrees(f, primary.get(_key(f, f.concept)))
    }
    breakdowns = _breakdowns(facts, primary)
    resolved = []
    for fact in facts:
        if fact.tag or _is_at_home(fact) or fact.concept is None:
            resolved.append(
                fact if fact.tag or fact.concept else _as_part(fact, primary, breakdowns)
            )
        elif (fact.passage, fact.row, fact.column) in agreeing:
            known = primary.get(_key(fact, fact.concept))
            is_same = known is None or _agrees(fact, known)
            resolved.append(fact._replace(confidence=AGREES) if is_same else _as_segment(fact))
        elif fact.sentence and fact.scenario != "actual":
            resolved.append(fact)  # no statement has guidance to compare it with
        elif not (fact.sentence or fact.is_default_basis):
            resolved.append(_on_another_basis(fact, primary))
        elif fact.concept in reported or not _may_stand_alone(fact, has_statement):
            resolved.append(_as_segment(fact))
        else:
            resolved.append(fact._replace(confidence=fact.confidence or 0.5))
    return _with_share_scale(resolved)


def _on_another_basis(fact: ReportFact, primary: dict[_Key, ReportFact]) -> ReportFact:
    """The first such figure stands for its basis, as a statement's does for the usual one."""
    part, concept = _as_segment(fact), concepts()[fact.concept or ""]
    is_misplaced = fact.statement and concept.statement != fact.statement
    if part.segment or is_misplaced or not _NO_SEGMENT.match(_part_named(fact.column)):
        return part
    first = primary.setdefault(_key(fact, concept.name), fact)
    return fact._replace(confidence=fact.confidence or 0.9) if _agrees(fact, first) else part


def _part_named(heading: str) -> str:
    """Without the words that name a basis: `Budget` and `Group` are no segments."""
    for phrase in reversed(find_basis(heading, is_heading=True)):
        heading = heading[: phrase.start] + heading[phrase.end :]
    return " ".join(heading.split())


def _key(fact: ReportFact, concept: str) -> _Key:
    return concept, fact.fiscal_year, fact.fiscal_period, not fact.months, fact.full_basis


def _is_at_home(fact: ReportFact) -> bool:
    """In the statement that its concept belongs to, on the row that was chosen for it."""
    if not (fact.concept and fact.statement and fact.confidence):
        return False
    return concepts()[fact.concept].statement == fact.statement


def _agrees(fact: ReportFact, known: ReportFact | None) -> bool:
    if known is None:
        return False
    places = len(fact.printed.partition(".")[2].rstrip("%) "))
    rounding = 0.51 * fact.scale * 10**-places
    return math.isclose(
        fact.value, known.value, rel_tol=0.001, abs_tol=min(rounding, 0.05 * abs(known.value))
    )


def _may_stand_alone(fact: ReportFact, statements: set[Statement | None]) -> bool:
    """A concept that no statement has. A balance sheet's own line is never only in a note."""
    concept = concepts()[fact.concept or ""]
    if fact.statement:
        return (
            not concept.is_balance and concept.sign == "cost" and concept.name != "cost_of_revenue"
        )
    if (concept.name == "total_costs" and "income" in statements) or not _bears_name(fact, concept):
        return False
    is_core = concept.name in _BROKEN_DOWN or (concept.sign == "signed" and concept.unit == "money")
    is_line = concept.statement == "balance" and concept.name not in (
        "total_debt",
        "ppe_gross",
        "accumulated_depreciation",
    )
    if concept.statement in statements and concept.statement and (is_core or is_line):
        return False
    return bool(_NO_SEGMENT.match(_part_named(fact.column)))


def _bears_name(fact: ReportFact, concept: Concept) -> bool:
    """A label that was learned, as `Corporate` was, means its concept only in a statement."""
    words = words_of(fact.label)
    section = words_of(fact.section.rpartition(" > ")[2]) if not fact.sentence else frozenset()
    if "note" in words or (concept.statement and _OF_A_PLAN.search(f"{fact.title} {fact.heading}")):
        return False
    if concept.unit == SHARES:
        return "share" in words | section
    said = words or section or words_of(fact.title)
    most = _MOST_OTHER_WORDS if fact.sentence else len(said)
    return any(name <= said and len(said - name) <= most for name in map(words_of, concept.names))


def _as_segment(fact: ReportFact) -> ReportFact:
    """A row that names a concept, under a heading that names a part of the company."""
    if fact.concept in _BROKEN_DOWN and _may_be_part(fact, fact.concept):
        for name in map(_part_named, (fact.column, fact.section.rpartition(" > ")[2])):
            if not _NO_SEGMENT.search(name) and not _names_a_concept(name):
                return fact._replace(segment=name, confidence=0.8)
    # Without its concept, a cost has the sign that it is printed with.
    figure = None if fact.sentence else parsed_figure(fact.printed)
    value = (
        abs(fact.value) * (-1 if figure.sign else 1) if figure and not figure.side else fact.value
    )
    return fact._replace(concept=None, confidence=1.0, value=value + 0.0)


def _breakdowns(
    facts: Sequence[ReportFact], primary: dict[_Key, ReportFact]
) -> dict[tuple[int, str], int]:
    """For a table and a concept, the row that has the whole company's figure, under its parts."""
    wholes = defaultdict(list)
    for fact in primary.values():
        if fact.concept in _BROKEN_DOWN:
            wholes[fact.fiscal_year].append(fact)
    return {
        (fact.passage, whole.concept or ""): fact.row
        for fact in facts
        if not fact.sentence
        for whole in wholes.get(fact.fiscal_year, ())
        if abs(fact.value - whole.value) <= 0.01 * abs(whole.value)
    }


def _as_part(
    fact: ReportFact, primary: dict[_Key, ReportFact], breakdowns: dict[tuple[int, str], int]
) -> ReportFact:
    """A row that names a part of the company, under a heading that names a concept."""
    if (
        not primary
        or fact.sentence
        or fact.unit in (PERCENT, SHARES)
        or fact.due_year
        or fact.roll_forward
    ):
        return fact
    section = fact.section.rpartition(" > ")[2]
    lead_in = next((own for own in fact.heading.split(" > ") if " by " in own), "")
    headings = (fact.column, section or fact.title, "" if section else lead_in)
    name = next(filter(None, map(_concept_named, headings)), None)
    if (
        name is None
        or _NO_SEGMENT.search(fact.label)
        or re.search(r"%|change|chg", fact.column, re.I)
    ):
        return fact
    # A title covers a table's costs and other income too: only the rows above the whole are parts.
    is_by_title = name not in map(_concept_named, (fact.column, section))
    needs_total = is_by_title and " by " not in f"{fact.title} {lead_in}"
    total = breakdowns.get((fact.passage, name), -1 if needs_total else math.inf)
    if not _may_be_part(fact, name) or (
        fact.row >= total + (not is_by_title) and name != _concept_named(fact.column)
    ):
        return fact
    months = 0 if concepts()[name].is_balance else fact.months or 12
    whole = primary.get(_key(fact._replace(months=months), name))
    if whole is None or (abs(fact.value) > abs(whole.value) and name != "operating_income"):
        return fact
    return fact._replace(
        concept=name,
        segment=fact.label,
        value=abs(fact.value) if name in ("cost_of_revenue", "capex") else fact.value,
        months=whole.months,
        period_start=whole.period_start,
        confidence=0.8,
    )


def _may_be_part(fact: ReportFact, concept: str) -> bool:
    """Notes on fair values and on pensions have their `Assets` and `Total assets` too."""
    around = f"{fact.title} {fact.heading} {fact.section} {fact.column} {fact.label}"
    is_on_segments = concept != "total_assets" or bool(_ON_SEGMENTS.search(around))
    return is_on_segments and not fact.sentence and fact.statement in (None, "income")


def _names_a_concept(heading: str) -> bool:
    return bool(_concept_named(heading)) or words_of(heading) in concepts_by_name()


@lru_cache(maxsize=2**10)
def _concept_named(heading: str) -> str | None:
    concept = concepts_by_name().get(
        words_of(_BREAKDOWN.sub("", heading))
    ) or concepts_by_name().get(words_of(heading))
    return concept.name if concept and concept.name in _BROKEN_DOWN else None


def _one_tag_each(facts: Sequence[ReportFact]) -> list[ReportFact]:
    """Where a filing uses several of a concept's tags for the whole company, the best one wins."""
    uses: dict[str, list[tuple[bool, int, str]]] = defaultdict(list)
    for fact in facts:
        if fact.tag and fact.concept and not fact.segment and fact.basis == "statutory":
            rank = (*concepts()[fact.concept].tags, fact.tag).index(fact.tag)
            uses[fact.concept].append((not _is_at_home(fact), rank, fact.tag))
    best = {name: min(ranks)[2] for name, ranks in uses.items()}
    # With no minority, a filing may tag the owners' figures as the totals.
    renamed = {
        total: owners
        for total, owners, minority in (
            ("net_income_including_noncontrolling", "net_income", "noncontrolling_income"),
            ("total_equity", "equity", "noncontrolling_interest"),
        )
        if all(is_away for is_away, _, _ in uses.get(owners, ())) and minority not in uses
    }
    return [
        fact
        if not (fact.tag and fact.concept)
        else fact._replace(
            concept=renamed.get(fact.concept, fact.concept)
            if fact.segment or fact.basis != "statutory" or fact.tag == best[fact.concept]
            else None
        )
        for fact in facts
    ]


def _with_share_scale(facts: list[ReportFact]) -> list[ReportFact]:
    """Notes on scale are often unclear about shares, but income over earnings per share is not."""
    first: dict[str, ReportFact] = {}
    for fact in facts:
        if fact.value and _is_at_home(fact) and fact.entity == "group":
            first.setdefault(fact.concept or "", fact)
    income, each = first.get("net_income"), first.get("eps_diluted") or first.get("eps_basic")
    shares = first.get("shares_diluted") or first.get("shares_basic")
    if not (income and each and shares) or shares.tag:
        return facts
    factor = 1000.0 ** round(math.log(abs(income.value / each.value / shares.value), 1000))
    return [
        fact._replace(value=fact.value * factor, scale=fact.scale * factor)
        if factor != 1 and fact.unit == SHARES and fact.passage == shares.passage
        else fact
        for fact in facts
    ]
