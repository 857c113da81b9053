"""Answers as files hold them: 0.125, "12.5%", "$1,234", "(32)", "0,125", "Yes" or true."""

import math
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from finreason.core.errors import InputError
from finreason.core.example import Answer
from finreason.core.numbers import literal_value

_MAX_CHARACTERS = 400
_WORDS = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
_DECORATION = re.compile(r"[$€£¥\s'\u2019]")
_SURELY_COMMA = re.compile(r"[-+]?(?!\d{1,3},\d{3}%?$)[\d.]+,\d+(e[-+]?\d+)?%?|-?0,\d+%?")
_SURELY_POINT = re.compile(r"[-+]?(?!\d{1,3}\.\d{3}%?$)[\d,]*\.\d+(e[-+]?\d+)?%?|-?0\.\d+%?")


def read_answer(value: Any, decimal_comma: bool = False) -> Answer | None:
    """A finite number, "yes" or "no"; None for anything else."""
    if not isinstance(value, str | int | float) or len(str(value)) > _MAX_CHARACTERS:
        return None
    text = _plain(str(value))
    if text in _WORDS:
        return _WORDS[text]
    if decimal_comma and isinstance(value, str):
        text = text.replace(".", "").replace(",", ".")
    try:
        number = literal_value(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def has_decimal_commas(path: Path, values: Iterable[Any]) -> bool:
    """Whether a file's answers are written as `0,125`. A file that mixes the marks is refused."""
    texts = [_plain(v) for v in values if isinstance(v, str) and len(v) <= _MAX_CHARACTERS]
    comma = next(filter(_SURELY_COMMA.fullmatch, texts), None)
    point = next(filter(_SURELY_POINT.fullmatch, texts), None)
    if comma and point:
        raise InputError(f"{path} has both {comma} and {point}. Use one decimal mark throughout.")
    return comma is not None


def _plain(text: str) -> str:
    text = _DECORATION.sub("", unicodedata.normalize("NFKC", text)).lower().replace("\u2212", "-")
    if text.endswith("-"):  # as ledgers export a loss
        return f"-{text[:-1]}"
    return f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text
