"""Answers as files hold them: 0.125, "12.5%", "$1,234", "(32)", "0,125", "Yes" or true."""

import logging
import math
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from finreason.core.example import Answer
from finreason.core.numbers import LoneFigure, literal_value, read_figure, vote_on_decimal_mark
from finreason.sources.records import name_some

logger = logging.getLogger(__name__)

_MAX_CHARACTERS = 10_000
_WORDS = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}


def plain_answer(value: Any, decimal_comma: bool = False) -> str | None:
    """A number with all its digits, as a program writes it, or "yes" or "no"; otherwise None."""
    if not isinstance(value, str | int | float):
        return None
    if not (figure := _figure(str(value))):
        return _WORDS.get(str(value).strip().lower())
    digits = figure.digits.get("comma" if decimal_comma and isinstance(value, str) else "point")
    return digits and f"{figure.sign}{digits}{figure.suffix}"


def read_answer(value: Any, decimal_comma: bool = False) -> Answer | None:
    """A finite number, "yes" or "no"; None for anything else."""
    text = plain_answer(value, decimal_comma)
    if text is None or text in _WORDS:
        return text
    number = literal_value(text)
    return number if math.isfinite(number) else None


def has_decimal_commas(path: Path, values: Iterable[Any]) -> bool:
    """Whether more of a file's answers can be read only as `0,125` than only as `0.125`."""
    texts = (str(value) for value in values if isinstance(value, str | float))
    vote = vote_on_decimal_mark((text, _figure(text)) for text in texts)
    if odd := vote.point if vote.winner == "comma" else vote.comma:
        logger.warning(
            "%s is read with decimal %ss, which these lack: %s.", path, vote.winner, name_some(odd)
        )
    return vote.winner == "comma"


def _figure(text: str) -> LoneFigure | None:
    """Not one with a scale, since the question's own scale is not known."""
    if len(text) > _MAX_CHARACTERS:
        return None
    figure = read_figure(" ".join(unicodedata.normalize("NFKC", text).split()).removesuffix("."))
    return figure if figure and figure.suffix in ("", "%") and not figure.side else None
