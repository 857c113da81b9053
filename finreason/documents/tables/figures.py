"""Cells that hold one figure, rewritten so that the number reader takes them as they are meant."""

import logging
import re
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter

from finreason.core.errors import InputError
from finreason.core.numbers import (
    DASHES,
    DecimalMark,
    LoneFigure,
    MarkVote,
    looks_like_year,
    read_figure,
    vote_on_decimal_mark,
)
from finreason.core.units import CURRENCY
from finreason.documents.blocks import Block, Grid, Paragraph, Row, Span
from finreason.documents.labels import without_marks

logger = logging.getLogger(__name__)

_LONGEST_FIGURE = 48
DURATION = re.compile(r"\d+(?:\.\d+)? (?:years?|yrs?|months|days)", re.IGNORECASE)

_TEXT = attrgetter("text")
_LONGEST_BLANK = 12
_ROWS_THAT_VOTE = 5_000
_POINT_IN_PROSE = re.compile(r"\d\.\d\d? ?(?:%|per ?cent|[mb]illion)")
# Most cells are one or the other, and are spared the whole grammar.
is_plain_number = re.compile(
    r"-?(?:0|[1-9][0-9]{0,2}(?:(?:,[0-9]{3})+|[0-9]*))(?:\.[0-9]+)?"
).fullmatch
_may_be_figure = re.compile(r"(?![B-Zb-z][a-z]{2}(?<!irc))\D{0,16}\d").match
_ABOUT = re.compile(r"^(?:[~≈]|(?:approx(?:imately|\.)?|about|around|c\.|circa) ?) ?", re.I)
_BETWEEN_ENDS = re.compile(rf"(?<=[\d%)nmMB]) ?(?:[{DASHES}]|to) ?~?(?=[(\d$€£])")
_NIL = re.compile(rf"(?:{CURRENCY})?\s?(?:[{DASHES}_]{{1,3}}|[Nn]il)\s?%?")
_NOT_GIVEN = re.compile(r"n[/.]?[am]\.?|none|null|nan|\*+|#[a-z/0]+[!?]?", re.IGNORECASE)
_PREFIX = re.compile(rf"\(?(?:{CURRENCY})\s?\(?|\(")
_SUFFIX = re.compile(r"\)\s?%?|%\s?\)?|bps?")
_is_affix = re.compile(f"{_PREFIX.pattern}|{_SUFFIX.pattern}").fullmatch


@lru_cache(maxsize=2**16)
def parsed_figure(text: str) -> LoneFigure | None:
    if len(text) > _LONGEST_FIGURE or not _may_be_figure(text):
        return None
    figure = read_figure(text) or read_figure(_ABOUT.sub("", without_marks(text)))
    return None if figure and figure.digits.get("point") == "000" else figure  # as in $000


@lru_cache(maxsize=2**12)
def ends_of_range(text: str) -> tuple[str, ...]:
    """`$1.2 - 1.3 billion` is `$1.2 billion` and `$1.3 billion`. `31-60` is a column's name."""
    parts = (
        _BETWEEN_ENDS.split(_ABOUT.sub("", without_marks(text)))
        if len(text) <= _LONGEST_FIGURE
        else []
    )
    low, high = map(parsed_figure, parts) if len(parts) == 2 else (None, None)
    if not (low and high and (low.currency or high.suffix or all("." in own for own in parts))):
        return ()
    currency, suffix = low.currency or high.currency, high.suffix
    return tuple(
        f"{currency}{own.sign}{next(iter(own.digits.values()))}{own.suffix or suffix}"
        for own in (low, high)
    )


def is_figure(text: str) -> bool:
    return bool(is_plain_number(text) or (_may_be_figure(text) and _is_other_figure(text)))


@lru_cache(maxsize=2**14)
def _is_other_figure(text: str) -> bool:
    is_duration = "." in text and DURATION.fullmatch(text)  # `5 years` may head a column
    return bool(parsed_figure(text) or ends_of_range(text) or is_duration)


def is_year(text: str) -> bool:
    """`2024` or `2024 £m`, which only its place can tell from an amount."""
    return (
        text[:2] in ("19", "20")
        and is_figure(text)
        and looks_like_year(without_marks(text).split()[0].removesuffix(".0"))
    )


