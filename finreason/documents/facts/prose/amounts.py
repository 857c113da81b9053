"""The amounts, percentages and counts of a sentence, in the lists and ranges that they form."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finreason.core.numbers import Number, find_numbers, looks_like_year, unit_beside
from finreason.core.periods import Period, count_in_words
from finreason.core.report_facts import PER_SHARE, PERCENT, SHARES
from finreason.core.units import CURRENCY, NO_UNIT, SCALE

MONEY, COUNT = "money", "count"
ABOUT = (
    r"(?:(?:approximately|about|over|nearly|roughly|some|(?:more|less) than|a record|only|up to"
    r"|around|almost|an? (?:total|aggregate) of) )*"
)
# Words that end the name of a thing.
LINKING = (
    r"(?:in|at|as|on|for|during|to|with|that|which|and [a-z]+ed|compared|worldwide|totall?ing|by"
    r"|comprising|consisting|including|located|representing|throughout|from|under|across|were|was"
    r"|are|is|or|has|have|had|will|respectively|versus|due|primarily|mainly|over|per|when|while)\b"
)

_SHORT = r"two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty"
_OTHER_NUMBERS = re.compile(
    r"(?=[\dotfsen])(?<![\w.,-])(?:(?P<pence>\d+(?:\.\d+)?)p\b"
    rf"|(?:{_SHORT})(?= (?:(?!{LINKING}|of |the )[a-z-]+ ){{0,3}}[a-z]+[a-rt-z]s\b)"
    r"|one(?= (?:reportable|operating|reporting|customer|vote)\b))",
    re.IGNORECASE,
)
_NONE = re.compile(
    r"(?:^|, |\b(?:ha[ds]|have|was|were|and|[a-z]+ed) )"
    rf"(?P<no>no)(?= (?:(?!{LINKING}|material|significant|other|further|assurance)[a-z-]+ ){{0,2}}"
    r"(?:(?P<shares>shares|options|warrants)|borrowings|amounts?|impairments?|debt|commercial paper"
    r"|dividends|penalties|charges|balances?|loans)\b)"
    r"|(?P<nil>(?:[£$€] ?|(?<=was )|(?<=were ))nil\b|(?:(?<=was )|(?<=were ))(?:zero|none)\b)",
    re.IGNORECASE,
)
_MAY_HAVE_NONE = re.compile(r"[Nn](?:o |il\b|one\b)|zero")
_DIGIT = re.compile(r"\d")
_IN_WORDS = frozenset(f"no|nil|£nil|$nil|€nil|none|zero|one|{_SHORT}".split("|"))
_CURRENCY_BEFORE = re.compile(rf"(?:{CURRENCY})\s?$")
_OPENING = re.compile(rf"\((?:{CURRENCY})$")
_CLOSING = re.compile(rf"\) (?:{SCALE})\b")
_AFTER = re.compile(
    rf"(?: ?(?:{SCALE})\b)?(?: ?(?:(?P<percent>per ?cent(?:age points?)?|points?)"
    r"|(?P<points>basis[- ]points?|bps)|(?P<cents>cents|pence)"
    r"|(?:U\.?S\.? )?(?P<currency>dollar|euro|yen)s?)\b)?",
    re.IGNORECASE,
)
_CURRENCY_NAMES = {"dollar": "$", "euro": "€", "yen": "¥"}
_REFERENCE = re.compile(
    r"(?:\b(?:notes?|items?|pages?|forms?|sections?|table|exhibits?|level|tier|rules?|topic|phase"
    r"|ASC|ASU|IFRS|IAS|FRS|no\.|number|chapter|article|part|suite|series|scope|pillar|stage)"
    r"|[a-z]-|[/#§:]\d*)\s?$",
    re.IGNORECASE,
)
_COUNTED = re.compile(rf" (?!{LINKING}|and\b|of the\b)[a-z]{{2}}")
_STATED = re.compile(
    rf"\b(?:was|were|is|are|of|totall?ed|had|has|have|operat\w+|approximately):? {ABOUT}$"
)
_PER_SHARE = re.compile(
    r"\)? (?:(?:per|an?|for each) (?:[\w-]+ ){0,4}?(?:share|ADS)\b(?!\w)|(?:par|stated) value)",
    re.IGNORECASE,
)
_OF_SHARES = re.compile(
    rf" (?:of (?:our |its |the )?)?(?:(?!{LINKING})[\w-]+ ){{0,4}}?"
    r"(?:shares|options|RSUs|PSUs|warrants|(?:stock|share) (?:units|awards))\b",
    re.IGNORECASE,
)
_LISTED = re.compile(rf"(?:, (?:and )?| and | & ){ABOUT}", re.IGNORECASE)
_RANGED = re.compile(rf" ?[-\u2013\u2014] ?| (?:to|through) {ABOUT}", re.IGNORECASE)
_BETWEEN = re.compile(rf"\bbetween {ABOUT}$", re.IGNORECASE)
_MOVED = re.compile(
    r"\b(?:(?:in|de)creas\w*|rose|fell|grew|declin\w*|up|down|improv\w*|reduc\w*|rais\w*|lower\w*"
    r"|chang\w*|expand\w*)\b(?!.*\b(?:rang\w+|guidance|outlook|expect\w*|between)\b)[^;]*$",
    re.IGNORECASE,
)


class Amount(NamedTuple):
    number: Number
    start: int  # with its currency
    end: int  # with its scale
    value: float  # before its scale; 12.5% is 0.125
    kind: str  # money, per share, percent, shares or count
    currency: str = ""
    scale: str = ""
    bound: str = ""  # `low` or `high`, in a range


def amount_groups(text: str, periods: Sequence[Period]) -> list[list[Amount]]:
    """A group is one amount, a list of them, or the two ends of a range."""
    groups: list[list[Amount]] = []
    for amount in sorted([*_amounts(text, periods), *_nones(text)], key=lambda own: own.start):
        group = groups[-1] if groups else None
        if group and len(group) == 1 and _is_range(text, group[0], amount):
            group[:] = _range(group[0], amount)
        elif group and not group[0].bound and _is_listed(text, group[-1], amount):
            group.append(amount)
        else:
            groups.append([amount])
    kept = (group for group in groups if _is_figure(text, group))
    return [_with_one_kind(text, group) for group in kept]


def may_have_amounts(text: str) -> bool:
    return bool(_DIGIT.search(text)) or not _IN_WORDS.isdisjoint(text.lower().rstrip(".").split())


def _nones(text: str) -> Iterator[Amount]:
    """`There were no borrowings` gives an amount too."""
    for match in _NONE.finditer(text) if _MAY_HAVE_NONE.search(text) else ():
        start, end = match.span("no" if match["no"] else "nil")
        yield Amount(Number("0", start, end), start, end, 0.0, SHARES if match["shares"] else MONEY)


def _amounts(text: str, periods: Sequence[Period]) -> Iterator[Amount]:
    numbers = find_numbers(text)
    for match in _OTHER_NUMBERS.finditer(text):
        numbers.append(Number(match["pence"] or str(count_in_words(match[0])), *match.span()))
    for number in numbers:
        opening = _OPENING.search(text, max(0, number.start - 4), number.start)
        if opening and _CLOSING.match(text, number.end):  # `($48) million`
            number = Number(f"-{number.bare}", opening.start(), number.end + 1)
        unit = NO_UNIT if text[number.start].isalpha() else unit_beside(text, number)
        after = _AFTER.match(text, number.end)
        assert after is not None
        currency = unit.currency or _CURRENCY_NAMES.get((after["currency"] or "").lower(), "")
        is_dated = any(own.span[0] <= number.start < own.span[1] for own in periods)
        if not currency and (is_dated or looks_like_year(text[number.start : after.end()])):
            continue
        sign = _CURRENCY_BEFORE.search(text, max(0, number.start - 6), number.start)
        place = number, sign.start() if sign else number.start, after.end()
        if number.is_percent or after["percent"] or after["points"]:
            parts = 10_000 if after["points"] else 1 if number.is_percent else 100
            yield Amount(*place, number.value / parts, PERCENT)
        elif after["cents"] or text[number.end - 1] == "p":
            yield Amount(*place, number.value / 100, PER_SHARE)
        else:
            yield Amount(*place, number.value, MONEY if currency else COUNT, currency, unit.scale)


def _is_range(text: str, low: Amount, high: Amount) -> bool:
    """`rose from $4 to $5` and `rose $1 to $5` are none."""
    if low.kind != high.kind and COUNT not in (low.kind, high.kind):
        return False
    gap, before = text[low.end : high.start], text[max(0, low.start - 80) : low.start]
    if gap == " and ":
        return bool(_BETWEEN.search(before))
    if not _RANGED.fullmatch(gap):
        return False
    is_expected = re.search(r"\b(?:expect|anticipat|guidance|outlook)|\bto \w+ $", before, re.I)
    return (
        "to" not in gap or not _MOVED.search(before) or bool(is_expected and "from" not in before)
    )


def _range(first: Amount, last: Amount) -> list[Amount]:
    """In `$5 to $6 million` and `5 to 6%`, what one end says holds for both."""
    if first.kind == COUNT and last.kind in (PERCENT, PER_SHARE):
        first = first._replace(value=first.value * last.value / (last.number.value or 1))
        first = first._replace(value=first.value / 100) if last.number.is_percent else first
    kind = first.kind if last.kind == COUNT else last.kind
    currency = first.currency or last.currency
    is_shared = not first.scale and abs(first.value) <= 10 * abs(last.value)
    first = first._replace(scale=last.scale) if is_shared else first
    is_falling = first.scale == last.scale and first.value > last.value
    return [
        own._replace(kind=kind, currency=currency, bound=bound)
        for own, bound in zip(
            (first, last), ("low", "high")[:: -1 if is_falling else 1], strict=True
        )
    ]


def _is_listed(text: str, earlier: Amount, later: Amount) -> bool:
    return earlier.kind == later.kind and bool(_LISTED.fullmatch(text, earlier.end, later.start))


def _is_figure(text: str, group: list[Amount]) -> bool:
    """A bare number may as well be a note's, a telephone's or a street's."""
    first, last = group[0], group[-1]
    if first.kind != COUNT or last.scale:
        return True
    start = max(0, first.start - 30)
    if _REFERENCE.search(text, start, first.start) or text[last.end : last.end + 1] in ("-", "/"):
        return False
    if text[max(0, first.start - 2) : first.start].strip("0123456789") == "-":
        return False
    is_grouped = "," in text[last.number.start : last.number.end]
    return bool(
        is_grouped or _COUNTED.match(text, last.end) or _STATED.search(text, start, first.start)
    )


def _with_one_kind(text: str, group: list[Amount]) -> list[Amount]:
    """What follows the last amount says what all of them count."""
    last = group[-1]
    if last.kind == MONEY and not last.scale and _PER_SHARE.match(text, last.end):
        return [own._replace(kind=PER_SHARE) for own in group]
    if last.kind == COUNT and _OF_SHARES.match(text, last.end):
        return [own._replace(kind=SHARES) for own in group]
    return group
