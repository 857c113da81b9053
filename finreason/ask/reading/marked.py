"""What the reader trains on: questions whose names, periods and numbers are marked, with queries.

    Did [m1 revenue] grow by more than [n1 5%] in [p1 2024]? ||| at(growth(m1) > n1, p1)

A query is in the query language with marks for its words, and may use the forms of `_NOTATION`.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from finreason.ask.reading.likeness import are_alike
from finreason.ask.reading.terms import key_of
from finreason.ask.reading.times import PREVIOUS_YEAR, START_OF_YEAR, Time, completed, find_times
from finreason.ask.reading.words import NUMBER, PLAIN, TIME, Word, plain_text, read_words
from finreason.models.tagger.tagger import ANOTHER_COMPANY, BEGINS, INSIDE, OTHER, USED
from finreason.rules.queries.parser import parse_query
from finreason.rules.queries.tree import (
    NEGATIVE,
    Call,
    Constant,
    Infix,
    Name,
    Query,
    Text,
    call,
    rewritten,
)

MARK = re.compile(r"\[([mpn]\d+|co|fmt) ([^\]]*)\]")

_LOOKS_BACK = re.compile(r"\b(?:prior|change|growth|opening)\(")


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
        names = [
            re.escape(plain_text(words))
            for name, words in MARK.findall(self.marked)
            if name == "co"
        ]
        return (
            re.compile(rf"(?<!\w)(?:{'|'.join(sorted(names, key=len, reverse=True))})(?!\w)")
            if names
            else None
        )

    def tagged(self, knows_company: bool = True) -> tuple[list[Word], str]:
        text, spans, reached = self.text, [], 0
        for match in MARK.finditer(self.marked):
            said = plain_text(match[2])
            about = len(plain_text(MARK.sub(r"\2", self.marked[: match.start()])))
            if (start := text.find(said, max(reached, about - 2))) >= 0:
                spans.append((start, reached := start + len(said), match[1]))
        spans += self._repeats(spans)
        words, tags, last = read_words(text, self.company if knows_company else None), "", None
        asking = {
            own.sentence
            for own in words
            for start, _, name in spans
            if name[0] == "m" and own.start == start
        }
        for word in words:
            span = next((own for own in spans if own[0] < word.end and word.start < own[1]), None)
            kind = span[2][0] if span else ""
            if kind == "m":
                tags += INSIDE if span == last else BEGINS
            elif word.kind in (TIME, NUMBER):
                is_one = word.meaning == "1" and re.search(r"\bone\b", self.notation)
                is_said = (
                    word.sentence in asking
                    and _is_relative(word)
                    and _LOOKS_BACK.search(self.notation)
                )
                tags += USED if kind in ("p", "n") or is_one or is_said else OTHER
            else:
                tags += ANOTHER_COMPANY if kind == "c" and word.kind == PLAIN else OTHER
            last = span
        return words, tags

    def _repeats(self, spans: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
        """A formula's second use of a name is not marked, and is a name all the same."""
        text, found = self.text, []
        for start, end, name in spans:
            uses = len(re.findall(rf"(?<!of\()\b{name}\b", self.notation)) if name[0] == "m" else 0
            later = [
                own.span()
                for own in re.finditer(rf"\b{re.escape(text[start:end])}\b", text, re.IGNORECASE)
            ]
            later = [
                own
                for own in later
                if own[0] > start and not any(a < own[1] and own[0] < b for a, b, _ in spans)
            ]
            found += [(*own, name) for own in later[: max(uses - 1, 0)]]
        return found

    @property
    def query(self) -> Query | None:
        """None where the question asks for words."""
        if self.notation == "words":
            return None
        marks = self.marks
        return rewritten(parse_query(self.notation), lambda node: _translated(node, marks))

    def meaning(self) -> Callable[[Query], bool]:
        """Says whether a query means what this question does."""
        names = [words for name, words in self.marks.items() if name[0] == "m"]
        return partial(are_alike, frozenset().union(*map(key_of, names)), self.query)


def _is_relative(word: Word) -> bool:
    """Such a period goes unmarked where the query has a function that says it."""
    said = word.meaning.periods if isinstance(word.meaning, Time) else ()
    return any(own in (PREVIOUS_YEAR, START_OF_YEAR) for own in said)


def _time(words: Query) -> Time:
    found = [own for _, _, own in find_times(words.words)] if isinstance(words, Text) else []
    periods = tuple(period for own in found for period in own.periods)
    return next((own for own in found if own.stretch), Time())._replace(periods=periods)


def _periods(*marks: Query) -> list[str]:
    return [
        own.replace("last year", "latest year")
        for own in completed([period for own in marks for period in _time(own).periods])
    ]


def _at(figure: Query, mark: Query) -> Query:
    time, periods = _time(mark), _periods(mark)
    figure = call("ttm", figure) if time.stretch == "ttm" else figure
    return call("at", figure, periods[-1]) if periods else figure


def _over(mark: Query) -> Query:
    time, periods = _time(mark), _periods(mark)
    if time.stretch == "last" and len(periods) < 2:
        return call(f"{time.unit}s", time.length)
    if time.stretch == "next":
        return call(f"{time.unit}s", f"next {time.unit}", f"{time.length} {time.unit}s later")
    return (
        call("quarters" if "Q" in "".join(periods) else "years", *periods)
        if time.stretch == "range"
        else call("periods", *periods)
    )


def _between(function: str) -> Callable[..., Query]:
    def translated(figure: Query, *marks: Query) -> Query:
        time = _time(marks[0])
        if time.stretch == "last" and not time.periods:
            return call(function, figure, f"{time.length} {time.unit}s earlier")
        return call(function, figure, *_periods(*marks))

    return translated


def _members(figure: Query, group: Query) -> Query:
    unit = group.words.lower().split()[-1].rstrip("s") if isinstance(group, Text) else ""
    return call(
        "by", figure, call(f"{unit}s") if unit in ("year", "quarter") else call("parts", group)
    )


_NOTATION: dict[str, Callable[..., Query]] = {
    **{
        name: (lambda a, b, symbol=symbol: Infix(symbol, a, b))
        for name, symbol in {"add": "+", "sub": "-", "mul": "*", "div": "/", "greater": ">"}.items()
    },
    "at": _at,
    "neg": lambda figure: call(NEGATIVE, figure),
    **{f"{name}_between": _between(name) for name in ("change", "growth")},
    **dict.fromkeys(("cagr", "cagr_over"), _between("cagr")),
    "over": _over,
    "since": lambda mark: Text(_periods(mark)[-1].replace("latest year", PREVIOUS_YEAR)),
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
        return (
            Constant(str(numbers[0].meaning))
            if node.name[0] == "n" and numbers
            else Text(marks[node.name])
        )
    if isinstance(node, Call) and node.function in _NOTATION:
        return _NOTATION[node.function](*node.arguments)
    return node
