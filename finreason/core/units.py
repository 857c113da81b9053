"""What a figure counts: a currency, a scale such as million, or percent."""

from typing import NamedTuple

CURRENCY_SYMBOLS = "$€£¥₹"
CURRENCY_CODE = r"\b(?:USD|EUR|GBP|CHF|JPY|RMB|CNY|CAD|AUD|INR|SEK|NOK|DKK|HKD|SGD|NZD|ZAR)"
CURRENCY = rf"(?:\b[A-Z]{{1,3}})?[{CURRENCY_SYMBOLS}]|{CURRENCY_CODE}"

_SHORT_SCALES = {  # each a thousand times the one before
    "thousand": ("k", "000"),
    "million": ("m", "mm", "mn"),
    "billion": ("bn",),
    "trillion": ("tn", "trn"),
}
SCALE_WORDS = tuple(_SHORT_SCALES)
SCALE_FACTORS = {
    "": 1,
    **{word: 1000**power for power, word in enumerate(SCALE_WORDS, 1)},
    "lakh": 10**5,
    "crore": 10**7,
}
SCALE_NAMES: dict[float, str] = {factor: word for word, factor in SCALE_FACTORS.items()}
_SPELLINGS = {name: word for word, short in _SHORT_SCALES.items() for name in (word, *short)} | {
    **dict.fromkeys(("lakh", "lakhs", "lac", "lacs"), "lakh"),
    **dict.fromkeys(("crore", "crores"), "crore"),
}
GLUED_SCALES = {"B": "billion", "T": "trillion"}  # `$4.2B`, but not `500 B shares` or `Rule 10b`
SCALES = _SPELLINGS | {letter.lower(): word for letter, word in GLUED_SCALES.items()}
SCALE = "|".join(
    [
        *sorted(_SPELLINGS, key=len, reverse=True),
        rf"(?<=[\d{CURRENCY_SYMBOLS}])(?-i:[{''.join(GLUED_SCALES)}])",
    ]
)


class Unit(NamedTuple):
    currency: str = ""
    scale: str = ""  # one of SCALE_FACTORS, or `%`
    share_scale: str = ""  # in a note on a table, if shares differ: a scale, or `one`

    def __str__(self) -> str:
        return " ".join(filter(None, (self.currency, self.scale)))

    def within(self, outer: "Unit") -> "Unit":
        """This unit, with what it leaves unsaid taken from its column's or its table's."""
        if self == PERCENT:
            return self
        return Unit(
            self.currency or outer.currency,
            self.scale or outer.scale,
            self.share_scale or ("" if self.scale else outer.share_scale),
        )


NO_UNIT = Unit()
PERCENT = Unit(scale="%")

_CURRENCY_CODES = {
    **{"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "RMB": "CNY"},
    **{"C$": "CAD", "CA$": "CAD", "CDN$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD"},
    **{"HK$": "HKD", "S$": "SGD", "NT$": "TWD", "R$": "BRL", "MX$": "MXN", "CN¥": "CNY"},
}


def currency_code(currency: str) -> str:
    """The ISO code for a currency as printed. A bare `$` is taken for the US dollar."""
    return _CURRENCY_CODES.get(currency, currency)


def currency_symbol(code: str) -> str:
    symbols = (symbol for symbol, own in _CURRENCY_CODES.items() if own == code)
    return next(symbols, code)
