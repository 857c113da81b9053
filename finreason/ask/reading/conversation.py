"""The queries of a conversation so far: what they are about, and when."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from finreason.ask.reading.moments import is_shift, moment
from finreason.ask.reading.terms import key_of, names_of
from finreason.rules.finance.wording import Words
from finreason.rules.queries.tree import (
    NEGATIVE,
    Call,
    Constant,
    Infix,
    Name,
    Query,
    Text,
    call,
    nodes_of,
)

_SHOWING = ("round", "scale", "money", "number", "percent", "ratio", "abs")
_OF_ONE_FIGURE = ("of", "basis", "within", "cell", "guess", "number", "money", "abs")
_OVER_TIME = ("change", "growth", "cagr")


def bare_query(query: Query) -> Query:
    """Without what says how to show it."""
    while isinstance(query, Call) and query.function in _SHOWING:
        query = query.arguments[0]
    return query


def figure_of(query: Query) -> Query:
    """Without the periods around it."""
    while isinstance(query, Call) and query.function in ("at", *_SHOWING):
        query = query.arguments[0]
    return query


def period_of(query: Query) -> str | None:
    """The period that a query is for: the later, of a change."""
    match query:
        case Call("at", (_, Text(period))):
            return period
        case Call(function, (_, _, Text(period))) if function in _OVER_TIME:
            return period
        case Call(function, (inner, *_)) if function in (NEGATIVE, "basis", "within", *_SHOWING):
            return period_of(inner)
        case Infix(_, left, _):
            return period_of(left)
    return None


def in_period(query: Query, period: str, before: str | None) -> Query:
    """The query for another period. A relative one counts from the query's, or from `before`."""
    figure = figure_of(query)
    if isinstance(figure, Call) and figure.function in _OVER_TIME[:2]:
        figure = call(figure.function, figure.arguments[0])
    if not is_shift(period):
        return call("at", figure, period)
    if isinstance(query, Call) and query.function == "at":
        return Call("at", (in_period(query.arguments[0], period, None), query.arguments[1]))
    moved = call("at", figure, period)
    return call("at", moved, start) if (start := period_of(query) or before) else moved


def _is_one_figure(query: Query) -> bool:
    if isinstance(query, Call) and query.function in _OF_ONE_FIGURE:
        return query.function == "cell" or _is_one_figure(query.arguments[0])
    return isinstance(query, Text | Name)


def _figures(query: Query) -> Iterator[Query]:
    if _is_one_figure(query):
        yield query
    elif isinstance(query, Infix):
        yield from (*_figures(query.left), *_figures(query.right))
    elif (
        isinstance(query, Call) and query.arguments and not isinstance(query.arguments[0], Constant)
    ):
        yield from _figures(query.arguments[0])


def _words_of(figure: Query) -> Words:
    if isinstance(figure, Call) and figure.function == "cell":
        figure = figure.arguments[0]
    names = [own.name.replace("_", " ") for own in nodes_of(figure) if isinstance(own, Name)]
    return key_of(" ".join((*names, *names_of(figure))))


def _is_movement(query: Query) -> bool:
    figure = figure_of(query)
    if isinstance(figure, Call):
        return figure.function == "change" or (
            figure.function == NEGATIVE and _is_movement(figure.arguments[0])
        )
    return isinstance(figure, Infix) and figure.symbol == "-"


class Conversation:
    def __init__(self, turns: Sequence[Query]) -> None:
        self.turns = list(turns)

    @cached_property
    def figures(self) -> list[Query]:
        """Each that was named, the last turn's first."""
        return list(dict.fromkeys(own for turn in self.turns[::-1] for own in _figures(turn)))

    @property
    def subject(self) -> Query:
        return self.figures[0] if self.figures else self.turns[-1]

    @property
    def period(self) -> str | None:
        periods = (period_of(own) for own in self.turns[::-1])
        return next((own for own in periods if own and not is_shift(own)), None)

    @property
    def has_just_moved(self) -> bool:
        """A change was worked out, and since then at most one of its figures was looked up."""
        last, *before = self.turns[::-1]
        is_recalled = before and _is_movement(before[0]) and figure_of(last) in _figures(before[0])
        return _is_movement(last) or bool(is_recalled)

    @property
    def words(self) -> Words:
        return _words_of(self.subject)

    def called(self, name: str, is_pointed_at: bool = False) -> Query | None:
        """The figure that `that balance` points at, or whose name had these words and more."""
        key = key_of(name)
        is_enough = len(key) > 1 - is_pointed_at
        fitting = (own for own in self.figures if key <= _words_of(own))
        return next(
            (own for own in fitting if is_enough and (is_pointed_at or key != _words_of(own))), None
        )

    def listed(self, periods: Sequence[str], is_open: bool = False) -> list[Query]:
        """The figures that were just looked up, with the result before them if they are too few."""
        named = [in_period(self.subject, own, self.period) for own in periods]
        if len(named) > 1:
            return named
        found: list[Query] = []
        for turn in self.turns[::-1]:
            is_figure = _is_one_figure(figure_of(turn))
            if is_figure or len(found) + len(named) < 2:
                found.insert(0, turn)
            if not is_figure and (len(found) + len(named) > 1 or not is_open):
                break
        return list(dict.fromkeys(found + named))

    def movement(self, periods: Sequence[str]) -> Query | None:
        """The change or the difference that a question means, which names no figure."""
        if len(periods) == 2:
            return call("change", self.subject, *sorted(periods, key=moment))
        if self.has_just_moved and not (
            periods and _is_movement(self.turns[-1]) and periods[0] not in str(self.turns[-1])
        ):
            return next(own for own in self.turns[::-1] if _is_movement(own))
        if periods and self.period and periods[0] != self.period:
            ends = sorted((periods[0], self.period), key=moment)
            return (
                call("at", call("change", self.subject, periods[0]), self.period)
                if is_shift(periods[0])
                else call("change", self.subject, *ends)
            )
        pair = list(dict.fromkeys(self.turns[::-1]))[1::-1]
        if len(pair) < 2:
            return (
                call("at", call("change", self.subject), self.period)
                if self.period
                else call("change", self.subject)
            )
        dates = [period_of(own) for own in pair]
        if (
            figure_of(pair[0]) == figure_of(pair[1])
            and dates[0]
            and dates[1]
            and dates[0] != dates[1]
        ):
            pair.sort(key=lambda own: moment(period_of(own) or ""), reverse=True)
        return Infix("-", *pair)

    def referred_to(self, noun: str, year: str | None, is_result: bool) -> list[Query]:
        """What `that`, `this change` or `the 2023 value` may be, the likeliest first."""
        if year:
            return [call("at", self.subject, year)]
        turns = list(dict.fromkeys(self.turns[::-1]))
        results = [own for own in turns if not _is_one_figure(figure_of(own))]
        if is_result or not noun:
            return (results if is_result and results else turns)[:2]
        return (turns if noun == "total" else turns[:2][::-1] if not results else turns)[:2]
