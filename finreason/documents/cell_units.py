"""Whether a table's stated unit is meant for a cell, going by its labels."""

import re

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
    r"|^(?:total )?(?:employees|stores)",
    re.IGNORECASE,
)
_SHARES = re.compile(r"\bshares\b", re.IGNORECASE)


def cell_unit(labels: str, section: str, stated: Unit) -> Unit:
    """`In millions` is not meant for amounts per share, nor `$` for counts and ratios."""
    labels = _AN_AMOUNT.sub("amount", labels)
    if _SHARES.search(labels):
        return Unit(scale=stated.scale)
    if _PER_UNIT.search(labels) or "per share" in section.lower():
        return Unit(stated.currency)
    return NO_UNIT if _NOT_MONEY.search(labels) else stated
