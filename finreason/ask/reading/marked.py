"""Questions whose names, periods and numbers are marked, each with its query. The reader trains on them.

    Did [m1 revenue] grow by more than [n1 5%] in [p1 2024]? ||| at(growth(m1) > n1, p1)

A query is in the query language, with marks for its words, or in the notation of `_NOTATION`.
"""

import re
import zlib
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from finreason.ask.reading.tagging import ANOTHER_COMPANY, BEGINS, INSIDE, OTHER, USED
from finreason.ask.reading.terms import key_of
from finreason.ask.reading.times import Time, completed, find_times
from finreason.ask.reading.words import NUMBER, PLAIN, TIME, Word, plain_text, read_words
from finreason.core.numbers import literal_value
from finreason.core.periods import Period
from finreason.rules.queries.parser import parse_query
from finreason.rules.queries.periods import Landmark, Shift, named_period
from finreason.rules.queries.tree import NEGATIVE, Call, Constant, Infix, Name, Query, QueryError, Text, call, rewritten

MARK = re.compile(r"\[([mpn]\d+|co|fmt) ([^\]]*)\]")


class MarkedQuestion(NamedTuple):
    marked: str
    notation: str

    @classmethod
    def of(cls, line: str) -> "MarkedQuestion":
        marked, _, notation = line.partition(" ||| ")
        return cls(marked, notation.strip())

    @property
    def text(self) -> str:
        return plain_text(MARK.sub(r"\2", self.marked))

    @property
    def marks(self) -> dict[str, str]:
        return {name: plain_text(words) for name, words in MARK.findall(self.marked)}

    @property
    def company(self) -> re.Pattern[str] | None:
        names = [re.escape(plain_text(words)) for name, words in MARK.findall(self.marked) if name == "co"]
        return re.compile(rf"(?<!\w)(?:{'|'.join(sorted(names, key=len, reverse=True))})(?!\w)") if names else None

    def tagged(self, knows_company: bool = True) -> tuple[list[Word], str]:
        text, spans, reached = self.text, [], 0
        for match in MARK.finditer(self.marked):
            words = plain_text(match[2])
            about = len(plain_text(MARK.sub(r"\2", self.marked[: match.start()])))
            if (start := text.find(words, max(reached, about - 2))) >= 0:
                spans.append((start, reached := start + len(words), match[1]))
        spans += self._repeats(spans)
        words, tags, last = read_words(text, self.company if knows_company else None), "", None
        for word in words:
            span = next((own for own in spans if own[0] < word.end and word.start < own[1]), None)
            kind = span[2][0] if span else ""
            if kind == "m":
                tags += INSIDE if span == last else BEGINS
            elif word.kind in (TIME, NUMBER):
                is_one = word.meaning == "1" and re.search(r"\bone\b", self.notation)
                tags += USED if kind in ("p", "n") or is_one else OTHER
            else:
                tags += ANOTHER_COMPANY if kind == "c" and word.kind == PLAIN else OTHER
            last = span
        return words, tags

    def _repeats(self, spans: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
        """A formula's second use of a name is not marked, and is a name all the same."""
        text, found = self.text, []
        for start, end, name in spans:
            uses = len(re.findall(rf"(?<!of\()\b{name}\b", self.notation)) if name[0] == "m" else 0
            later = [own.span() for own in re.finditer(rf"\b{re.escape(text[start:end])}\b", text, re.IGNORECASE)]
            later = [own for own in later if own[0] > start and not any(a < own[1] and own[0] < b for a, b, _ in spans)]
            found += [(*own, name) for own in later[: max(uses - 1, 0)]]
        return found

    @property
    def query(self) -> Query | None:
        """None where the question asks for words."""
        if self.notation == "words":
            return None
        marks = self.marks
        return rewritten(parse_query(self.notation), lambda node: _translated(node, marks))

    def means(self, query: Query) -> bool:
        """Whether a query has the same value, when each figure has one made up from its words."""
        wanted = self.query
        marked = frozenset().union(*(key_of(words) for name, words in self.marks.items() if name[0] == "m"))
        try:
            values = [_Pretence(marked).value(own, frozenset(), _NOW) for own in (query, wanted) if own]
        except (QueryError, ArithmeticError, TypeError, ValueError):
            return False
        return len(values) == 2 and abs(values[0] - values[1]) <= 1e-9 * abs(values[1])


def _time(words: Query) -> Time:
    found = [own for _, _, own in find_times(words.words)] if isinstance(words, Text) else []
    periods = tuple(period for own in found for period in own.periods)
    return next((own for own in found if own.stretch), Time())._replace(periods=periods)


def _periods(*marks: Query) -> list[str]:
    return [own.replace("last year", "latest year") for own in completed([period for own in marks for period in _time(own).periods])]


def _at(figure: Query, mark: Query) -> Query:
    time, periods = _time(mark), _periods(mark)
    figure = call("ttm", figure) if time.stretch == "ttm" else figure
    return call("at", figure, periods[-1]) if periods else figure


def _over(mark: Query) -> Query:
    time, periods = _time(mark), _periods(mark)
    if time.stretch == "last" and len(periods) < 2:
        return call(f"{time.unit}s", time.count)
    if time.stretch == "next":
        return call(f"{time.unit}s", f"next {time.unit}", f"{time.count} {time.unit}s later")
    return call("quarters" if "Q" in "".join(periods) else "years", *periods) if time.stretch == "range" else call("periods", *periods)


def _between(function: str) -> Callable[..., Query]:
    def translated(figure: Query, *marks: Query) -> Query:
        time = _time(marks[0])
        if time.stretch == "last" and not time.periods:
            return call(function, figure, f"{time.count} {time.unit}s earlier")
        return call(function, figure, *_periods(*marks))

    return translated


def _members(figure: Query, group: Query) -> Query:
    unit = group.words.lower().split()[-1].rstrip("s") if isinstance(group, Text) else ""
    return call("by", figure, call(f"{unit}s") if unit in ("year", "quarter") else call("parts", group))


_NOTATION: dict[str, Callable[..., Query]] = {
    **{name: (lambda a, b, symbol=symbol: Infix(symbol, a, b)) for name, symbol in {"add": "+", "sub": "-", "mul": "*", "div": "/", "greater": ">"}.items()},
    "at": _at,
    "neg": lambda figure: call(NEGATIVE, figure),
    **{f"{name}_between": _between(name) for name in ("change", "growth")},
    **dict.fromkeys(("cagr", "cagr_over"), _between("cagr")),
    "over": _over,
    "mean_over": lambda figure, mark: call("mean", call("by", figure, _over(mark))),
    "sum_over": lambda figure, mark: call("sum", call("by", figure, _over(mark))),
    "which_top": lambda figure, group: call("which", call("top", _members(figure, group))),
    "which_bottom": lambda figure, group: call("which", call("bottom", _members(figure, group))),
    "max_of": lambda figure, group: call("max", _members(figure, group)),
    "min_of": lambda figure, group: call("min", _members(figure, group)),
    "pick_top": lambda *figures: call("which", call("top", call("list", *figures))),
    "pick_bottom": lambda *figures: call("which", call("bottom", call("list", *figures))),
}


def _translated(node: Query, marks: dict[str, str]) -> Query:
    if isinstance(node, Name) and node.name in ("zero", "one"):
        return Constant(str(int(node.name == "one")))
    if isinstance(node, Name) and node.name in marks:
        numbers = [own for own in read_words(marks[node.name]) if own.kind == NUMBER]
        return Constant(str(numbers[0].meaning)) if node.name[0] == "n" and numbers else Text(marks[node.name])
    if isinstance(node, Call) and node.function in _NOTATION:
        return _NOTATION[node.function](*node.arguments)
    return node


_Moment = tuple[int, object]  # a count of quarters, and whatever else tells periods apart
_NOW: _Moment = (4 * 2100, None)


def _made_up(*key: object) -> float:
    return 1 + zlib.crc32(repr(key).encode()) / 2**32


class _Pretence:
    """Executes a query on no filing."""

    def __init__(self, marked: frozenset[str]) -> None:
        self._marked = marked

    def _moment(self, period: Query, now: _Moment) -> _Moment:
        named = named_period(period.words if isinstance(period, Text) else "")
        if isinstance(named, Shift):
            return now[0] + named.quarters, now[1]
        if isinstance(named, Landmark):
            return (now[0] - 4, None) if "start" in named.name else now
        quarter = (named.quarter or 4) - 4
        return 4 * (named.year or 2100) + quarter, (named.month, named.half, named.months) if named.month or named.half else None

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
            return {"+": left + right, "-": left - right, "*": left * right, "/": left / (right or 1e-9)}[query.symbol]
        return (left - right) * (1 if ">" in query.symbol else -1) + 100 * len(query.symbol)

    def _members(self, query: Query, part: frozenset[str], now: _Moment) -> list[float]:
        match query:
            case Call("list", figures):
                return [self.value(own, part, now) for own in figures]
            case Call("by", (figure, Call("among", names))):
                return [self.value(figure, part | (self._words(own) or set()), now) for own in names]
            case Call("by", (figure, Call("periods", periods))):
                return [self.value(figure, part, self._moment(own, now)) for own in periods]
            case Call("by", (figure, Call("years" | "quarters" as unit, (first, last)))):
                (start, _), (end, shape) = self._moment(first, now), self._moment(last, now)
                return [self.value(figure, part, (own, shape)) for own in range(start, end + 1, 4 if unit == "years" else 1)]
            case Call("by", (figure, Call(group, given))):
                named = [self._words(own) or frozenset({str(own)}) for own in given]
                return [self.value(figure, part.union({group, member}, *named), now) for member in "ab"]
        return [self.value(query, part, now)]

    def _call(self, function: str, arguments: Sequence[Query], part: frozenset[str], now: _Moment) -> float:
        inner, earlier = arguments[0], (now[0] - 4, now[1])
        if function in ("at", "prior"):
            return self.value(inner, part, self._moment(arguments[1], now) if function == "at" else earlier)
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
        members = self._members(inner, part, now)
        if function in ("sum", "mean", NEGATIVE):
            return sum(members) / {"sum": 1, "mean": len(members), NEGATIVE: -1}[function]
        return sum(members) * _made_up(function, arguments[1:])
