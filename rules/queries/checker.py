"""Finds what is wrong with a query whatever the filing: its names, its shapes and its kinds."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, NamedTuple

from finreason.rules.finance.concepts import concepts
from finreason.rules.queries.functions import (
    BASES,
    DAYS,
    LITERAL_ROLES,
    MONTHS,
    SCALES,
    forms_of,
    usage,
)
from finreason.rules.queries.periods import named_period
from finreason.rules.queries.printer import query_text
from finreason.rules.queries.tree import (
    COMPARISONS,
    Call,
    Constant,
    Infix,
    Name,
    Query,
    QueryError,
    Text,
    check_size,
    nodes_of,
)

if TYPE_CHECKING:
    from finreason.rules.queries.measures import Measure

MAX_COUNT = 40
MAX_PLACES = 10
DISPLAYS = ("scale", "round")

MONEY, RATE, COUNT = "an amount of money", "a ratio", "a count"
_KINDS = {
    **{"money": MONEY, "per share": MONEY, "percent": RATE, "%": RATE, "times": RATE},
    **{"shares": COUNT, "count": COUNT},
}
_ASSERTED = {"percent": RATE, "ratio": RATE, "money": MONEY, "number": COUNT}
_SHARE_CLASS_OR_CURRENCY = re.compile(r"[Cc]lass \w{1,2}|[A-Z]{3}")


class QueryType(NamedTuple):
    shape: str  # figure, condition, list, conditions, labels or group
    kind: str | None = None  # None until a filing says


def check(query: Query, measures: Mapping[str, "Measure"]) -> QueryType:
    """Raises QueryError."""
    check_size(query)
    found = _Checker(measures).type_of(query, is_outermost=True)
    if found.shape in ("group", "conditions"):
        example = "by(revenue, ...)" if found.shape == "group" else "which(...) or count(...)"
        raise QueryError(f"{_quoted(query)} is no answer by itself. Put it in {example}.")
    return found


def literal_of(argument: Query) -> str:
    """The words or the digits of an argument that is no figure."""
    if isinstance(argument, Infix | Call):
        raise QueryError(f"{_quoted(argument)} must be a number, or words in quotation marks.")
    return argument.words if isinstance(argument, Text) else query_text(argument)


def literals_in(query: Query, role: str) -> list[str]:
    """The arguments that have this role, anywhere in a query that has been checked."""
    return [
        literal_of(argument)
        for node in nodes_of(query)
        if isinstance(node, Call)
        for own, argument in zip(forms_of(node)[0][1], node.arguments, strict=True)
        if own == role
    ]


class _Checker:
    def __init__(self, measures: Mapping[str, "Measure"]) -> None:
        self._measures = measures
        self._shapes: dict[str, str] = {}

    def type_of(self, query: Query, is_outermost: bool = False) -> QueryType:
        match query:
            case Constant(literal):
                return QueryType("figure", RATE if literal.endswith("%") else None)
            case Name(name):
                return QueryType(self._shape_of(name), self._kind_of(name))
            case Text(words):
                if not any(map(str.isalnum, words)):
                    raise QueryError("A figure's name is empty.")
                return QueryType("figure")
            case Infix():
                return self._infix(query)
        return self._call(query, is_outermost)

    def _shape_of(self, name: str) -> str:
        """A named query may be a list, a label or a condition."""
        if name in self._measures and name not in self._shapes:
            self._shapes[name] = "figure"  # should its formula use itself
            self._shapes[name] = self.type_of(self._measures[name].formula, True).shape
        return self._shapes.get(name, "figure")

    def _kind_of(self, name: str) -> str | None:
        measure = self._measures.get(name)
        if measure and measure.unit != "money":
            return _KINDS.get(measure.unit)
        if name in concepts():
            return _KINDS.get(concepts()[name].unit)
        if measure or name in (DAYS, MONTHS):  # `money` is also what a measure with no unit has
            return None
        close = get_close_matches(name[:60], [*concepts(), *self._measures], 1)
        raise QueryError(
            f"{name[:60]} is no concept or measure. "
            + (f"Did you mean {close[0]}? " if close else "")
            + "`finreason formulas --concepts` lists them; any other name goes in quotation marks."
        )

    def _infix(self, query: Infix) -> QueryType:
        left, right = self.type_of(query.left), self.type_of(query.right)
        if left.shape != "figure" or right.shape != "figure":
            raise QueryError(f"Each side of {query.symbol} must be one figure: {_quoted(query)}.")
        if query.symbol == "/":
            is_alike = left.kind and left.kind == right.kind
            return QueryType("figure", RATE if is_alike and left.kind == RATE else None)
        if query.symbol in ("*", "^"):
            return QueryType("figure")
        if left.kind and right.kind and left.kind != right.kind:
            raise QueryError(f"{_quoted(query)} sets {left.kind} against {right.kind}.")
        if query.symbol in COMPARISONS:
            return QueryType("condition")
        return QueryType("figure", left.kind or right.kind)

    def _call(self, query: Call, is_outermost: bool) -> QueryType:
        function, forms = query.function, forms_of(query)
        if function in DISPLAYS and not is_outermost:
            raise QueryError(f"{function} says how to show the answer, so it goes outermost.")
        if function == "guess" and not is_outermost:
            raise QueryError("guess is for the whole query, so it goes outermost.")
        stays_outermost = is_outermost and forms[0][0].result == "same"
        types = [
            _literal(role, own) if role in LITERAL_ROLES else self.type_of(own, stays_outermost)
            for role, own in zip(forms[0][1], query.arguments, strict=True)
        ]
        for form, roles in forms:
            if all(map(_fills, roles, types)):
                shape = types[0].shape if form.result == "same" else form.result
                return QueryType(shape, _kind_from(query, roles, types))
        raise QueryError(f"{function} is written {usage(function)}, not {_quoted(query)}.")


def _fills(role: str, found: QueryType) -> bool:
    return role == found.shape or (role == "any" and found.shape != "group")


def _kind_from(query: Call, roles: list[str], types: list[QueryType]) -> str | None:
    function = query.function
    kinds = {own.kind for role, own in zip(roles, types, strict=True) if role != "condition"}
    kinds -= {None}
    if len(kinds) > 1:
        raise QueryError(f"{_quoted(query)} mixes {' and '.join(sorted(map(str, kinds)))}.")
    kind = next(iter(kinds), None)
    if wanted := _ASSERTED.get(function):
        is_a_line = function == "money" and kind == RATE  # `gross margin` may be one, in dollars
        if kind not in (None, wanted) and not is_a_line:
            raise QueryError(f"{_quoted(query.arguments[0])} is {kind}, not {wanted}.")
        return wanted
    return {"growth": RATE, "cagr": RATE, "count": COUNT, "which": None}.get(function, kind)


def _literal(role: str, argument: Query) -> QueryType:
    text = literal_of(argument)
    if role == "period":
        named_period(text)
    elif role == "basis" and text not in BASES and not _SHARE_CLASS_OR_CURRENCY.fullmatch(text):
        raise QueryError(
            f'{text[:40]!r} is no basis. Use a currency\'s code, a class such as "class B", '
            f"or one of: {', '.join(BASES)}."
        )
    elif role == "scale" and text.removesuffix("s") not in SCALES and text not in SCALES:
        raise QueryError(f"{text[:40]!r} is no scale. Use one of: {', '.join(SCALES)}.")
    elif role in ("count", "places"):
        least, most = (1, MAX_COUNT) if role == "count" else (0, MAX_PLACES)
        if not (re.fullmatch("[0-9]{1,2}", text) and least <= int(text) <= most):
            raise QueryError(f"{text[:40]!r} must be a whole number from {least} to {most}.")
    return QueryType(role)


def _quoted(query: Query) -> str:
    text = query_text(query)
    return text if len(text) <= 80 else f"{text[:77]}..."
