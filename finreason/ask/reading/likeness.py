"""Whether two queries mean the same: they agree when each figure's value is a hash of its name."""

import zlib
from collections.abc import Sequence

from finreason.ask.reading.terms import key_of
from finreason.core.numbers import literal_value
from finreason.rules.finance.wording import Words
from finreason.rules.queries.periods import Landmark, Shift, named_period
from finreason.rules.queries.tree import (
    NEGATIVE,
    Call,
    Constant,
    Infix,
    Name,
    Query,
    QueryError,
    Text,
)

_Moment = tuple[int, object]  # a count of quarters, and whatever else tells periods apart
_NOW: _Moment = (4 * 2100, None)


def _made_up(*key: object) -> float:
    return 1 + zlib.crc32(repr(key).encode()) / 2**32


def are_alike(marked: Words, wanted: Query | None, query: Query) -> bool:
    """`marked` are the words that tell one figure from another."""
    try:
        values = [
            _MadeUpFiling(marked).value(own, frozenset(), _NOW) for own in (query, wanted) if own
        ]
    except (QueryError, ArithmeticError, TypeError, ValueError):
        return False
    return len(values) == 2 and abs(values[0] - values[1]) <= 1e-9 * abs(values[1])


class _MadeUpFiling:
    def __init__(self, marked: frozenset[str]) -> None:
        self._marked = marked

    def _moment(self, period: Query, now: _Moment) -> _Moment:
        named = named_period(period.words if isinstance(period, Text) else "")
        if isinstance(named, Shift):
            return now[0] + named.months // 3, now[1]
        if isinstance(named, Landmark):
            return (now[0] - 4, None) if "start" in named.name else now
        quarter = (named.quarter or 4) - 4
        return 4 * (named.year or 2100) + quarter, (
            named.month,
            named.half,
            named.months,
        ) if named.month or named.half else None

    def _words(self, query: Query) -> frozenset[str] | None:
        """Of one figure."""
        if isinstance(query, Call) and query.function == "of":
            head, part = map(self._words, query.arguments)
            return None if head is None or part is None else head | part
        return key_of(query.words) & self._marked if isinstance(query, Text) else None

    def value(self, query: Query, part: frozenset[str], now: _Moment) -> float:
        if isinstance(query, Constant):
            return literal_value(query.literal)
        if isinstance(query, Name):
            return _made_up(query.name)
        if (words := self._words(query)) is not None:
            return _made_up(sorted(words | part), now)
        if isinstance(query, Infix):
            return self._infix(query, part, now)
        assert isinstance(query, Call)
        return self._call(query.function, query.arguments, part, now)

    def _infix(self, query: Infix, part: frozenset[str], now: _Moment) -> float:
        left, right = (self.value(own, part, now) for own in (query.left, query.right))
        one, other = self._words(query.left), self._words(query.right)
        # Whether `Europe` is a line of its own, or a part of `revenue`, is for a filing to say.
        if one and other and one > other and query.symbol == "/":
            left = _made_up(sorted(one - other | part), now)
        if one and other and other > one and query.symbol == "-":
            right = _made_up(sorted(other - one | part), now)
        if query.symbol in ("+", "-", "*", "/"):
            return {
                "+": left + right,
                "-": left - right,
                "*": left * right,
                "/": left / (right or 1e-9),
            }[query.symbol]
        return (left - right) * (1 if ">" in query.symbol else -1) + 100 * len(query.symbol)

    def _members(self, query: Query, part: frozenset[str], now: _Moment) -> list[float]:
        match query:
            case Call("list", figures):
                return [self.value(own, part, now) for own in figures]
            case Call("by", (figure, Call("among", names))):
                return [
                    self.value(figure, part | (self._words(own) or set()), now) for own in names
                ]
            case Call("by", (figure, Call("periods", periods))):
                return [self.value(figure, part, self._moment(own, now)) for own in periods]
            case Call("by", (figure, Call("years" | "quarters" as unit, (first, last)))):
                (start, _), (end, shape) = self._moment(first, now), self._moment(last, now)
                return [
                    self.value(figure, part, (own, shape))
                    for own in range(start, end + 1, 4 if unit == "years" else 1)
                ]
            case Call("by", (figure, Call(group, given))):
                given = () if (group, given) == ("quarters", (Constant("4"),)) else given
                named = [self._words(own) or frozenset({str(own)}) for own in given]
                return [
                    self.value(figure, part.union({group, member}, *named), now) for member in "ab"
                ]
        return [self.value(query, part, now)]

    def _call(
        self, function: str, arguments: Sequence[Query], part: frozenset[str], now: _Moment
    ) -> float:
        inner, earlier = arguments[0], (now[0] - 4, now[1])
        if function in ("at", "prior"):
            return self.value(
                inner, part, self._moment(arguments[1], now) if function == "at" else earlier
            )
        if function in ("basis", "percent"):
            return self.value(inner, part, now)
        if function == "of":
            return self.value(inner, part | (self._words(arguments[1]) or set()), now)
        if function in ("change", "growth", "cagr"):
            end = self._moment(arguments[2], now) if len(arguments) > 2 else now
            base = self._moment(arguments[1], end) if len(arguments) > 1 else earlier
            new, old = self.value(inner, part, end), self.value(inner, part, base)
            return {"change": new - old, "growth": new / old - 1, "cagr": new / old - 7}[function]
        if function in ("opening", "average"):
            old = self.value(inner, part, earlier)
            return old if function == "opening" else (old + self.value(inner, part, now)) / 2
        if function in ("by", "list"):
            return 13 * sum(self._members(Call(function, tuple(arguments)), part, now))
        if function == "mean" and len(arguments) > 1:
            return sum(self.value(own, part, now) for own in arguments) / len(arguments)
        members = self._members(inner, part, now)
        if function in ("sum", "mean", NEGATIVE):
            return sum(members) / {"sum": 1, "mean": len(members), NEGATIVE: -1}[function]
        return sum(members) * _made_up(function, arguments[1:])
