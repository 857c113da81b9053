"""Puts a figure that the user picked into a query, in place of one that is wrong or missing."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from finreason.ask.executing.executor import Executor
from finreason.ask.executing.fact_index import Cited
from finreason.ask.executing.failures import MissingError
from finreason.ask.executing.naming import known_name
from finreason.ask.executing.pins import pin_of
from finreason.ask.executing.spans import period_name
from finreason.core.errors import InputError
from finreason.core.report_facts import PERCENT
from finreason.rules.finance.wording import words_of
from finreason.rules.queries.describing import in_words
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.tree import (
    Call,
    Infix,
    Name,
    Query,
    QueryError,
    Text,
    call,
    nodes_of,
    rewritten,
)

_MEASURES_DEEP = 3
_CHOOSING = {"at", "prior", "of", "whole", "basis", "within", "cell", "guess", "opening", "closing"}
_SHOWING = {"percent", "ratio", "money", "number", "scale", "round"}


def with_missing_figure(executor: Executor, query: Query, picked: Cited) -> Query:
    """For a query that was declined. The figure is the answer itself only if it can be."""
    pin, forms = pin_of(picked, executor.index), _spelled_out(query, executor.measures)
    is_rate = picked.fact.unit == PERCENT
    if is_rate and any(map(_gives_a_rate, nodes_of(query))):
        return pin
    # A rate may stand for a whole measure, and an amount is rather one of its parts.
    for form in forms if is_rate else forms[::-1]:
        for changed in _replacements(form, pin, picked, executor.measures):
            if picked in _cited(executor, changed):
                return changed
    if all(_only_looks_up(own) for own in nodes_of(forms[-1])) or is_rate:
        return pin
    raise _misfit(picked)


def with_other_figure(executor: Executor, query: Query, wrong: Cited, picked: Cited) -> Query:
    """The picked line replaces the wrong one in every period, or else just that one figure."""
    index, others = executor.index, _cited(executor, query) - {wrong}
    if not others:
        with suppress(InputError):
            return with_missing_figure(executor, query, picked)
    pin = pin_of(picked, index)
    ways: list[tuple[Query, Query, set[Cited]]] = [(query, pin, others - {*index.line_of(wrong)})]
    # A cell sets the period of a query that names none, so the others' period is spelled out.
    if period := period_name(picked.fact):
        theirs = sorted(filter(None, {period_name(own.fact) for own in others}), reverse=True)
        ways += [(call("at", query, own), call("at", pin, period), others) for own in theirs[:2]]
    for whole, replacement, kept in ways:
        for form in _spelled_out(whole, executor.measures):
            for changed in _replacements(form, replacement, wrong, executor.measures):
                cited = _cited(executor, changed)
                if cited >= kept | {picked} and (wrong not in cited or wrong == picked):
                    return changed
    raise _misfit(picked)


def _spelled_out(query: Query, measures: Mapping[str, Measure]) -> list[Query]:
    """The query, then with each measure's formula in place of its name, and so on."""

    def formula(node: Query) -> Query:
        name = known_name(node.words, measures) if isinstance(node, Text) else None
        measure = measures.get(node.name if isinstance(node, Name) else name or "")
        if not (measure and measure.names):
            return node
        return call("percent", measure.formula) if measure.unit == "%" else measure.formula

    forms = [query]
    for _ in range(_MEASURES_DEEP):
        forms.append(rewritten(forms[-1], formula))
    return list(dict.fromkeys(forms))


def _replacements(
    query: Query, replacement: Query, like: Cited, measures: Mapping[str, Measure]
) -> Iterator[Query]:
    """With each name replaced in turn, first that which is most like a figure's label."""
    label = words_of(like.fact.label)

    def likeness(leaf: Query) -> int:
        return len(words_of(in_words(leaf, measures)) & label)

    leaves = dict.fromkeys(filter(_names_a_figure, nodes_of(query)))
    for leaf in sorted(leaves, key=likeness, reverse=True):
        yield rewritten(query, lambda node: replacement if node == leaf else node)  # noqa: B023


def _cited(executor: Executor, query: Query) -> set[Cited]:
    """Nothing, if the query fails, as it does where a period's words were replaced."""
    try:
        return set(executor.run_surely(query).cited)
    except (MissingError, QueryError):
        return set()


def _names_a_figure(node: Query) -> bool:
    return node.function == "cell" if isinstance(node, Call) else isinstance(node, Name | Text)


def _gives_a_rate(node: Query) -> bool:
    if isinstance(node, Call):
        return node.function in ("growth", "cagr")
    return isinstance(node, Infix) and node.symbol == "/"


def _only_looks_up(node: Query) -> bool:
    if isinstance(node, Call):
        return node.function in _CHOOSING | _SHOWING
    return not isinstance(node, Infix)


def _misfit(picked: Cited) -> InputError:
    return InputError(
        f'The {picked.fact.printed} of "{picked.fact.label}" does not fit this calculation. '
        "Pick it for the period asked about, use it as the whole answer, or edit the query."
    )
