"""What a return or a turnover needs beyond its division: a year's flow, and a base above zero."""

from collections.abc import Mapping
from dataclasses import replace

from finreason.ask.executing.amounts import Amount, combine
from finreason.ask.executing.failures import MissingError
from finreason.ask.executing.scope import QueryAttempt, Scope
from finreason.rules.queries.describing import title_of
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.tree import Call, Infix, Name, Query

_POSITIVE_BASES = (
    *("equity", "total_equity", "tangible_book_value", "invested_capital", "capital_employed"),
    *("ebitda", "net_income"),
)
# A return is a return whichever of these it is written with.
_LIKE = {
    **dict.fromkeys(("net_income_to_common", "net_income_including_noncontrolling"), "net_income"),
    "income_from_continuing_operations": "net_income",
    "total_equity": "equity",
    "operating_income": "ebit",
}


def divided(
    division: Infix,
    sides: tuple[Amount, Amount],
    scope: Scope,
    measures: Mapping[str, Measure],
    attempt: QueryAttempt,
) -> Amount:
    """The rules hold for a named ratio, and for one written out. Any other division is literal."""
    top, base = sides
    is_mixed = 0 in (top.months, base.months) and not (top.is_ratio or base.is_ratio)
    months = (top.months or base.months or 12) if is_mixed else 12
    if not (scope.is_whole_formula and _is_named_ratio(division, scope, measures)):
        if months != 12 and scope.is_whole_formula and not scope.measures:
            attempt.notes.append(f"The flow is for {months} months, and is not annualised.")
        return combine("/", top, base)
    name = _bare(division.right)
    balances = [own.fact.value for own in base.cited if own.fact.concept == name]
    if name in _POSITIVE_BASES and min([base.value, *balances * (base.months == 0)]) <= 0:
        reason = f"The ratio is not meaningful, as {title_of(name, measures)} is not above zero."
        raise MissingError(reason, "not meaningful")
    if months != 12:
        top, base = (annualized(own, attempt) for own in sides)
    return combine("/", top, base)


def annualized(amount: Amount, attempt: QueryAttempt, months: int | None = None) -> Amount:
    months = months or amount.months
    if not months or months == 12:
        return amount
    attempt.notes.append(f"Annualised from {months} months.")
    yearly = combine("*", amount, Amount.constant(12 if 12 % months else 12 // months))
    yearly = combine("/", yearly, Amount.constant(months)) if 12 % months else yearly
    return replace(yearly, unit=amount.unit, months=amount.months and 12)


def _is_named_ratio(division: Infix, scope: Scope, measures: Mapping[str, Measure]) -> bool:
    if scope.measures:
        return measures[scope.measures[-1]].unit in ("%", "times")
    names = _sides(division)
    ratios = (own for own in measures.values() if own.unit in ("%", "times"))
    return bool(names) and any(_sides(own.formula) == names for own in ratios)


def _sides(query: Query) -> tuple[str, ...]:
    if not (isinstance(query, Infix) and query.symbol == "/"):
        return ()
    names = _bare(query.left), _bare(query.right)
    return tuple(_LIKE.get(own, own) for own in names) if all(names) else ()


def _bare(query: Query) -> str:
    while isinstance(query, Call) and query.function in ("average", "opening", "closing"):
        query = query.arguments[0]
    return query.name if isinstance(query, Name) else ""
