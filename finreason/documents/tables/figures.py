"""Cells that hold one figure, rewritten so that the number reader takes them as they are meant."""

import logging
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from finreason.core.errors import InputError
from finreason.core.numbers import (
    DASHES,
    DecimalMark,
    LoneFigure,
    looks_like_year,
    read_figure,
    vote_on_decimal_mark,
)
from finreason.core.units import CURRENCY
from finreason.documents.blocks import Grid, Span
from finreason.documents.labels import without_marks

logger = logging.getLogger(__name__)

_LONGEST_FIGURE = 48
_NIL = re.compile(rf"(?:{CURRENCY})?\s?(?:[{DASHES}_]{{1,3}}|[Nn]il)\s?%?")
_NOT_GIVEN = re.compile(r"n[/.]?[am]\.?|none|null|nan|\*+|#[a-z/0]+[!?]?", re.IGNORECASE)
_PREFIX = re.compile(rf"\(?(?:{CURRENCY})\s?\(?|\(")
_SUFFIX = re.compile(r"\)\s?%?|%\s?\)?|bps?")


@lru_cache(maxsize=2**16)
def _parse(text: str) -> LoneFigure | None:
    figure = read_figure(without_marks(text)) if len(text) <= _LONGEST_FIGURE else None
    return None if figure and figure.digits.get("point") == "000" else figure  # as in $000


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


def choose_decimal_mark(grids: Sequence[Grid]) -> DecimalMark:
    """How to read `1,234` and `1.234`, going by the figures that can be read only one way."""
    vote = vote_on_decimal_mark(
        (f"{span.text} ({row.place})", _parse(span.text))
        for grid in grids
        for row in grid.rows
        for span in row.spans[1:]
        if not span.is_stored_number
    )
    if not vote.unclear or len(vote.point) > len(vote.comma):
        return "point"
    # Semicolons hint at decimal commas; elsewhere one stray `5,6` must not outvote a whole file.
    has_semicolons = any(grid.delimiter == ";" for grid in grids)
    if vote.winner == "comma" and (has_semicolons or 3 * len(vote.comma) >= len(vote.unclear)):
        return "comma"
    doubt = f"{vote.unclear[0]} could have a decimal point or a decimal comma"
    if has_semicolons:
        raise InputError(f"{doubt}. Say which with --decimal point or --decimal comma.")
    if vote.comma:
        logger.warning("%s. Taking it as a point; --decimal comma says otherwise.", doubt)
    return "point"