def is_amount(text: str) -> bool:
    return is_figure(text) and not is_year(text)


def is_blank(text: str) -> bool:
    """A dash, `n/a` or the like, standing where a figure would."""
    return len(text) < _LONGEST_BLANK and bool(_NIL.fullmatch(text) or _NOT_GIVEN.fullmatch(text))


def is_value(text: str) -> bool:
    return is_figure(text) or is_blank(text)


def currency_of(text: str) -> str:
    figure = None if is_plain_number(text) else parsed_figure(text)
    return figure.currency if figure else ""


def is_signed(text: str) -> bool:
    """Whether a currency stands before a figure, a range or a dash."""
    return not is_plain_number(text) and bool(
        _PREFIX.match(text.lstrip("-(~")) or currency_of(text)
    )


def plain_text(span: Span, mark: DecimalMark) -> str:
    """A cell as FinQA would print it: `$(1,234)` is `$ -1234`, and a dash is 0."""
    if not span.text or (mark == "point" and is_plain_number(span.text)):
        return span.text.replace(",", "")
    figure = parsed_figure(span.text)
    if figure is None:
        if _NIL.fullmatch(span.text):
            return "0"
        return "n/a" if _NOT_GIVEN.fullmatch(span.text) else without_marks(span.text)
    digits = figure.digits.get("point" if span.is_stored_number else mark)
    digits = digits or next(iter(figure.digits.values()))
    return f"{figure.currency} {figure.sign}{digits}{figure.suffix}".lstrip()


def join_affixes(spans: tuple[Span, ...]) -> tuple[Span, ...]:
    """Join `$`, `)` and `%` that have cells of their own to the figure beside them."""
    if len(spans) < 2 or not any(map(_is_affix, map(_TEXT, spans))):
        return spans
    if _PREFIX.fullmatch(spans[0].text) and all(is_year(span.text) for span in spans[1:]):
        return spans  # the table's currency, in the corner of its header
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
    return (
        bool(_SUFFIX.fullmatch(right))
        and is_value(f"{left}%" if right == "%" and not is_value(left) else left)
        and not is_year(left)
    )


def choose_decimal_mark(blocks: Sequence[Block]) -> DecimalMark:
    """How to read `1,234` and `1.234`, going by the figures that can be read only one way."""
    grids = [block for block in blocks if isinstance(block, Grid)]
    rows = [row for grid in grids for row in grid.rows]
    vote = _vote(rows[:_ROWS_THAT_VOTE])
    if len(rows) > _ROWS_THAT_VOTE and (vote.comma or not vote.point):
        vote = _vote(rows)
    if not vote.unclear or len(vote.point) > len(vote.comma):
        return "point"
    # Semicolons hint at decimal commas; elsewhere one stray `5,6` must not outvote a whole file.
    has_semicolons = any(grid.delimiter == ";" for grid in grids)
    if vote.winner == "comma" and (has_semicolons or 3 * len(vote.comma) >= len(vote.unclear)):
        return "comma"
    # `1,234` alone is English. `1.234` alone is not, unless it is a rate or the prose has points.
    dotted = [name for name in vote.unclear if re.match(r"[^,%]*?\d\.\d{3}[^%]*\(", name)]
    prose = (block.text for block in blocks if isinstance(block, Paragraph))
    is_open = 2 * len(dotted) >= len(vote.unclear) and not any(map(_POINT_IN_PROSE.search, prose))
    doubt = f"{(dotted or vote.unclear)[0]} could have a decimal point or a decimal comma"
    if has_semicolons or is_open:
        raise InputError(f"{doubt}. Say which with --decimal point or --decimal comma.")
    if vote.comma:
        logger.warning("%s. Taking it as a point; --decimal comma says otherwise.", doubt)
    return "point"


def _vote(rows: Sequence[Row]) -> MarkVote:
    return vote_on_decimal_mark(
        (f"{span.text} ({row.place})", parsed_figure(span.text))
        for row in rows
        for span in row.spans[1:]
        if not span.is_stored_number
    )
