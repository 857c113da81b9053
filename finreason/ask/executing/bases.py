"""Which of several figures with one name and one period is on the basis that a query asks for."""

import re
from collections.abc import Iterable

from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.scope import Scope
from finreason.ask.executing.spans import latest_span
from finreason.core.basis import DEFAULT_BASIS
from finreason.core.report_facts import ReportFact
from finreason.rules.queries.functions import BASES

FIRST_REPORTED = "as first reported"

# What may stand in for a basis that is not printed, the best first.
_STAND_INS = {
    "statutory": ("continuing operations",),
    "adjusted": ("before exceptional items",),
    "before exceptional items": ("adjusted",),
    "budget": ("guidance",),
    "guidance": ("forecast",),
    "forecast": ("guidance",),
}
# Discontinued operations are left out of every line of the income statement but these.
_WITH_DISCONTINUED = ("net_income", "eps_", "comprehensive", "noncontrolling")
_IS_TO_COME = re.compile(
    r"(?i)\b(?:expect|anticipat|intend|plan(?:s|ned)? to|projected|estimated|will\b)"
)


def aspects_of(words: Iterable[str]) -> dict[str, str]:
    """The arguments of `basis`, by what each chooses."""
    aspects = {}
    for word in words:
        if word in BASES:
            aspects[BASES[word]] = word
        elif word.isupper() and len(word) == 3:
            aspects["currency"] = word
        else:
            aspects["share_class"] = word.split()[-1].upper()
    return aspects


def on_basis(figures: Iterable[Cited], scope: Scope, index: FactIndex) -> list[Cited]:
    """Those that come nearest to the basis asked for, or to the usual one, in their order."""
    ranked = [(rank, own) for own in figures if (rank := _distance(own, scope, index)) is not None]
    least = min((rank for rank, _ in ranked), default=None)
    return [own for rank, own in ranked if rank == least]


def allows(cited: Cited, scope: Scope, index: FactIndex) -> bool:
    return _distance(cited, scope, index) is not None


def _distance(cited: Cited, scope: Scope, index: FactIndex) -> int | None:
    """None where the figure is on another basis."""
    fact, asked = cited.fact, DEFAULT_BASIS._asdict() | dict(scope.basis)
    if not scope.basis and fact.is_default_basis:
        return 0
    if not (scope.asks("entity") or index.has_group_statements) and fact.entity == "parent":
        asked["entity"] = "parent"  # a company with no group
    if (fact.entity, fact.bound) != (asked["entity"], asked["bound"]):
        return None
    if not _is_in_currency(fact, scope.asks("currency")):
        return None
    distances = (
        int(fact.entity != DEFAULT_BASIS.entity),
        _scenario_distance(fact, asked["scenario"]),
        _basis_distance(cited, asked["basis"], scope, index),
        _class_distance(fact, asked["share_class"]),
    )
    return None if None in distances else sum(own or 0 for own in distances)


def _scenario_distance(fact: ReportFact, asked: str) -> int | None:
    """What a note says is to come is expected, though it is no part of an outlook."""
    if (place := _place(fact.scenario, asked)) is not None or asked == DEFAULT_BASIS.scenario:
        return place
    is_to_come = _IS_TO_COME.search(
        fact.sentence or f"{fact.title} {fact.label}" * bool(fact.due_year)
    )
    return 2 if is_to_come and fact.scenario == DEFAULT_BASIS.scenario else None


def _class_distance(fact: ReportFact, asked: str) -> int | None:
    classes = fact.share_class.split(" and ")
    if asked:
        return 0 if asked in classes else None
    return 0 if not fact.share_class else 1 if len(classes) > 1 else 2


def _place(printed: str, asked: str) -> int | None:
    choices = (asked, *_STAND_INS.get(asked, ()))
    return choices.index(printed) if printed in choices else None


def _is_in_currency(fact: ReportFact, currency: str | None) -> bool:
    if currency and fact.unit[:3].isupper():
        return fact.unit[:3] == currency
    return fact.currency_role == DEFAULT_BASIS.currency_role


def _basis_distance(cited: Cited, asked: str, scope: Scope, index: FactIndex) -> int | None:
    fact = cited.fact
    if (place := _place(fact.basis, asked)) is not None or fact.basis != DEFAULT_BASIS.basis:
        return place
    if asked == FIRST_REPORTED:  # as the filing of that year has it, the earliest first
        is_its_own = latest_span(dict(index.filings)[cited.file]).year == fact.fiscal_year
        return len(index.files) - index.files.index(cited.file) if is_its_own else None
    if asked == "continuing operations":
        is_total = not fact.concept or fact.concept.startswith(_WITH_DISCONTINUED)
        return None if is_total or fact.statement == "cash flow" else 1
    is_denominator = scope.measures and fact.concept == "revenue"  # of an adjusted margin
    return 2 if is_denominator and asked in _STAND_INS else None


def basis_words(fact: ReportFact) -> list[str]:
    """What sets a figure apart from the usual one."""
    words = {
        "entity": f"the {fact.entity} company's",
        "bound": f"the {fact.bound} end of a range",
        "currency_role": "a convenience translation",
        "share_class": f"for class {fact.share_class}",
    }
    usual = DEFAULT_BASIS._asdict()
    return [
        words.get(name) or str(own)
        for name, own in fact.full_basis._asdict().items()
        if own != usual[name]
    ]
