"""The ways in which a question's names and numbers can combine, found bottom up on a chart.

Any two neighbouring parts may be joined by an operation that a cue between or beside them allows.
Learned weights on those cues and words say which way is likeliest, and so settle precedence.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from finreason.ask.reading.drafts import Draft, Weights, best, score_of
from finreason.ask.reading.joining import EITHER, MEAN, combined, is_figure, right_sides
from finreason.ask.reading.layout import NAME, Layout, cues_of, tokens_of
from finreason.ask.reading.terms import Terms
from finreason.ask.reading.times import Time, completed
from finreason.ask.reading.words import NUMBER, Word
from finreason.rules.queries.tree import (
    COMPARISONS,
    Call,
    Constant,
    Text,
    call,
)

MOST_OPERANDS = 14


class _Join(NamedTuple):
    symbol: str
    cues: str  # any of these kinds allows it, and it answers to them all
    is_reversible: bool = False


_JOINS = {
    "of": _Join("of", "", True),
    "add": _Join("+", "plus sum and"),
    "subtract": _Join("-", "minus without difference more less", True),
    "add back": _Join("+", "without plus"),  # a profit without a cost
    "mean of two": _Join(MEAN, "average"),
    "multiply": _Join("*", "times"),
    "divide": _Join("/", "over per ratio against share makes_up percent", True),
    "more": _Join(">", "more rise"),
    "less": _Join("<", "less fall"),
    "at least": _Join(">=", "at_least"),
    "at most": _Join("<=", "at_most"),
    "either": _Join(EITHER, "or and against"),
}
_ON_ONE_PART = {
    "average": "average",
    "opening": "opening",
    "change": "change rise",
    "growth": "growth rise",
}
# Without a cost, a profit is larger; without a gain, smaller.
A_PROFIT = re.compile(
    r"\b(?:profit|(?:operating|net|pre-?tax) income"
    r"|income (?:before|from)|earnings|result|ebit\w*|margin)\b",
    re.IGNORECASE,
)
_A_GAIN = re.compile(r"\b(?:gains?|benefits?|credits?|income)\b", re.IGNORECASE)
_OF_A_BALANCE = frozenset({"average", "opening", "closing"})
_SYMBOLS_LOOSEST_FIRST = (("plus", "minus", "without"), ("over", "times", "per"))


class Chart:
    def __init__(
        self,
        layout: Layout,
        operands: Sequence[int],
        terms: Terms,
        weights: Weights,
        breadth: int,
        own_times: bool = False,
    ) -> None:
        """`own_times` gives each period to the operand beside it."""
        self._layout, self._terms, self._weights = layout, terms, weights
        self._operands = list(operands)
        words = layout.words
        edges = [-1, *operands, len(words)]
        self._gaps = [words[a + 1 : b] for a, b in pairwise(edges)]
        self._gaps[0] = [
            own for own in self._gaps[0] if own.sentence == words[operands[0]].sentence
        ]
        self._gaps[-1] = [
            own for own in self._gaps[-1] if own.sentence == words[operands[-1]].sentence
        ]
        self._times = self._own_times() if own_times else {}
        self._width = breadth * (10 if len(operands) <= 3 else 6 if len(operands) <= 6 else 3)

    def drafts(self) -> list[Draft]:
        count = len(self._operands)
        cells: dict[tuple[int, int], list[Draft]] = {}
        for size in range(1, count + 1):
            for start in range(count - size + 1):
                end = start + size
                found = [self._leaf(start)] if size == 1 else []
                for split in range(start + 1, end):
                    found += self._joined(start, split, end, cells[start, split], cells[split, end])
                found = best(found, self._width)
                if size < count:
                    found += self._wrapped(start, end, found[:3])
                if size == 1 and start in self._times:
                    found = [
                        dated for own in found for dated in self._dated(own, self._times[start])
                    ]
                cells[start, end] = best(found, self._width)
        return cells[0, count]

    def _leaf(self, place: int) -> Draft:
        word = self._layout.words[self._operands[place]]
        return Draft(Constant(str(word.meaning)) if word.kind == NUMBER else Text(word.text))

    def _type(self, start: int, end: int) -> str:
        word = self._layout.words[self._operands[start]]
        if end - start > 1 or word.kind != NAME:
            return "several" if end - start > 1 else "number"
        if A_PROFIT.search(word.text):
            return "profit"
        if _A_GAIN.search(word.text):
            return "gain"
        return (
            "known"
            if self._terms.known(word.text)
            else "proper"
            if word.text[0].isupper() and word.start
            else "other"
        )

    def _joined(
        self, start: int, split: int, end: int, lefts: list[Draft], rights: list[Draft]
    ) -> Iterator[Draft]:
        between = self._gaps[split]
        is_whole = end == len(self._operands) and start < 2  # as in `the gap in X between A and B`
        around = cues_of(between) | cues_of(self._gaps[start]) | cues_of(self._gaps[end])
        allowing = (around | self._layout.cues if is_whole else around) | self._layout.implied
        types = f"{self._type(start, split)} {self._type(split, end)}"
        evidence, breaks_brackets = self._evidence(start, split, end, types)
        tightness = _tightness(between)
        for name, join in _JOINS.items():
            if not self._allows(name, allowing, types):
                continue
            for is_reversed in (False, True)[: 1 + join.is_reversible]:
                way = f"{name}{' reversed' * is_reversed}"
                labels = (way, f"any {name}") if join.is_reversible else (way,)
                shared = tuple(f"{label}|{own}" for label in labels for own in evidence)
                shared += ("cue elsewhere",) * (
                    not around.intersection(join.cues.split()) and name != "of"
                )
                shared += ("breaks brackets",) * breaks_brackets
                score = score_of(shared, self._weights)
                explained = frozenset(join.cues.split())
                for left, right in product(lefts, rights):
                    nested = (
                        *_nesting(way, "left", left, tightness),
                        *_nesting(way, "right", right, tightness),
                    )
                    for second, more in right_sides(join.symbol, left.query, right.query, between):
                        sides = (second, left.query) if is_reversed else (left.query, second)
                        if (query := combined(join.symbol, *sides)) is not None:
                            yield Draft(
                                query,
                                left.score
                                + right.score
                                + score
                                + score_of(nested + more, self._weights),
                                left.features + right.features + shared + nested + more,
                                left.explained | right.explained | explained,
                                (*left.operations, *right.operations, name),
                                tightness=tightness,
                            )

    def _allows(self, name: str, cues: frozenset[str], types: str) -> bool:
        join, has_number = _JOINS[name], "number" in types
        if join.symbol in COMPARISONS and not (
            self._layout.asks_whether or self._layout.cues & {"which", "count"}
        ):
            return False
        if name in ("of", "either", "add back", "mean of two") and has_number:
            return False
        is_implied = name == "of" or (name == "multiply" and has_number)
        is_implied |= name == "divide" and self._layout.display.kind == "percent"
        if name == "add back":
            return "without" in cues
        return is_implied or bool(cues.intersection(join.cues.split()))

    def _evidence(self, start: int, split: int, end: int, types: str) -> tuple[list[str], bool]:
        """The features of any join here, and whether it would cut through a bracket."""
        lead, between, trail = self._gaps[start], self._gaps[split], self._gaps[end]
        size = "two" if len(self._operands) == 2 else "more"
        middle = [own for own in tokens_of(between) if not own.startswith("<time")]
        before, after = (
            ["^", "^", *(own for own in tokens_of(lead) if not own.startswith("<time"))],
            [*tokens_of(trail), "$"],
        )
        link = middle[-1] if middle else ""
        is_first, is_last = start == 0, end == len(self._operands)
        inner = sorted(cues_of(between))
        evidence = [
            "",
            f"types {types}",
            f"link {link}",
            f"link {link} {types}",
            f"opens {middle[:1]}",
            f"size {size}",
        ]
        evidence += [f"around {kind} {types}" for kind in cues_of([*lead, *between]) & {"without"}]
        evidence += [f"between {kind}" for kind in inner] + [
            f"between {kind} {link}" for kind in inner
        ]
        evidence += [f"between word {token}" for token in dict.fromkeys(middle[:4] + middle[-4:])]
        evidence += [f"just {middle}"] if len(middle) <= 3 else []
        evidence += [
            f"after {before[-1]}",
            f"after {before[-2]} {before[-1]}",
            f"after {before[-1]} {link}",
            f"before {after[0]}",
        ]
        for kind in sorted(cues_of(lead if is_first else lead[-5:])):
            evidence += [
                f"lead {kind} {is_first}",
                f"lead {kind} {link}",
                f"lead {kind} after {before[-1]}",
            ]
        for kind in sorted(cues_of(trail)) if is_last else ():
            evidence += [f"trail {kind}", f"trail {kind} {link}"]
        for kind in sorted(cues_of(self._gaps[0])) if is_last and start == 1 else ():
            evidence += [f"first lead {kind}", f"first lead {kind} {link} after {before[-1]}"]
        if is_first and is_last:
            evidence += [f"whole {self._layout.asks_whether}", f"whole {self._layout.display.kind}"]
            evidence += [f"lead word {token}" for token in dict.fromkeys(before[2:][-6:])]
        inside = [own for gap in self._gaps[start + 1 : end] for own in gap]
        return evidence, _breaks_brackets(inside, lead, trail)

    def _wrapped(self, start: int, end: int, drafts: list[Draft]) -> Iterator[Draft]:
        """`Average inventory`, and `revenue growth`, as one side of a calculation."""
        lead, trail = self._gaps[start][-9:], self._gaps[end][:2]
        for function, kinds in _ON_ONE_PART.items():
            for side, words in (("lead", lead[::-1]), ("trail", trail)):
                distance = next(
                    (n for n, own in enumerate(words) if own.cues.intersection(kinds.split())), None
                )
                if distance is None:
                    continue
                features = [
                    f"part {function} {side}",
                    f"part {function} {side} {min(distance, 4)}",
                    f"part {function} {words[distance].text.lower()}",
                    f"part {side} first {start == 0} {function}",
                    f"part over {min(end - start, 2)}",
                    f"part with {function} {sorted(cues_of(words) & _OF_A_BALANCE)}",
                ]
                explains = f"{kinds} opening" if function == "average" else f"{kinds} yearly"
                for draft in drafts:
                    if is_figure(draft.query):
                        yield draft.then(
                            function, call(function, draft.query), features, self._weights, explains
                        )._replace(tightness=9)

    def _own_times(self) -> dict[int, list[str]]:
        words, owned = self._layout.words, dict[int, list[str]]()
        for place in self._layout.times:
            time = words[place].meaning
            assert isinstance(time, Time)
            later = [n for n, own in enumerate(self._operands) if own > place]
            leads = later and all(
                own.text in ("'s", "'") or own.cues & {"average", "opening", "closing", "sum"}
                for own in words[place + 1 : self._operands[later[0]]]
            )
            owner = (
                later[0]
                if leads or len(later) == len(self._operands)
                else len(self._operands) - len(later) - 1
            )
            owned.setdefault(owner, []).extend(completed(list(time.periods)))
        return owned

    def _dated(self, draft: Draft, periods: list[str]) -> Iterator[Draft]:
        query = draft.query
        if isinstance(query, Constant):
            return
        if len(periods) == 1:
            yield draft._replace(query=call("at", query, periods[0]))
        elif (
            len(periods) == 2
            and isinstance(query, Call)
            and query.function in ("average", "change")
        ):
            yield draft._replace(query=call("at", query, max(periods, key=lambda own: own[-4:])))


def _tightness(between: Sequence[Word]) -> int:
    """A full stop parts more than a comma, and that more than `plus`, `over` or `of`."""
    marks = {own.text.lower() for own in between}
    if marks & {".", "?", ";", "then", ":"}:
        return 0
    cues = cues_of(between)
    if "," in marks and len(marks) > 1 and marks != {",", "and"}:
        return 1
    if (
        cues & {"more", "less", "share", "makes_up", "percent", "against"}
        and not cues & {"over", "minus"}
        and not marks <= {"from", "on", "the"}
    ):
        return 2
    levels = [3 + n for n, kinds in enumerate(_SYMBOLS_LOOSEST_FIRST) if cues.intersection(kinds)]
    return min(levels, default=3 if cues & {"and", "or"} else 5)


def _nesting(way: str, side: str, inner: Draft, tightness: int) -> tuple[str, ...]:
    if inner.tightness == 9:
        return ()
    order = (
        "looser"
        if inner.tightness < tightness
        else "alike"
        if inner.tightness == tightness
        else "tighter"
    )
    return (
        f"{side} {order}",
        f"{side} {inner.tightness} in {tightness}",
        f"{way}|{side} {inner.operations[-1]}",
        f"{way}|{side} {inner.operations[-1]} {order}",
    )


def _breaks_brackets(inside: Sequence[Word], lead: Sequence[Word], trail: Sequence[Word]) -> bool:
    """Whether a bracket that opens or closes within a part also holds operands outside it."""
    depth = lowest = 0
    for word in inside:
        depth += (word.text in "([") - (word.text in ")]")
        lowest = min(lowest, depth)
    opened, closed = sum(own.text in "([" for own in lead), sum(own.text in ")]" for own in trail)
    return -lowest > opened or depth - lowest > closed
