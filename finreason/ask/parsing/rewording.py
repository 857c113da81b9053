"""Shorthand and turns of speech, put into the words that the rest of the parser knows."""

import re
import tomllib
from functools import cache
from pathlib import Path

from finreason.core.periods import MONTH, MONTH_NAMES

BOTH_MATURITIES = "current_and_noncurrent"  # a word that rewording.toml writes

_YEARS = re.compile(r"\b(FY ?|20)(\d\d)[-\u2013](\d\d)\b(?!-)")
_MONTHS = re.compile(rf"\b({MONTH})(?: ?[-\u2013] ?| to | through )({MONTH})\b(?! \d\d?\b)", re.I)


def reworded(question: str) -> str:
    for pattern, replacement in _rewrites():
        question = pattern.sub(replacement, question)
    return " ".join(_MONTHS.sub(_months, _YEARS.sub(_years, question)).split())


@cache
def _rewrites() -> list[tuple[re.Pattern[str], str]]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    fragments = table.pop("fragments")

    def compiled(parts: list[str]) -> re.Pattern[str]:
        pattern = re.sub(r"<<(\w+)>>", lambda name: "".join(fragments[name[1]]), "".join(parts))
        return re.compile(pattern, re.IGNORECASE)

    return [(compiled(parts), text) for rows in table.values() for parts, text in rows]


def _years(match: re.Match[str]) -> str:
    """`2013-15` is a range, but `2022-23` is one year."""
    prefix, first, last = match.groups()
    is_range = 1 < int(last) - int(first) < 15
    return f"{prefix}{first} to {prefix}{last}" if is_range else match[0]


def _months(match: re.Match[str]) -> str:
    """`Jan-Mar` is the three months ended March."""
    names = [name[:3] for name in MONTH_NAMES]
    first, last = (names.index(name[:3].lower()) for name in match.groups())
    return f"{(last - first) % 12 + 1} months ended {match[2]}"
