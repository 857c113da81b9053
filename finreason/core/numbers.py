"""The one grammar of numbers: in operands, in running text, and standing alone in a cell.

FinQA's text repeats signed and percent figures in brackets, as in `-23 ( 23 )` and
`8% ( 8 % )`. Such an echo is part of the number before it.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from finreason.core.units import CURRENCY, CURRENCY_CODE, GLUED_SCALES, PERCENT, SCALE, SCALES, Unit

DecimalMark = Literal["point", "comma"]

DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
DASHES = r"\-\u2010-\u2015\u2212"

_LITERAL = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?%?", re.ASCII)
_AFTER_CODE = rf"(?-i:(?<={CURRENCY_CODE}))"
_NUMBER = re.compile(
    rf"""
    (?=[-\u2212.\d])  # spares most characters the slower checks
    (?P<minus>(?:(?<![\w%)])|{_AFTER_CODE})[-\u2212](?:(?-i:{CURRENCY})\s?)?)?
    (?:(?<![\w.])|{_AFTER_CODE})(?P<digits>(?>{DIGITS}))
    (?!(?!(?:{SCALE}|x)\b)[^\W\d])
    (?P<percent>\s?%)?
    (?P<echo>\s\(\s[-+]?(?P=digits)\s(?:%\s)?\))?
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_OPENING = re.compile(rf"(?P<currency>(?:{CURRENCY})\s?)?\(\s?(?:(?:{CURRENCY})\s?)?$")
_CLOSING = re.compile(r"\s?\)(?P<percent>\s?%)?")
_CURRENCY_BEFORE = re.compile(rf"({CURRENCY})[\s(-]*$")
_SCALE_AFTER = re.compile(rf"\s?({SCALE})\b", re.IGNORECASE)
_WORD = re.compile(r"\w")
_FIGURE = re.compile(
    rf"""
    '?(?P<before>(?:[{DASHES}+(\s]|{CURRENCY})*+)
    (?P<digits>[.,]?\d(?:[\d.,'\u2019\s]*\d)?)(?P<exponent>[eE][-+]?\d{{1,3}})?
    (?P<after>(?:[-)%\s]|{CURRENCY})*+)
    (?P<word>(?i:{SCALE}|x|bps?|pts?|ppts?|pp?|cents|percent))?\)?
    (?:\s?(?P<side>(?i:[dc]r))\.?)?
    """,
    re.VERBOSE | re.ASCII,
)
_GROUPED: dict[DecimalMark, re.Pattern[str]] = {
    "point": re.compile(r"(?:[1-9]\d{0,2}(?:[, ]\d{3})+|\d\d?(?:,\d\d)+,\d{3}|\d*)(?:\.\d+)?"),
    "comma": re.compile(r"(?:[1-9]\d{0,2}(?:[. ]\d{3})+|\d*)(?:,\d+)?"),
}
_MINUS = re.compile(rf"[({DASHES}]")

YEAR = r"(?:19[5-9]|20[0-6])\d"
_YEAR = re.compile(YEAR)


@dataclass(frozen=True, slots=True)
class Number:
    """A number found at `text[start:end]`. `literal` is how a program writes it: `-1.5`, `8%`."""

    literal: str
    start: int
    end: int

    @property
    def value(self) -> float:
        return literal_value(self.literal)

    @property
    def is_percent(self) -> bool:
        return self.literal.endswith("%")

    @property
    def bare(self) -> str:
        """The digits alone, which is how many programs use a loss or a percentage."""
        return self.literal.lstrip("-").rstrip("%")


@lru_cache(maxsize=4096)  # the ranker executes the same few operands many times over
def clean_literal(text: str) -> str:
    """An operand without its commas and spaces. Raises ValueError if it is not a number."""
    literal = text.replace(",", "").replace(" %", "%").strip()
    if not _LITERAL.fullmatch(literal):
        raise ValueError(f"{text!r} is not a number")
    return literal


