"""Finds the formulas in a sentence, written in symbols or in words.

A sentence is matched as text, in which @ is a thing, # a number and ~ a period.
"""

import re
from typing import NamedTuple

from finreason.ask.parsing.items import Item
from finreason.ask.parsing.phrases import narrowed
from finreason.rules.finance.measures import Binary, Call, Formula, Number, Term

_ANY = r"(?:(?!than |as (?:an? )?(?:%|percent)|over (?!th)|divided )[a-z~'_]+ )"
_THEN = r"(?:and |then |all )*"
# "a plus b over c plus d" divides the sums, so words bind more loosely than symbols do.
_OPERATORS = [
    (re.compile(pattern), symbol, level)
    for pattern, symbol, level in (
        (rf"\+ |plus |{_THEN}add(?:ing)? (?:back )?|with (?=.* added back)", "+", 2),
        (
            rf"- |minus |less (?!than)|net of |{_THEN}(?:subtract|deduct)(?:ing)? |excluding ",
            "-",
            2,
        ),
        (r"\* |x (?=[#(@])", "*", 3),
        (r"/ ", "/", 3),
        (rf"{_THEN}(?:multiplied|multiply(?:ing)?) (?:it |that |the result )?by |times ", "*", 1),
        (
            rf"{_THEN}(?:divided|divid(?:e|ing)) (?:it |that |this |the \w+ )?by "
            r"|over (?!(?:the |a )?# (?:days?|years?)|~ (?![@a])|the (?:\w+ )?(?:years?"
            r"|period) (?![@a]))"
            r"|(?:expressed )?as (?:an? )?"
            r"(?:%|percent(?:age)?|share|proportion|fraction|multiple|portion) of "
            r"|% of |relative to |per (?=@)|(?:and )?set(?:ting)? (?:them |it )?against ",
            "/",
            1,
        ),
    )
]
_LISTED = re.compile(
    r"((?:, )?and |, )(?:(?:the|its|total|net|all|both|any|~) ){0,3}@ (?!=|is |as (?!a"
    r"|the @)|means )"
)
_BOTH_ENDS = re.compile(r"(?:\w+ ){0,3}~ (?:\w+ ){0,3}~ ")
_ONTO = re.compile("to (?=(?:\\w+ )?@)")
_AGAINST = re.compile("against ")
_BY, _TO = re.compile("by "), re.compile("to |against ")
_SKIPPED = re.compile(rf"{_ANY}{{0,9}}?(?=[@#(])")
_FUNCTIONS = {
    "average": r"\b(?:average[sd]?|mean of)\b",
    "change": r"\b(?:change|increase|movement|rise|growth|build) (?:\w+ |~ ){0,3}in\b",
    "opening": r"\b(?:opening|beginning|start(?= of))\b",
    "prior": r"\b(?:prior|previous|preceding|last) year",
    "closing": r"\b(?:closing|ending|end)\b",
}
_SUMMED = re.compile(
    r"\b(?:sum of|counting|count|add|adding|comprising|comprises|consists of|includes"
    r"|consisting of|combine|made up of)"
    r" (?:\w+ |~ ){0,3}$"
)
_LIST_GOES_ON = re.compile(
    rf"@ (?:(?:, {_ANY}{{0,2}}@ )*(?:, )?and {_ANY}{{0,2}}@ )"
    rf"(?:{_ANY}{{0,3}}(?:@ )?and set|(?:, )?(?:all )?(?:divided|over (?!~)|less |minus |as a )"
    r"|(?:, )?(?:taken )?(?:combined|together))"
)
_STARTS_OPERATOR = frozenset(
    {"plus", "minus", "less", "divided", "over", "by", "times", "as", "then", "multiplied", "x"}
)
ARITHMETIC = re.compile(
    r"(?<!\S)(?:plus|minus(?! sign)|divid(?:e|ed|ing)|multipl(?:y|ied|ying)|subtract(?:ing)?"
    r"|deduct(?:ing)?"
    r"|less(?= (?:the )?@)|[+*]|/(?= [@(#])) "
)
_MOST_BETWEEN = 10
_DEEPEST = 20


class Found(NamedTuple):
    start: int
    end: int
    formula: Formula
    is_explicit: bool  # `a to b` and `a over b` may be prose, but `a minus b` is not


def as_text(items: list[Item]) -> str:
    signs = {"thing": "@", "number": "#", "period": "~"}
    return "".join(f"{signs.get(own.kind) or own.text.replace(' ', '_')} " for own in items)


def find_formulas(items: list[Item]) -> list[Found]:
    """Each stretch of two or more operands with operators between them."""
    found: list[Found] = []
    place = 0
    while place < len(items):
        if items[place].kind in ("thing", "number") or items[place].text == "(":
            reader = _Reader(items, place, found[-1].end if found else 0)
            formula = reader.expression(0)
            match formula:
                case Binary("-", Term() | Call(), Number("1")):  # what is left of `(a / b) - 1`
                    formula = None
            if formula is not None and reader.operators and reader.has_thing:
                text = as_text(items[max(place - 6, 0) : reader.place])
                is_explicit = bool(ARITHMETIC.search(text)) or " add " in f" {text}"
                found.append(Found(place, reader.place, formula, is_explicit))
                place = reader.place
                continue
        place += 1
    return found


