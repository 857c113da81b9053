"""The functions that say what kind of figure is wanted, and how to show it."""

from dataclasses import replace

from finreason.ask.calculation import Leaf
from finreason.ask.executing.amounts import Amount, CitedLeaf
from finreason.ask.executing.failures import MissingError
from finreason.ask.executing.outcome import Executed, Labels, Listing
from finreason.ask.executing.scope import QueryAttempt
from finreason.core.report_facts import PERCENT
from finreason.core.units import SCALE_FACTORS
from finreason.models.finder.wanted import FigureType
from finreason.rules.finance.concepts import concepts

WANTED: dict[str, FigureType | None] = {
    "percent": "percent",
    "ratio": None,
    "money": "money",
    "number": "count",
    "scale": "amount",
}
SHOWING = (*WANTED, "round")


def shown(function: str, result: Executed, words: list[str], attempt: QueryAttempt) -> Executed:
    if function == "round":
        attempt.places = int(words[0])
        return result
    if isinstance(result, Labels):
        return result
    if isinstance(result, Listing):
        entries = {label: _shown(function, own, words) for label, own in result.entries.items()}
        return result._replace(entries=entries)
    return _shown(function, result, words)


def _shown(function: str, amount: Amount, words: list[str]) -> Amount:
    if amount.is_condition:
        return amount
    if function == "scale":
        is_unscaled = amount.is_ratio or amount.is_per_share
        return (
            amount
            if is_unscaled
            else amount.in_scale(SCALE_FACTORS.get(words[0].removesuffix("s"), 1))
        )
    what = f'"{amount.cited[0].fact.label}"' if len(amount.cited) == 1 else "the result"
    if function in ("percent", "ratio"):
        if not amount.is_pure:
            reason = f"A ratio is asked for, and {what} is an amount. Name both of its parts."
            raise MissingError(reason, "type")
        if function == "ratio":
            return replace(amount, unit="", is_ratio=True)
        is_bare = isinstance(amount.node, Leaf) and amount.unit != PERCENT  # 12.5 is not 1,250%
        return amount if is_bare else amount.as_percent()
    if amount.unit == PERCENT or (function == "money" and amount.is_ratio):
        raise MissingError(f"An amount is asked for, and {what} is a ratio.", "type")
    named = (concepts().get(own.fact.concept or "") for own in amount.cited)
    is_money = amount.currency or (
        isinstance(amount.node, CitedLeaf) and any(own and own.unit == "money" for own in named)
    )
    if function == "number" and is_money:
        raise MissingError(f"A count is asked for, and {what} is money.", "type")
    if function == "money" and amount.unit and not amount.currency:
        raise MissingError(f"Money is asked for, and {what} is in {amount.unit}.", "type")
    return amount
