"""`cell(...)`: a query for exactly one printed figure, which still finds it when reread."""

from collections.abc import Sequence

from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.failures import MissingError, Nearby
from finreason.ask.executing.scope import QueryAttempt
from finreason.ask.executing.spans import period_name, span_of
from finreason.rules.queries.printer import query_text
from finreason.rules.queries.tree import Call, Infix, Name, Query, Text, call


def pinned(words: Sequence[str], index: FactIndex) -> Cited:
    """From a row's label, the figure as printed, and if need be its source and its column."""
    if not (fitting := _fitting(words, index)):
        raise MissingError(
            f"The report has no {words[1]!r} in a row {words[0]!r}.", "figure", words[0]
        )
    if len({own.fact.value for own in fitting}) > 1:
        reason = f"Several rows {words[0]!r} have {words[1]!r}. Add the source and the column."
        raise MissingError(reason, "ambiguous", words[0])
    return fitting[0]


def pin_of(cited: Cited, index: FactIndex) -> Call:
    """The shortest that finds it."""
    words = _words(cited)
    for length in (2, 3):
        fitting = _fitting(words[:length], index)
        if fitting[0].position == cited.position and len(set(map(_meaning, fitting))) == 1:
            return call("cell", *words[:length])
    return call("cell", *words)


def with_pins(
    query: Query, attempt: QueryAttempt, cited: Sequence[Cited], index: FactIndex
) -> Query:
    """With a cell in place of each name that was in doubt."""
    if isinstance(query, Infix):
        sides = (with_pins(own, attempt, cited, index) for own in (query.left, query.right))
        return Infix(query.symbol, *sides)
    if isinstance(query, Call):
        arguments = tuple(with_pins(own, attempt, cited, index) for own in query.arguments)
        if query.function in ("of", "within", "basis"):
            was_name = isinstance(query.arguments[0], Name | Text)
            if was_name and isinstance(arguments[0], Call):
                return arguments[0]  # the cell says all that they did
        return Call(query.function, arguments)
    key, *others = attempt.nodes.get(id(query)) or [None]
    binding = attempt.bindings.get(key)
    if others or not (key and binding and (binding.is_doubtful or attempt.ranks.get(key))):
        return query
    line = attempt.lines[key]
    used = [own for own in line if any(own[1:] == other[1:] for other in cited)]
    now = [own for own in line if attempt.sized(attempt.root).holds(own.fact)]
    return pin_of(([own for own in used if own in now] or now or used or line)[0], index)


def nearby(cited: Cited, index: FactIndex) -> Nearby:
    fact = cited.fact
    return Nearby(
        label=fact.label,
        column=fact.column,
        section=fact.section or fact.title or fact.heading,
        page=fact.page,
        period=period_name(fact),
        printed=fact.printed,
        value=fact.value,
        unit=str(fact.printed_unit),
        source=fact.source,
        query=query_text(pin_of(cited, index)),
        file=cited.file,
        fact=cited.position,
    )


def _words(cited: Cited) -> tuple[str, ...]:
    fact = cited.fact
    return fact.label, fact.printed, fact.source, fact.column or period_name(fact) or ""


def _fitting(words: Sequence[str], index: FactIndex) -> list[Cited]:
    return [own for own in index.labelled(words[:1]) if _words(own)[: len(words)] == tuple(words)]


def _meaning(cited: Cited) -> object:
    return cited.fact.value, span_of(cited.fact)
