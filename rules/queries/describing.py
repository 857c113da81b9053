"""A query in plain words, so that a person can see how a question was read."""

from collections.abc import Mapping

from finreason.rules.finance.concepts import concepts
from finreason.rules.queries.checker import check, literal_of
from finreason.rules.queries.functions import DAYS, LITERAL_ROLES, MONTHS, forms_of
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.printer import query_text, side_precedences
from finreason.rules.queries.tree import (
    COMPARISONS,
    PRECEDENCE,
    Call,
    Constant,
    Infix,
    Name,
    Query,
    Text,
)

_SYMBOLS = {
    **{"+": "plus", "-": "minus", "*": "times", "/": "divided by", "^": "to the power of"},
    **{">": "is more than", ">=": "is at least", "<": "is less than", "<=": "is at most"},
    "or": "or else",
}
_TIGHTEST = max(PRECEDENCE.values()) + 1


def describe(query: Query, measures: Mapping[str, Measure]) -> str:
    """`whether the growth in revenue is more than 5%, for 2024`."""
    is_condition = check(query, measures).shape == "condition"
    return "whether " * is_condition + in_words(query, measures)


def formula_words(formula: Query) -> str:
    """`current assets / current liabilities`."""
    return query_text(formula).replace("_", " ")


def title_of(name: str, measures: Mapping[str, Measure]) -> str:
    if name in measures and measures[name].names:
        return measures[name].names[0]
    if name in concepts():
        return concepts()[name].title
    return f"the {name} in the period" if name in (DAYS, MONTHS) else name.replace("_", " ")


def in_words(query: Query, measures: Mapping[str, Measure], least: int = 0) -> str:
    match query:
        case Constant(text) | Text(text):
            return text
        case Name(name):
            return title_of(name, measures)
        case Infix(symbol, left, right):
            sides = map(in_words, (left, right), [measures] * 2, side_precedences(symbol))
            text = f" {_SYMBOLS[symbol]} ".join(sides)
            return f"({text})" if PRECEDENCE[symbol] < least else text
    return _call(query, measures, least)


def _call(query: Call, measures: Mapping[str, Measure], least: int) -> str:
    forms = forms_of(query)
    first = query.arguments[0] if query.arguments else None
    form, roles = forms[-1] if _is_test(first) else forms[0]
    is_trailing = form.wording.startswith("{0},")  # what follows the comma covers all before it
    words = [
        _literal(role, literal_of(own))
        if role in LITERAL_ROLES
        else in_words(own, measures, 0 if is_trailing or _is_test(own) else _TIGHTEST)
        for role, own in zip(roles, query.arguments, strict=True)
    ]
    rest = words[len(form.roles.split()) - 1 :]
    listed = " and ".join(filter(None, (", ".join(rest[:-1]), *rest[-1:])))
    text = form.wording.format(*words, rest=listed)
    return f"({text})" if is_trailing and least else text


def _is_test(query: Query | None) -> bool:
    """A condition, or one for each member of a group."""
    while isinstance(query, Call) and query.arguments:
        if query.function != "by" and forms_of(query)[0][0].result != "same":
            return False
        query = query.arguments[0]
    return isinstance(query, Infix) and query.symbol in COMPARISONS


def _literal(role: str, text: str) -> str:
    if role == "scale":
        return f"{text.removesuffix('s')}s"
    is_bare = role == "period" and text.startswith(("latest", "previous", "prior", "next", "start"))
    return f"the {text}" if is_bare else text
