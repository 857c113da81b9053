"""Whether a table's stated unit is meant for a cell, going by its labels."""

import re
from functools import lru_cache

from finreason.core.units import NO_UNIT, Unit

# `Discount rate used` is a rate, but `interest rate swaps` are swaps.
_ENDS_PHRASE = r"\b(?![ -](?!(?:of|on|at|in|for|to|as|paid|range|years?|\w+ed)\b)[a-z])"
_AN_AMOUNT = re.compile(
    r"\b(?:(?:fixed|variable|floating)[ -]rate|purchase price|days (?:past|overdue)"
    r"|(?:effect of|impact of|tax(?:es)? at) [^|%]{0,60}\b(?:rate|price))\b",
    re.IGNORECASE,
)
_PER_UNIT = re.compile(rf"\bper\b|\bEPS\b|\bprice{_ENDS_PHRASE}", re.IGNORECASE)
_NOT_MONEY = re.compile(
    rf"%|\b(?:percent|ratio|days|number of|headcount)\b|\b(?:rate|life){_ENDS_PHRASE}"
    r"|^(?:total )?(?:employees|stores)|\b(?:openings|(?:store|unit|employee) count)\b",
    re.IGNORECASE,
)
_SHARES = re.compile(r"\bshares\b", re.IGNORECASE)
_SHARE_COUNT = re.compile(
    r"\b(?:average|number of|basic|diluted|millions of|thousands of)\b[^|$]{0,40}\bshares\b"
    r"|\bshares (?:used|outstanding|in issue)|\(in shares\)|\| [^$]*\bshares\b",
    re.IGNORECASE,
)
_STATED_AMOUNT = re.compile(r"(?:\bpar value\b|[$£€] ?\.?\d)[^|]*")  # `Dividends ($1 per share)`
_UNQUALIFIED = re.compile(
    r"(?:[^|]*: )?(?:basic|diluted|assuming|class \w|total)\b[^|:]{0,25}\|", re.I
)


@lru_cache(maxsize=2**10)
def counts_shares(labels: str, section: str) -> bool:
    """`labels` is `row | column`."""
    is_heading_meant = _UNQUALIFIED.match(labels) and "per share" not in labels.rpartition(": ")[2]
    return bool(_SHARE_COUNT.search(f"{section} {labels}" if is_heading_meant else labels))


def cell_unit(labels: str, section: str, stated: Unit) -> Unit:
    """`In millions` is not meant for amounts per share, nor `$` for counts and ratios."""
    labels = _STATED_AMOUNT.sub("", _AN_AMOUNT.sub("amount", labels))
    if counts_shares(labels, section):
        return Unit(scale="" if stated.share_scale == "one" else stated.share_scale or stated.scale)
    if _PER_UNIT.search(labels) and not _SHARES.search(labels):
        return Unit(stated.currency)
    if (_PER_UNIT.search(section) and _UNQUALIFIED.match(labels)) or "per share" in section.lower():
        return Unit(stated.currency)
    return NO_UNIT if _NOT_MONEY.search(labels) else Unit(stated.currency, stated.scale)
