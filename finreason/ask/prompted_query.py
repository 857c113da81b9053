"""Reads a language model's query, and refuses one that brings figures of its own."""

import math
import re
from collections.abc import Mapping

from finreason.core.numbers import find_numbers, literal_value, looks_like_year
from finreason.rules.queries.checker import check
from finreason.rules.queries.functions import LITERAL_ROLES, forms_of
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.parser import parse_query
from finreason.rules.queries.printer import query_text
from finreason.rules.queries.tree import (
    COMPARISONS,
    NEGATIVE,
    Call,
    Constant,
    Infix,
    Name,
    Query,
    QueryError,
    rewritten,
)

COUNTS = frozenset({*range(1, 11), 12, 360, 365})  # of periods, months and days

_NAMED = re.compile(r"^[A-Za-z_ ]*(?:=|:) *")
_RESULT = re.compile(r"(?<![<>])=[^\"']*$")
_HUNDRED = Constant("100")


def read_query(
    text: str, cells: Mapping[str, Query], question: str, measures: Mapping[str, Measure]
) -> Query:
    """`cells` are the figures that the prompt gave ids. Raises QueryError."""
    given = [
        literal_value(own.literal)
        for own in find_numbers(question)
        if not looks_like_year(own.literal)
    ]

    def restated(node: Query) -> Query:
        match node:
            case Name(name) if re.fullmatch(r"f\d+", name):
                if name not in cells:
                    raise QueryError(f"{name[:40]} is not the id of a figure.")
                return cells[name]
            case Infix("*", left, right) if _HUNDRED in (left, right) and 100 not in given:
                return Call("percent", (left if right == _HUNDRED else right,))
            case Call("average", (_, _, *_) as figures):
                return Call("mean", figures)
        return node

    query = rewritten(parse_query(_RESULT.sub("", _NAMED.sub("", text))), restated)
    check(query, measures)
    _check_constants(query, given)
    return query


def _check_constants(query: Query, given: list[float]) -> None:
    """A number is the question's, or a count. Counts scale a figure, and never make one."""
    if isinstance(query, Constant):
        if not _is_given(query, given) and _value(query) not in (0, *COUNTS):
            raise QueryError(f"{query.literal} is neither in the question nor an id of a figure.")
    elif isinstance(query, Infix):
        sides = query.left, query.right
        counts = [own for own in sides if _is_count(own, given)]
        is_added = query.symbol in ("+", "-", *COMPARISONS)
        is_made = len(counts) == 2 and (query.symbol, _value(counts[0])) != ("/", 1)
        if is_made or (is_added and any(_value(own) not in (0, 1) for own in counts)):
            raise QueryError(f"{query_text(query)[:80]} has a figure that is not the filing's.")
        for own in sides:
            _check_constants(own, given)
    elif isinstance(query, Call):
        for role, own in zip(forms_of(query)[0][1], query.arguments, strict=True):
            if role not in LITERAL_ROLES:
                if query.function != NEGATIVE and _is_count(own, given) and _value(own):
                    raise QueryError(f"{query_text(own)} is not a figure of the filing.")
                _check_constants(own, given)


def _value(query: Query) -> float:
    if isinstance(query, Call) and query.function == NEGATIVE:
        return _value(query.arguments[0])
    if not isinstance(query, Constant):
        return math.nan
    return float(query.literal.removesuffix("%")) / (100 if "%" in query.literal else 1)


def _is_count(query: Query, given: list[float]) -> bool:
    return not math.isnan(_value(query)) and not _is_given(query, given)


def _is_given(query: Query, given: list[float]) -> bool:
    """The question's `$2 billion` may be written 2e9."""
    value = _value(query)
    return any(
        math.isclose(value, abs(own) * 1000**power) for own in given for power in range(5) if own
    )
