"""A growth or a share that a filing prints, though it does not print the amounts behind it."""

import re
from dataclasses import replace

from finreason.ask.executing.amounts import Amount
from finreason.ask.executing.figures import Figures
from finreason.ask.executing.finding import key_of
from finreason.ask.executing.scope import QueryAttempt, Scope
from finreason.core.report_facts import PERCENT, ReportFact

_GROWTH = re.compile(
    r"grow|grew|change|increase|decrease|\bup\b|y/y|yoy|comparable|same[- ]store|like[- ]for",
    re.IGNORECASE,
)
_FALL = re.compile(r"decreas|declin|\bdown\b|\bfell\b|lower", re.IGNORECASE)
_SHARE = re.compile(
    r"(?:%|percent(?:age)?|proportion|share) of\b|\bmix\b|accounted for|represented", re.IGNORECASE
)


def is_growth(fact: ReportFact) -> bool:
    """A sentence prints a fall without its sign."""
    said = f"{fact.label} {fact.column} {fact.section} {fact.sentence or fact.title}"
    is_unsigned = fact.value > 0 and _FALL.search(fact.sentence)
    return fact.unit == PERCENT and bool(_GROWTH.search(said)) and not is_unsigned


def is_share(fact: ReportFact) -> bool:
    said = f"{fact.label} {fact.column} {fact.section} {fact.sentence or fact.title} {fact.heading}"
    is_moving = _GROWTH.search(f"{fact.label} {fact.column}")
    return fact.unit == PERCENT and bool(_SHARE.search(said)) and not is_moving


def printed_rate(
    kind: str, name: str, scope: Scope, figures: Figures, attempt: QueryAttempt
) -> Amount:
    """`kind` is `growth` or `share`. Raises MissingError."""
    name = f"{name} growth" if kind == "growth" else f"percentage of {name}"
    amount = figures.found(name, replace(scope, wanted="percent"))
    fits = is_growth if kind == "growth" else is_share
    unaccounted = set(attempt.bindings[key_of(name, scope)].unaccounted)
    if unaccounted - {"growth", "percentage", "of"} or not fits(amount.cited[0].fact):
        raise figures.lack(name, scope, [])
    attempt.notes.append(f"The {kind} is as printed, since its amounts are not.")
    return amount