@lru_cache(maxsize=4096)
def literal_value(text: str) -> float:
    """The value of an operand: `8%` is 0.08. Raises ValueError if it is not a number."""
    literal = clean_literal(text)
    return float(literal[:-1]) / 100 if literal.endswith("%") else float(literal)


def looks_like_year(text: str) -> bool:
    return _YEAR.fullmatch(text) is not None


def find_numbers(text: str) -> list[Number]:
    """Every number in a sentence or a cell, in order."""
    return [_read_match(text, match) for match in _NUMBER.finditer(text)]


def unit_beside(text: str, number: Number) -> Unit:
    """The unit printed around a number, as in `$4.2 million`."""
    if number.is_percent:
        return PERCENT
    first_digit = re.compile(r"[\d.]").search(text, number.start)
    start = first_digit.start() if first_digit else number.start
    currency = _CURRENCY_BEFORE.search(text, max(0, start - 8), start)
    scale = _SCALE_AFTER.match(text, number.end)
    return Unit(currency[1] if currency else "", SCALES[scale[1].lower()] if scale else "")


def _read_match(text: str, match: re.Match[str]) -> Number:
    start, end = match.span()
    negative, percent = bool(match["minus"]), bool(match["percent"])
    opening = _OPENING.search(text, max(0, start - 6), start)
    closing = _CLOSING.match(text, end)
    if opening and closing:
        # In prose, plain brackets are more often an aside or a footnote than a loss.
        stands_alone = not (_WORD.search(text, 0, start) or _WORD.search(text, end))
        if stands_alone or opening["currency"] or closing["percent"]:
            negative, percent = True, percent or bool(closing["percent"])
            start, end = opening.start(), closing.end()
    digits = match["digits"].replace(",", "")
    return Number(f"{'-' if negative else ''}{digits}{'%' if percent else ''}", start, end)


class LoneFigure(NamedTuple):
    """A text that is one figure and nothing more, as a cell or an answer is."""

    currency: str
    sign: str
    digits: dict[DecimalMark, str]  # under each decimal mark that can read them
    suffix: str  # `%`, ` million`, ` bps` and the like
    side: str  # a ledger's `dr` or `cr`; a credit is negative


def read_figure(text: str) -> LoneFigure | None:
    if not (match := _FIGURE.fullmatch(text)):
        return None
    printed = re.sub("['\u2019]", " ", match["digits"])
    digits = {
        mark: _plain_digits(printed, mark, match["exponent"])
        for mark, pattern in _GROUPED.items()
        if pattern.fullmatch(printed)
    }
    if not digits:
        return None
    around, word = match["before"] + match["after"], match["word"] or ""
    currency = re.search(CURRENCY, around)
    suffix = "%" if "%" in around or word == "percent" else f" {word}".rstrip()
    side = (match["side"] or "").lower()
    if side == "cr" and currency and currency[0] in ("₹", "INR"):
        suffix, side = " crore", ""
    return LoneFigure(
        currency[0] if currency else "",
        "-" if _MINUS.search(around) or side == "cr" else "",
        digits,
        word if word in GLUED_SCALES else suffix,
        side,
    )


def _plain_digits(printed: str, mark: DecimalMark, exponent: str | None) -> str:
    digits = printed.replace(" ", "").replace("," if mark == "point" else ".", "").replace(",", ".")
    return f"{Decimal(digits + exponent):f}" if exponent else digits


class MarkVote(NamedTuple):
    """The figures that only one decimal mark can read, and those whose value depends on it."""

    point: list[str]
    comma: list[str]
    unclear: list[str]

    @property
    def winner(self) -> DecimalMark:
        return "comma" if len(self.comma) > len(self.point) else "point"


def vote_on_decimal_mark(figures: Iterable[tuple[str, LoneFigure | None]]) -> MarkVote:
    """Each figure comes with its name for a message."""
    vote = MarkVote([], [], [])
    for name, figure in figures:
        if figure and len(figure.digits) == 1:
            (vote.point if "point" in figure.digits else vote.comma).append(name)
        elif figure and figure.digits["point"] != figure.digits["comma"]:
            vote.unclear.append(name)
    return vote
