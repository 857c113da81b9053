"""Answers as files hold them: 0.125, "12.5%", "$1,234", "(32)", "0,125", "Yes" or true."""

import logging
import math
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from finreason.core.example import Answer
from finreason.core.numbers import clean_literal, literal_value
from finreason.core.units import CURRENCY_SYMBOLS
from finreason.sources.records import name_some

logger = logging.getLogger(__name__)

_MAX_CHARACTERS = 10_000
_WORDS = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
_DECORATION = re.compile(rf"[{CURRENCY_SYMBOLS}'\u2019]")
# Any other space parts two numbers, as in `2016, 2017`.
_IDLE_SPACE = re.compile(r"(?<![\d.,]) | (?![\d.,])|(?<=\d) (?=\d{3}(?!\d))")
_WELL_GROUPED = re.compile(
    r"[-+]?([1-9]\d{0,2}(,\d{2,3})*,\d{3}|\d*)(\.\d*)?(e[-+]?\d{1,3})?%?", re.ASCII
)
_SWAP_MARKS = str.maketrans(".,", ",.")


def plain_answer(value: Any, decimal_comma: bool = False) -> str | None:
    """A number with all its digits, as a program writes it, or "yes" or "no"; otherwise None."""
    if not isinstance(value, str | int | float) or len(str(value)) > _MAX_CHARACTERS:
        return None
    text = _undecorated(str(value))
    if text in _WORDS:
        return _WORDS[text]
    if decimal_comma and isinstance(value, str):
        text = text.translate(_SWAP_MARKS)
    try:
        return clean_literal(text) if _WELL_GROUPED.fullmatch(text) else None
    except ValueError:
        return None


def read_answer(value: Any, decimal_comma: bool = False) -> Answer | None:
    """A finite number, "yes" or "no"; None for anything else."""
    text = plain_answer(value, decimal_comma)
    if text is None or text in _WORDS:
        return text
    number = literal_value(text)
    return number if math.isfinite(number) else None


def has_decimal_commas(path: Path, values: Iterable[Any]) -> bool:
    """Whether more of a file's answers can be read only as `0,125` than only as `0.125`."""
    commas: list[str] = []
    points: list[str] = []
    for text in (str(value) for value in values if isinstance(value, str | float)):
        with_point, with_comma = plain_answer(text), plain_answer(text, decimal_comma=True)
        if bool(with_point) != bool(with_comma):
            (points if with_point else commas).append(text)
    commas_win = len(commas) > len(points)
    if odd := points if commas_win else commas:
        mark = "commas" if commas_win else "points"
        logger.warning(
            "%s is read with decimal %s, which these lack: %s.", path, mark, name_some(odd)
        )
    return commas_win


def _undecorated(text: str) -> str:
    text = _DECORATION.sub("", unicodedata.normalize("NFKC", text)).lower().replace("\u2212", "-")
    text = _IDLE_SPACE.sub("", " ".join(text.split())).replace(")%", "%)")
    if text.endswith("-"):  # as ledgers export a loss
        return f"-{text[:-1]}"
    return f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text
