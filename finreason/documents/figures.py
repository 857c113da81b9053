"""Cells that hold one figure, rewritten so that the number reader takes them as they are meant."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from finreason.core.errors import InputError
from finreason.core.numbers import DecimalMark, looks_like_year
from finreason.core.units import CURRENCY, GLUED_SCALES, SCALE
from finreason.documents.blocks import Grid, Span
from finreason.documents.labels import without_marks

logger = logging.getLogger(__name__)

_LONGEST_FIGURE = 48
_DASHES = r"\-\u2010-\u2015\u2212"
_FIGURE = re.compile(
    rf"""
    '?(?P<before>(?:[{_DASHES}+(\s]|{CURRENCY})*+)
    (?P<digits>[.,]?\d(?:[\d.,'\u2019\s]*\d)?)(?P<exponent>[eE][-+]?\d\d?)?
    (?P<after>(?:[-)%\s]|{CURRENCY})*+)
    (?P<word>(?i:{SCALE}|x|bps|pts?|ppts?|pp|cents|percent))?\)?
    """,
    re.VERBOSE | re.ASCII,
)
_DIGITS_WITH: dict[DecimalMark, re.Pattern[str]] = {
    "point": re.compile(r"(?:[1-9]\d{0,2}(?:[, ]\d{3})+|\d\d?(?:,\d\d)+,\d{3}|\d*)(?:\.\d+)?"),
    "comma": re.compile(r"(?:[1-9]\d{0,2}(?:[. ]\d{3})+|\d*)(?:,\d+)?"),
}
_NIL = re.compile(rf"(?:{CURRENCY})?\s?(?:[{_DASHES}_]{{1,3}}|[Nn]il)\s?%?")
_NOT_GIVEN = re.compile(r"n[/.]?[am]\.?|none|null|nan|\*+|#[a-z/0]+[!?]?", re.IGNORECASE)
_PREFIX = re.compile(rf"\(?(?:{CURRENCY})\s?\(?|\(")
_SUFFIX = re.compile(r"\)\s?%?|%\s?\)?")
_MINUS = re.compile(rf"[{_DASHES}]")


class _Figure(NamedTuple):
    currency: str
    sign: str
    digits: dict[DecimalMark, str]  # under each decimal mark that can read them
    suffix: str


@lru_cache(maxsize=2**16)
def _parse(text: str) -> _Figure | None:
    match = len(text) <= _LONGEST_FIGURE and _FIGURE.fullmatch(without_marks(text))
    if not match or match["digits"] == "000":
        return None
    printed = re.sub("['\u2019]", " ", match["digits"])
    digits = {
        mark: _plain_digits(printed, mark, match["exponent"])
        for mark, pattern in _DIGITS_WITH.items()
        if pattern.fullmatch(printed)
    }
    around, word = match["before"] + match["after"], match["word"] or ""
    currency = re.search(CURRENCY, around)
    sign = "-" if "(" in around or _MINUS.search(around) else ""
    suffix = "%" if "%" in around or word == "percent" else f" {word}".rstrip()
    suffix = word if word in GLUED_SCALES else suffix
    return _Figure(currency[0] if currency else "", sign, digits, suffix) if digits else None


def _plain_digits(printed: str, mark: DecimalMark, exponent: str | None) -> str:
    digits = printed.replace(" ", "").replace("," if mark == "point" else ".", "").replace(",", ".")
    return f"{Decimal(digits + exponent):f}" if exponent else digits


def is_figure(text: str) -> bool:
    return _parse(text) is not None


def is_year(text: str) -> bool:
    """`2024` or `2024 £m`, which only its place can tell from an amount."""
    return is_figure(text) and looks_like_year(without_marks(text).split()[0].removesuffix(".0"))


def is_amount(text: str) -> bool:
    return is_figure(text) and not is_year(text)


def is_blank(text: str) -> bool:
    """A dash, `n/a` or the like, standing where a figure would."""
    return bool(_NIL.fullmatch(text) or _NOT_GIVEN.fullmatch(text))


def is_value(text: str) -> bool:
    return is_figure(text) or is_blank(text)


def currency_of(text: str) -> str:
    figure = _parse(text)
    return figure.currency if figure else ""


def plain_text(span: Span, mark: DecimalMark) -> str:
    """A cell as FinQA would print it: `$(1,234)` is `$ -1234`, and a dash is 0."""
    figure = _parse(span.text)
    if figure is None:
        if _NIL.fullmatch(span.text):
            return "0"
        return "n/a" if _NOT_GIVEN.fullmatch(span.text) else without_marks(span.text)
    digits = figure.digits.get("point" if span.is_stored_number else mark)
    digits = digits or next(iter(figure.digits.values()))
    return f"{figure.currency} {figure.sign}{digits}{figure.suffix}".lstrip()


def join_affixes(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Join `$`, `)` and `%` that have cells of their own to the figure beside them."""
    joined: list[Span] = []
    for span in spans:
        is_label = len(joined) == 1 and joined[0].text.isalpha()  # a row may be named `USD`
        if joined and not is_label and _belong_together(joined[-1].text, span.text):
            last = joined.pop()
            stored = last.is_stored_number or span.is_stored_number
            span = Span(last.text + span.text, last.left, span.right, stored, last.tags + span.tags)
        joined.append(span)
    return tuple(joined)


def _belong_together(left: str, right: str) -> bool:
    if _PREFIX.fullmatch(left):
        return is_value(right) and not currency_of(right)
    return bool(_SUFFIX.fullmatch(right)) and is_value(left) and not is_year(left)


def choose_decimal_mark(grids: Iterable[Grid]) -> DecimalMark:
    """How to read `1,234` and `1.234`, going by the figures that can be read only one way."""
    votes: Counter[DecimalMark] = Counter()
    unclear: list[tuple[str, str, str | None]] = []
    for row, delimiter in ((row, grid.delimiter) for grid in grids for row in grid.rows):
        for span in row.spans[1:]:
            figure = None if span.is_stored_number else _parse(span.text)
            if figure and len(figure.digits) == 1:
                votes.update(figure.digits.keys())
            elif figure and figure.digits["point"] != figure.digits["comma"]:
                unclear.append((span.text, row.place, delimiter))
    if not unclear or votes["point"] > votes["comma"]:
        return "point"
    text, place, delimiter = unclear[0]
    doubt = f"{text} ({place}) could have a decimal point or a decimal comma"
    # Semicolons hint at decimal commas; elsewhere one stray `5,6` must not outvote a whole file.
    if votes["comma"] > votes["point"] and (delimiter == ";" or 3 * votes["comma"] >= len(unclear)):
        return "comma"
    if delimiter == ";":
        raise InputError(f"{doubt}. Say which with --decimal point or --decimal comma.")
    if votes["comma"]:
        logger.warning("%s. Taking it as a point; --decimal comma says otherwise.", doubt)
    return "point"