class _Reader:
    def __init__(self, items: list[Item], place: int, begin: int) -> None:
        self.items, self.place, self._from = items, place, max(begin, place - 7)
        self.operators, self.has_thing, self._depth = 0, False, 0
        before, after = as_text(items[self._from : place]), as_text(items[place:])
        self._divides = bool(re.search(r"\bdivid(?:e|ing) (?:\S+ ){0,5}$", before))
        self._is_ratio = bool(
            re.search(r"\bratio of (?:\S+ ){0,4}$", before)
            or (re.match(r"@ to (?:total )?@ ", after) and "from" not in before)
        )
        self._adds = bool(re.search(r"\badd(?:ing)? (?:\S+ ){0,3}$", before))
        self._lists = bool(_SUMMED.search(before) or _LIST_GOES_ON.match(after))

    def expression(self, least: int) -> Formula | None:
        left, symbol = self._operand(), "+"
        while left is not None:
            state = self.place, self.operators, self._divides, self._lists
            operator = self._operator(symbol)
            right = self.expression(operator[1] + 1) if operator and operator[1] >= least else None
            if operator is None or right is None:
                self.place, self.operators, self._divides, self._lists = state
                break
            symbol = operator[0]
            if self.items[self.place - 2].printed == "its":
                right = _of_the_same_part(left, right)
            left = Binary(symbol, left, right)
            self.operators += 1
        return left

    def _operator(self, last: str) -> tuple[str, int] | None:
        """A list carries on its operator: `less a and b` takes both away."""
        special = [(_BY, "/", 1)] * self._divides + [(_TO, "/", 1)] * self._is_ratio
        special = [(_ONTO, "+", 2)] * self._adds + special + [(_AGAINST, "/", 1)] * self._lists
        for gap, here in enumerate(self.items[self.place :][:_MOST_BETWEEN]):
            text = as_text(self.items[self.place + gap :][:16])
            for pattern, symbol, level in (*special, *_OPERATORS):
                if (match := pattern.match(text)) and _SKIPPED.match(text, match.end()):
                    self._lists = self._lists or symbol in "+-" or " sum of " in text[:30]
                    self._divides = self._divides and symbol != "/"
                    self._from = self.place = self.place + gap + match[0].count(" ")
                    return symbol, level
            if self._lists and gap < 3 and last in "+-" and (listed := _LISTED.match(text)):
                self._from = self.place = self.place + gap + listed[1].count(" ")
                return last, 2
            if here.text in ("plus", "minus", "+"):  # what follows it was not understood
                break
            if here.kind in ("thing", "number") or (here.kind == "mark" and here.text != ","):
                break
        return None

    def _operand(self) -> Formula | None:
        if not (skipped := _SKIPPED.match(as_text(self.items[self.place :][:12]))):
            return None
        self.place += skipped[0].count(" ")
        item, lead = self.items[self.place], self.items[self._from : self.place]
        self.place += 1
        if item.kind == "number":
            return Number(item.text)
        if item.text == "(":
            inner = self._bracketed()
            return inner and _applied(lead, [], inner)
        assert item.term is not None
        self.has_thing = True
        trail = []
        for own in self.items[self.place :][:_MOST_BETWEEN]:
            if own.kind not in ("word", "period") or own.text in _STARTS_OPERATOR:
                break
            trail.append(own)
        applied = _applied(lead, trail, item.term)
        if isinstance(applied, Call) and (ends := _BOTH_ENDS.match(as_text(trail))):
            self.place += ends[0].count(" ")
        return applied

    def _bracketed(self) -> Formula | None:
        self._from, self._depth = self.place, self._depth + 1
        inner = self.expression(0) if self._depth < _DEEPEST else None
        self._depth -= 1
        for gap, item in enumerate(self.items[self.place :][:_MOST_BETWEEN]):
            if item.text == ")" and inner is not None:
                self.place += gap + 1
                return inner
            if item.kind in ("thing", "number") or item.text in ("+", "-", "*", "/"):
                break
        return None


def _applied(lead: list[Item], trail: list[Item], formula: Formula) -> Formula:
    """With what the words around it say: `average`, `the change in`, or a period of its own."""
    marks = [place for place, own in enumerate(lead) if own.kind in ("mark", "thing")]
    lead = lead[marks[-1] + 1 :] if marks else lead
    before, after = as_text(lead), as_text(trail)
    for function, pattern in _FUNCTIONS.items():
        may_follow = function in ("average", "opening")
        if re.search(pattern, before) or (may_follow and re.match(f"(?:at the )?{pattern}", after)):
            return Call(function, formula)
    periods = [own.period for own in (*lead[-2:], *trail[:3]) if own.period]
    if isinstance(formula, Term) and len(periods) == 1:
        return formula._replace(period=periods[0])
    return formula


def _of_the_same_part(left: Formula, right: Formula) -> Formula:
    """`Grooming's earnings over its sales`."""
    if isinstance(left, Term) and isinstance(right, Term) and left.name and left.qualifiers:
        part = Term(" ".join(sorted(left.qualifiers)), None, left.qualifiers)
        return narrowed(right, part) if right.name and not right.qualifiers else right
    return right
