"""What a figure counts: a currency, a scale such as million, or percent."""

import re
from typing import NamedTuple

from finreason.core.numbers import Number

CURRENCY = r"(?:\b[A-Z]{1,3})?[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|JPY|RMB|CNY|CAD|AUD|INR|SEK|NOK|DKK)"
SCALES = {
    **dict.fromkeys(("thousand", "k", "000"), "thousand"),
    **dict.fromkeys(("million", "m", "mm", "mn"), "million"),
    **dict.fromkeys(("billion", "bn"), "billion"),
}
SCALE = "|".join(sorted(SCALES, key=len, reverse=True))

_CURRENCY_BEFORE = re.compile(rf"({CURRENCY})[\s(-]*$")
_SCALE_AFTER = re.compile(rf"\s?({SCALE})\b", re.IGNORECASE)


class Unit(NamedTuple):
    currency: str = ""
    scale: str = ""  # `thousand`, `million`, `billion` or `%`

    def __str__(self) -> str:
        return " ".join(filter(None, self))

    def within(self, outer: "Unit") -> "Unit":
        """This unit, with what it leaves unsaid taken from its column's or its table's."""
        if self == PERCENT:
            return self
        return Unit(self.currency or outer.currency, self.scale or outer.scale)


NO_UNIT = Unit()
PERCENT = Unit(scale="%")


def unit_beside(text: str, number: Number) -> Unit:
    """The unit printed around a number, as in `$4.2 million`."""
    if number.is_percent:
        return PERCENT
    first_digit = re.compile(r"[\d.]").search(text, number.start)
    start = first_digit.start() if first_digit else number.start
    currency = _CURRENCY_BEFORE.search(text, max(0, start - 8), start)
    scale = _SCALE_AFTER.match(text, number.end)
    return Unit(currency[1] if currency else "", SCALES[scale[1].lower()] if scale else "")
