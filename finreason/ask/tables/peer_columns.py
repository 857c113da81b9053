"""The columns of a peer table. Each is read into one query, which then serves every company."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from finreason.ask.answer import Answer
from finreason.ask.executing.naming import known_name, measure_named
from finreason.core.errors import InputError
from finreason.rules.queries.checker import check
from finreason.rules.queries.describing import describe, formula_words
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.parser import parse_query
from finreason.rules.queries.tree import Call, Name, Query, QueryError, nodes_of

USUAL_MEASURES = (
    "revenue, revenue growth, gross margin, operating margin, net margin, free cash flow, "
    "return on equity, ROIC, debt to equity"
)
MAX_COLUMNS = 50

_PINS = ("cell", "guess")
_PIECE = re.compile(r'"[^"]*"|[(),]|[^"(),]+|"')
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_LOOKS_LIKE_A_QUERY = re.compile(r'[_"]|\w\(')
_MORE_THAN_A_NAME = re.compile(r"[+*/<>%($]| - ")  # `income - tax` has the words of income tax


class PeerColumn(NamedTuple):
    name: str  # as it was typed
    query: Query | None
    definition: str  # without a query, why there is none


def peer_columns(
    listed: str, measures: Mapping[str, Measure], ask: Callable[[str], Iterable[Answer]]
) -> list[PeerColumn]:
    """`ask` puts some words to each company in turn, for a column that is no name and no query."""
    names = list(dict.fromkeys(filter(None, _split(listed))))
    if not 0 < len(names) <= MAX_COLUMNS:
        raise InputError(f'Give 1 to {MAX_COLUMNS} measures, as in "revenue growth, ROIC".')
    columns = []
    for name in names:
        query, reason = _written(name, measures), ""
        if not query:
            query, reason = _asked(ask(name))
        if query and check(query, measures).shape not in ("figure", "condition"):
            raise InputError(f"{name[:60]!r} is a list. A column holds one figure for a company.")
        columns.append(PeerColumn(name, query, _definition(query, measures) if query else reason))
    return columns


def _split(listed: str) -> Iterator[str]:
    """At each comma outside brackets and quotation marks."""
    name, depth = "", 0
    for piece in _PIECE.findall(_THOUSANDS.sub("", listed)):
        depth += (piece == "(") - (piece == ")")
        if piece == "," and depth <= 0:
            yield name.strip()
        name = "" if piece == "," and depth <= 0 else name + piece
    yield name.strip()


def _written(name: str, measures: Mapping[str, Measure]) -> Query | None:
    try:
        check(query := parse_query(name), measures)
    except QueryError as error:
        if _LOOKS_LIKE_A_QUERY.search(name):
            raise InputError(f"The measure {name[:60]!r} cannot be used. {error}") from error
        if _MORE_THAN_A_NAME.search(name):
            return None
        # A measure first: among peers, gross margin is the ratio.
        known = measure_named(name, measures) or known_name(name, measures)
        return Name(known) if known else None
    return query


def _asked(answers: Iterable[Answer]) -> tuple[Query | None, str]:
    """The first reading that was answered, unless it points at one company's own cell."""
    reason = ""
    for answer in answers:
        reason = reason or answer.reason or ""
        with suppress(QueryError):
            nodes = list(nodes_of(parse_query(answer.query or "")))
            is_pinned = any(isinstance(own, Call) and own.function in _PINS for own in nodes)
            if not (answer.reason or is_pinned):
                return nodes[0], ""
    return None, f"It was read for no company, so write it as a query. {reason}".strip()


def _definition(query: Query, measures: Mapping[str, Measure]) -> str:
    """In words, and then the formula of each measure that it uses."""
    formulas: dict[str, str] = {}
    waiting = [query]
    while waiting:
        for node in nodes_of(waiting.pop(0)):
            measure = measures.get(node.name) if isinstance(node, Name) else None
            if measure and measure.names and measure.names[0] not in formulas:
                formulas[measure.names[0]] = formula_words(measure.formula)
                waiting.append(measure.formula)
    words = describe(query, measures)
    defined = [f"{title} = {formula}" for title, formula in formulas.items()]
    return "; ".join([words] * (words not in formulas) + defined)
