"""Years and dates as reports write them: 2024, FY24, Q1 '24, Dec-24, 31.12.2024."""

import re

from finreason.core.numbers import looks_like_year
from finreason.core.units import CURRENCY_CODE, CURRENCY_SYMBOLS

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
NUMERIC_DATE = re.compile(r"\b\d{1,4}([-/.])\d\d?\1\d{2,4}\b")
_FOUR_DIGITS = re.compile(
    rf"(?=\d)(?<![\d{CURRENCY_SYMBOLS}])(?<!{CURRENCY_CODE})(?<!\d,)\d{{4}}(?!\d|,\d{{3}}\b|%)"
)
_JOINED_YEAR = re.compile(
    r"\b(?:(?:FY|CY|F)(\d{4})[AEF]?|(\d{4})(?:[AEF]|Q[1-4]))\b(?!\s\(\d{4}\))", re.I
)
_SHORT_YEAR = re.compile(
    rf"""(?=[\d'\u2019acdfhjmnoqs])(?<![a-z])  # spares most characters the slower checks
    (?:
        \b(?:FY|CY|fiscal(?:\syear)?|Q[1-4]|H[12])\s?['\u2019-]?(?:\d\d/)?
      | \b(?:F|[1-4]Q|[12]H)
      | (?<![\w'\u2019])['\u2019]
      | \b\d\d?[/.-](?:\d\d?|{MONTH})[/.-]
      | \b{MONTH}-
    )(\d\d)[AEF]?(?![\w%/-]|[.,]\d|\s\(\d{{4}}\))""",
    re.VERBOSE | re.IGNORECASE,
)
_PERIOD_WORDS = re.compile(
    rf"\b(?:{MONTH}|fiscal|years?|quarter|months?|end(?:ed|ing)?|as|of|at|for|the)\b"
    r"|(?<![a-z])(?:fy|cy|[aefhqt]|st|nd|rd|th)(?![a-z])",
    re.IGNORECASE,
)
_JANUARY = re.compile(r"\bjan(?:uary|\.)? (?:\d\d?,? )?(\d{4})\b", re.IGNORECASE)
_LAST_SHORT_YEAR = 69


def years_in(text: str) -> list[str]:
    """The four-digit years that a text names, in order, however it writes them."""
    return [year for year in _FOUR_DIGITS.findall(spell_years(text)) if looks_like_year(year)]


def years_covered(text: str) -> set[str]:
    """The years named, and the one before any January date, as a fiscal year often ends then."""
    earlier = (str(int(year) - 1) for year in _JANUARY.findall(text))
    return {*years_in(text), *earlier}


def spell_years(text: str) -> str:
    """Put the plain year after any other spelling of it: `FY24` becomes `FY24 (2024)`."""

    def short(match: re.Match[str]) -> str:
        return f"{match[0]} ({20 if int(match[1]) <= _LAST_SHORT_YEAR else 19}{match[1]})"

    joined = _JOINED_YEAR.sub(lambda match: f"{match[0]} ({match[1] or match[2]})", text)
    return _SHORT_YEAR.sub(short, joined)


def is_period(text: str) -> bool:
    """Whether a label is a year, a quarter or a date, and nothing more."""
    return not re.search(r"[^\W\d]", _PERIOD_WORDS.sub("", text)) and bool(years_in(text))
